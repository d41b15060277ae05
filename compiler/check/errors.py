"""Everything that the checker can object to, as data, and how each is worded.

A template's `{field:a}` adds an article, `:type` describes a type, `:number` writes a number as the
language would, `:or` and `:and` make a list, and `:place` says where a span is.
"""

from collections.abc import Callable, Hashable, Sequence
from fractions import Fraction
from string import Formatter
from typing import Any, ClassVar, Literal, dataclass_transform

from attrs import define, field

from warlang.compiler.check.files.library import library_of, library_paths
from warlang.compiler.limits import MAX_ERRORS
from warlang.compiler.terms import Constant, Set, Term
from warlang.compiler.wording import (
    base_unit,
    describe,
    did_you_mean,
    listing,
    plural,
    show,
    with_article,
)
from warlang.grammar import syntax
from warlang.grammar.causes import DECIMAL_COMMA
from warlang.grammar.limits import MAX_EXPRESSION_NODES, MAX_NESTING
from warlang.grammar.problems import Problem
from warlang.grammar.source import Span
from warlang.runtime.worlds.types import LENGTH, PLAIN, UNIT_SORTS, Group, Number, Sort, Type

LONGEST_CHAIN_SHOWN = 12
HOW_TO_GET: dict[Type, str] = {
    Sort.BOOL: "write a comparison, `true`, `false` or the name of a `condition`",
    Sort.ACTION: "name an `action` or an `ability`, or call one of the world's actions",
    Sort.POINT: "write `(x, y)`, or the name of a `point`",
    Sort.UNIT: "write a parameter that is a unit, or pick one from a set with `lowest`",
    Sort.ENEMY: "pick one from `enemies`, as in `closest(enemies)`",
    Sort.ALLY: "write `me`, or pick one from `allies`, as in `closest(allies)`",
    Sort.RESOURCE: "pick one from `resources`, as in `closest(resources)`",
}


def place_in_words(span: Span) -> str:
    """A library module's path differs from one machine to the next, so it goes by name."""
    if library := library_of(span.source):
        return f"line {span.source.position(span.start)[0]} of the module `{library}`"
    return str(span)


class Wording(Formatter):
    STYLES: ClassVar[dict[str, Callable[[Any], str]]] = {
        "a": with_article,
        "type": describe,
        "number": show,
        "or": listing,
        "and": lambda words: listing(words, "and"),
        "place": place_in_words,
    }

    def format_field(self, value: Any, style: str) -> str:
        return self.STYLES[style](value) if style in self.STYLES else format(value, style)


@dataclass_transform(frozen_default=True)
class Error:
    message: ClassVar[str]
    hint: ClassVar[str | None] = None
    severity: ClassVar[Literal["error", "warning"]] = "error"

    def __init__(self, *values: object, **named: object) -> None:
        """Sets a subclass's fields. Having attrs write this for each would slow every start."""
        vars(self).update(zip(type(self).__annotations__, values, strict=False), **named)

    def worded(self, template: str) -> str:
        return Wording().format(template, **vars(self))

    def statement(self) -> str:
        return self.worded(self.message)

    def advice(self) -> str | None:
        return self.hint and self.worded(self.hint)

    def unless(self, is_fine: Callable[[Any], bool]) -> Callable[[Any], "Error | None"]:
        """An objection to the values that fail a test."""
        return lambda value: None if is_fine(value) else self

    def cause(self) -> Hashable:
        """Of errors with one cause, only the first is reported."""
        return None


def hint_at(span: Span, error: Error) -> str | None:
    """A decimal comma makes two arguments or a point of one number, so it may be the cause."""
    hint = error.advice()
    if isinstance(error, ArgumentCount | WrongType) and (two := DECIMAL_COMMA.search(span.text)):
        slip = f"if `{two[0]}` is one number, write `{two[1]}.{two[2]}`"
        return f"{hint}; {slip}" if hint else slip
    return hint


@define
class Report:
    """Where the passes put their findings. They never read it: a result shows its own failure."""

    problems: list[Problem] = field(factory=list)
    causes: set[Hashable] = field(factory=set)
    count: int = 0  # of the checker's errors

    @property
    def has_errors(self) -> bool:
        return any(problem.severity == "error" for problem in self.problems)

    @property
    def is_full(self) -> bool:
        return self.count > MAX_ERRORS

    def add(self, at: syntax.Syntax | Span, error: Error) -> None:
        """Each place gets one error, however often it is expanded."""
        span = at if isinstance(at, Span) else at.span
        causes = {(span, error.severity), error.cause()} - {None}
        if self.is_full or not causes.isdisjoint(self.causes):
            return
        self.causes |= causes
        self.count += error.severity == "error"
        if self.is_full:
            self.problems.append(Problem(span, f"checking stops after {MAX_ERRORS} errors"))
        else:
            hint = hint_at(span, error)
            self.problems.append(Problem(span, error.statement(), hint, error.severity))

    def relay(self, problems: Sequence[Problem]) -> None:
        """Add what a parser found."""
        self.problems += problems


# Files and names


class NoSuchModule(Error):
    name: str
    message = "the standard library has no `{name}`"

    def advice(self) -> str:
        return did_you_mean(self.name, library_paths()) or (
            f"it has {listing(library_paths(), 'and')}; "
            f'for a file of your own, write `use "{self.name}.war"`'
        )


class NoSuchFile(Error):
    path: str
    keyword: str
    message = "there is no file `{path}`"

    def advice(self) -> str:
        if self.keyword == "use" and self.path in library_paths():
            return f"for the standard library, write `use {self.path}`"
        return f"the path is relative to the file that says `{self.keyword}`"


class NotAMapFile(Error):
    message = "this is not a map in MicroRTS's XML, which is the only kind of file that `map` reads"
    hint = (
        "`warc import FILE` prints a picture or a Tiled map as a `map` to paste here. Or draw it "
        'between two `"""`, in rows of `.` for open ground and `#` for wall'
    )


class TooManyFiles(Error):
    limit: int
    message = "more than {limit} files are imported"

    def cause(self) -> Hashable:
        return self.statement()


class BorrowingCircle(Error):
    path: str
    message = "`{path}` takes a controller from this file in turn"
    hint = "move the controller to a file of its own"


class NoSuchController(Error):
    name: str
    path: str
    known: Sequence[str]
    message = "`{path}` has no controller `{name}`"

    def advice(self) -> str | None:
        choices = f"it has {listing(self.known[:20], 'and')}" if self.known else None
        return did_you_mean(self.name, self.known) or choices


class MixedTeam(Error):
    name: str
    message = "the controllers of `{name}` are of different kinds, so they cannot be one"
    hint = "use each by its own name, and give each a `control` line"


class HidesBorrowedWord(Error):
    name: str
    path: str
    message = "`{name}` hides a built-in word that the controller from `{path}` needs"
    hint = "choose another name"


class UnknownWorld(Error):
    name: str
    known: Sequence[str]
    message = "unknown world `{name}`"

    def advice(self) -> str:
        return did_you_mean(self.name, self.known) or f"there are {listing(self.known, 'and')}"


class OtherWorld(Error):
    world: str
    chosen: str
    message = "this is for the {world} world, but the scenario is in the {chosen} world"


class NotInWorld(Error):
    world: str
    lacked: str
    instead: str | None = None
    message = "the {world} world has no {lacked}"

    def advice(self) -> str | None:
        return self.instead


class BuiltInName(Error):
    name: str
    message = "`{name}` is built in"
    hint = "choose another name"


class DuplicateName(Error):
    name: str
    how: Literal["declared", "imported"]
    kind: str
    first: Span
    message = "`{name}` is already {how} as {kind:a}"
    hint = "the first is at {first:place}; choose another name"


class GivenTwice(Error):
    what: str
    first: Span | None = None
    message = "{what} is given twice"

    def advice(self) -> str:
        return f"the first is at {self.first}" if self.first else "keep only one"


class TwoCalled(Error):
    things: str
    name: str
    message = "there are two {things} called `{name}`"
    hint = "give one of them another name"


class UnknownName(Error):
    what: str
    name: str
    known: Sequence[str]
    library: str | None  # that declares it
    otherwise: str  # the hint if no known name is like it
    message = "unknown {what} `{name}`"

    def advice(self) -> str:
        if self.library:
            return f"add `use {self.library}`, which declares it"
        return did_you_mean(self.name, self.known) or self.otherwise

    def cause(self) -> Hashable:
        return self.library


class UnknownChoice(Error):
    what: str
    name: str
    known: Sequence[str]
    message = "unknown {what} `{name}`"

    def advice(self) -> str | None:
        choices = f"the choices are {listing(self.known, 'and')}" if self.known else None
        return did_you_mean(self.name, self.known) or choices


class WrongKind(Error):
    name: str
    kind: str
    wanted: str
    instead: str
    message = "`{name}` is {kind:a}, not {wanted:a}"
    hint = "{instead}"


class Cycle(Error):
    chain: Sequence[str]  # it ends where it begins
    message = "`{chain[0]}` refers to itself"

    def advice(self) -> str:
        chain = list(self.chain)
        if len(chain) > LONGEST_CHAIN_SHOWN:
            chain[LONGEST_CHAIN_SHOWN - 2 : -2] = ["..."]
        return f"the chain is {' -> '.join(chain)}"


class ReferencesTooDeep(Error):
    name: str
    message = f"`{{name}}` has references more than {MAX_NESTING} deep"
    hint = "that is the limit, so flatten it"


class TooMany(Error):
    limit: int
    things: str
    message = "there are more than {limit} {things}"
    hint = "that is the limit, so remove or merge some"


# Expressions


class WrongType(Error):
    user: str
    wanted: Type
    term: Term
    message = "{user} needs {wanted:type}, but this is {term.type:type}"

    def advice(self) -> str:
        term, actual, wanted = self.term, self.term.type, self.wanted
        if isinstance(term, Constant) and actual == PLAIN and (unit := base_unit(wanted)):
            return f"give the unit, as in `{show(term.value)} {'km' if wanted == LENGTH else unit}`"
        if (actual, wanted) == (Sort.ALLY, Sort.ENEMY):
            return "an ally is not an enemy; pick one from `enemies`, as in `closest(enemies)`"
        if (actual, wanted) == (Sort.ENEMY, Sort.ALLY):
            return "an enemy is not an ally; pick one from `allies`, as in `closest(allies)`"
        if actual is Sort.UNIT and wanted in UNIT_SORTS:
            return f"a `unit` may be on either side; declare it as {describe(wanted)}"
        if actual is Sort.BOOL and isinstance(wanted, Number):
            return "make a number of it with `if ... then 1 else 0`"
        if isinstance(actual, Group):
            if wanted is Sort.UNIT and isinstance(term, Set) and isinstance(term.source, tuple):
                return "ask about its units with `any(... where ...)`, or pick one with `lowest`"
            if wanted in UNIT_SORTS:
                return "pick one with `closest`, `lowest` or `highest`"
            return "use `any(...)`" if wanted is Sort.BOOL else "use `count(...)` or `sum(...)`"
        if wanted is Sort.BOOL and actual in UNIT_SORTS:
            return "`exists(...)` tells whether there is one"
        if wanted is Sort.BOOL and isinstance(actual, Number):
            if isinstance(term, Constant):
                return "write `true` or `false`, or a comparison"
            return "compare it with something, as in `... > 0`"
        if isinstance(actual, Number) and isinstance(wanted, Number):
            return "only `*` and `/` turn one dimension into another"
        if actual in UNIT_SORTS and isinstance(wanted, Number):
            return "read one of its attributes, as in `.hp`"
        if isinstance(wanted, Number):
            return f"write a number, such as `{show(1, base_unit(wanted))}`, or an attribute"
        return HOW_TO_GET.get(wanted) or f"write the name of {describe(wanted)}"


class NotASet(Error):
    user: str
    type: Type
    examples: str
    message = "{user} needs a set of units, but this is {type:type}"
    hint = "{examples} are sets"


class NotOfACell(Error):
    attribute: str
    message = "a cell has no `{attribute}`"
    hint = "it has `x`, `y` and `distance`; name it, as in `spot in neighbours(me)`, to ask more"


class NotAValue(Error):
    type: Type
    message = "a `value` is a number, a point or a set, but this is {type:type}"
    hint = "declare it with `condition`, `target` or `action`"


class ChangesInGame(Error):
    what: str
    message = "this must be a constant, but {what} changes during a game"
    hint = "use numbers, and names from `let`"


class NeedsDecider(Error):
    what: str
    message = "{what} needs a deciding unit, and there is none here"
    hint = "`fitness`, `reward` and `win` see the whole game: name a side or a role"


class NeedsReferee(Error):
    what: str
    message = "{what} is only for `fitness`, `reward` and `win`"
    hint = "a deciding unit sees `me`, `allies` and `enemies`"


class NeedsWholeGame(Error):
    what: str
    message = "`{what}` is about a whole game, so it is only for `fitness` and `measure`"
    hint = "`win ... for` waits until a condition has lasted, and a `var` remembers for a unit"


class NoBounds(Error):
    name: str
    message = "the measure `{name}` is a number, so it needs a range"
    hint = "for example: `measure survivors = count(blue) in 0..4`"


class Unwatchable(Error):
    what: str
    part: str
    message = "`{what}` follows one value through the game, so that cannot depend on {part}"
    hint = "put `{what}` outermost, as in `ever(any(... where ...))`"


class Secret(Error):
    attribute: str
    message = "an enemy's `{attribute}` cannot be sensed"
    hint = "it is known only of `me` and of an `ally`"


class Ownerless(Error):
    attribute: str
    example: str
    message = "whose `{attribute}` is this?"
    hint = "write `{example}`; it stands alone only in a query"


class Subjectless(Error):
    word: str
    message = "which unit is this about?"
    hint = "name one, as in `me {word} ...`"


class UncalledFunction(Error):
    name: str
    message = "`{name}` is a function"
    hint = "write `{name}(...)`"


class NotCallable(Error):
    name: str
    kind: str
    message = "`{name}` is {kind:a}, so it cannot be called here"
    hint = "write it without brackets; functions, primitives and abilities can be called"


class NoValue(Error):
    name: str
    kind: str
    message = "`{name}` is {kind:a}, which has no value"
    hint = "an expression can use constants, parameters, attributes and primitives"


class ArgumentCount(Error):
    name: str
    counts: range
    given: int
    usage: str
    hint = "write `{usage}`"

    def statement(self) -> str:
        is_short = self.given < self.counts[0]
        bound = "" if len(self.counts) == 1 else "at least " if is_short else "at most "
        wanted = plural(self.counts[0] if is_short else self.counts[-1], "argument")
        return f"`{self.name}` takes {bound}{wanted}, but has {self.given}"


class OutsideDomain(Error):
    parameter: str
    domain: str
    owner: str
    message = "this is outside the values of `{parameter}`, which are `{domain}`"
    hint = "choose one of those, or widen the type in the declaration of `{owner}`"


class NotPositive(Error):
    what: str
    message = "{what} must be more than 0"
    hint = "raise it, or the constant that it comes from"


class Needs(Error):
    user: str
    what: str
    message = "`{user}` needs {what}"


class OnlyInPlace(Error):
    name: str
    has_map: bool
    message = "`{name}` cannot be used here"

    def advice(self) -> str:
        if not self.has_map:
            return "it belongs in a `place` line, as a position or as the value of an option"
        return "`place random(1..4) Light in Region` draws count and cells; elsewhere use `chance`"


class ExpandsTooFar(Error):
    name: str
    limit: int
    message = "with `{name}` written out, this expression has more than {limit:,} parts"
    hint = "that is the limit, so shorten it"


class QueriesTooDeep(Error):
    limit: int
    message = "more than {limit} set queries are inside one another"
    hint = "each multiplies the cost of a decision; move one into a primitive without parameters"


class NumberTooLarge(Error):
    limit: int
    message = "this number is too large"
    hint = "the limit is {limit:,}"


class ZeroDivisor(Error):
    message = "this divides by zero"
    hint = "change the divisor, or the constant that it comes from"


class SeveralValues(Error):
    message = "one value is needed here"
    hint = "a range or a list can be the type of a parameter"


class ChoiceOfSets(Error):
    message = "`if` cannot choose between sets"
    hint = "query each set in its own branch"


# Constants and parameters


class NotConstant(Error):
    message = "this must be a constant"
    hint = "use numbers, and names from `let`"


class CannotVary(Error):
    name: str
    message = "this cannot vary from game to game, but `{name}` has a range"
    hint = "use a constant without one here; `warc sweep --vary` tries several values of that"


class ForValues(Error):
    """A mistake that only some values of ranges make."""

    error: Error
    values: str

    def statement(self) -> str:
        return f"{self.error.statement()}, when {self.values}"

    def advice(self) -> str | None:
        return "every value of a range must make a valid game, so narrow the range"


class OutsideRange(Error):
    name: str
    message = "the stated value of `{name}` is not in its range"
    hint = "the game as stated must be one of those that can be drawn"


class UnfitRange(Error):
    type: Type
    message = "this is no range for {type:type}"
    hint = "write `low..high` for a number, a region's name for a point, or a list, as `[A, B]`"


class RangeTooLong(Error):
    count: int
    limit: int
    message = "this range has {count:,} values, and the most is {limit:,}"
    hint = "give it a larger `step`"


class TooManyCombinations(Error):
    names: Sequence[str]
    message = "this depends on too many combinations of the values of {names:and}"
    hint = "give those ranges a larger `step`"


class NotWhole(Error):
    name: str
    message = "`{name}` must be a whole number"
    hint = "round it up or down"


class OutOfBounds(Error):
    name: str
    end: Literal["least", "most"]
    bound: str
    message = "`{name}` must be at {end} {bound}"

    def advice(self) -> str:
        return f"write {self.bound} or {'more' if self.end == 'least' else 'less'}"


class NotARange(Error):
    user: str
    message = "{user} needs a range"
    hint = "write its two ends, as in `2..6`"


class EmptyRange(Error):
    message = "this range is empty"
    hint = "put the lower end first"


class TakesNoStep(Error):
    what: str
    message = "{what} takes no `step`"
    hint = "write only its two ends"


class StepsTooFine(Error):
    message = "the steps of this range are too fine to tell apart"
    hint = "give it a larger `step`, or smaller ends"


class UnfitParameter(Error):
    type: Type
    message = "a parameter cannot be {type:type}"
    hint = "its values are plain numbers, or numbers in a unit such as `ticks` or `km`"


class NotAType(Error):
    text: str
    known: Sequence[str]
    message = "this is not a type"

    def advice(self) -> str:
        forms = "write a range such as `1..8`, a list such as `[2, 5]`, or {known:or}"
        return did_you_mean(self.text, self.known) or self.worded(forms)


class ConstantInNewValue(Error):
    message = "a new value cannot use another constant"
    hint = "write the value out"


# The map and the units


class NoMap(Error):
    message = "the scenario has no map"
    hint = "`map 16 x 16` is open ground"


class MapTooLarge(Error):
    width: int
    height: int
    limit: int
    message = "a map of {width} x {height} is too large"
    hint = "the limit is {limit} x {limit}"


class FractionalCell(Error):
    message = "a cell's coordinates are whole numbers"
    hint = "they count columns and rows, from (0, 0) at the top left"


class OffTheMap(Error):
    x: Fraction
    y: Fraction
    last: tuple[int, int]
    message = "({x:number}, {y:number}) is off the map"
    hint = "its cells go from (0, 0) to {last}"


class Wall(Error):
    cell: tuple[int, int]
    message = "{cell} is a wall"
    hint = "choose an open cell: one that is neither `#` nor in a terrain that blocks movement"


class Occupied(Error):
    cell: tuple[int, int]
    other: Span
    message = "there is already a unit at {cell}"
    hint = "the other is placed at {other}"


class NotALetter(Error):
    message = "`on` needs one character, other than `#` and `.`"
    hint = "draw the cells with a letter of their own, and name that letter"


class ClaimedTwice(Error):
    letter: str
    first: Span
    message = "the letter `{letter}` is claimed twice"
    hint = "the first claim is at {first}"


class AbsentLetter(Error):
    letter: str
    has_other_case: bool
    message = "the map has no `{letter}`"

    def advice(self) -> str:
        if self.has_other_case:
            return f"it has `{self.letter.swapcase()}`, and letters are case-sensitive"
        return 'draw it between the `"""` of the map, or give the cells by their coordinates'


class UnclaimedLetter(Error):
    letter: str
    message = "nothing claims the letter `{letter}`"
    hint = 'write `place Type on "{letter}"` in a side, or `region Name on "{letter}"`'


class AllWall(Error):
    region: str
    message = "the region `{region}` is all wall"
    hint = "move its corners so that it has an open cell"


class IncompleteType(Error):
    name: str
    reason: str
    message = "`{name}` is not a whole unit type: {reason}"
    hint = "add to its `unit` block what it lacks, or remove the stat that asks for it"


class Unmakeable(Error):
    name: str
    missing: Sequence[str]
    message = "`{name}` is made by another unit, so it needs {missing:and}"
    hint = "for example: `cost 2, made_in 80 ticks`"


class NothingToSpend(Error):
    message = "nothing can be made, as there is nothing to spend"
    hint = "give a side a `stock`, or add a `resources` block"
    severity = "warning"


class ActiveResource(Error):
    name: str
    message = "`{name}` can act, so it cannot be a resource"
    hint = "place a type that has only `hp`, such as `Resource` of `use economy`"


class EmptyResource(Error):
    message = "a resource needs an amount"
    hint = "end the line with `load 20`, say"


class CannotCarry(Error):
    name: str
    message = "`{name}` cannot harvest, so it can have no `load`"
    hint = "a resource is nobody's: place it in a `resources` block"


class Unplaceable(Error):
    name: str
    reason: str
    message = "`{name}` cannot be placed: {reason}"


class NoUnits(Error):
    side: str
    message = "`{side}` has no units"
    hint = "add a `place` line"


class TooManyUnits(Error):
    limit: int
    message = "this makes more than {limit:,} units"
    hint = "that is the limit"


class HalfAWave(Error):
    message = "`every` and `times` come together"
    hint = "write, for example, `every 100 ticks times 3`"


class LateWave(Error):
    limit: int
    message = "the last wave arrives after the limit of {limit:,}"
    hint = "lower `after`, `every` or `times`"


class CountMismatch(Error):
    message = "this count does not match the number of cells"
    hint = "`at` places one unit, `on` one for each letter, and `in Region` any number"


class ThirdSide(Error):
    message = "a scenario has two sides, and this is a third"


class TooFewSides(Error):
    count: Literal["only one", "none"]
    message = "a scenario needs two sides, but this has {count}"
    hint = "declare one as in `side red {{ place Light at (0, 0), control Rush }}`"


class BadHeadcount(Error):
    message = "a drawn count needs a range of whole numbers, from 0 or more to 1 or more"
    hint = "write, for example, `random(1..4)`"


class DrawnCountNeedsRegion(Error):
    message = "a drawn count needs a region to draw cells from"
    hint = "write, for example, `place random(1..4) Light in Gate`"


class NowhereToStand(Error):
    region: str
    message = "no unit can stand in `{region}`, as all of it blocks movement"
    hint = "place the units in a region that has open cells"


# Rules of combat


class UnfitStat(Error):
    kind: str
    type: Type
    message = "{kind:a} cannot be {type:type}"
    hint = "it is a number, such as `0` or `0 ticks`, or else `true` or `false`"


class TerrainsOverlap(Error):
    other: str
    cell: tuple[int, int]
    message = "{cell} is already part of the terrain `{other}`"
    hint = "a cell has one terrain; a `region` may overlap any"


class BadSlowness(Error):
    most: int
    message = "`slows` is from 1 to {most}, with at most one decimal place"
    hint = "`slows 1.5` makes a step take half as long again; for a road, slow the ground round it"


class NotAProbability(Error):
    message = "a probability is between 0 and 1"
    hint = "write 30% as `chance(0.3)`"


class RefereeDraws(Error):
    message = "`fitness`, `reward` and `win` cannot use `chance`"
    hint = "let an effect make the draw and keep it in a `var`, and read that here"


class AbilityParameter(Error):
    message = "an ability takes only the unit that it is aimed at"
    hint = "write `(who: enemy)`, `(who: ally)` or `(who: unit)`, or nothing for one on `me`"


class IncompleteAbility(Error):
    name: str
    message = "`{name}` must say how long it `takes` and, if it aims at a unit, its `range`"
    hint = "for example: `range 1, takes 10 ticks`"


class BadAmount(Error):
    name: str
    most: int
    message = "`{name}` must be a whole number from 1 to {most:,}"
    hint = "`range 1` reaches the four neighbouring cells, and `takes 1 tick` is the quickest"


class TooManyAbilities(Error):
    limit: int
    message = "there are more than {limit} abilities"
    hint = "that is the limit; let similar ones read a `stat` instead"

    def cause(self) -> Hashable:
        return self.statement()


class EffectTooLarge(Error):
    depth: int
    message = f"this effect has more than {MAX_EXPRESSION_NODES:,} parts or {{depth}} levels"
    hint = "that is the limit, so shorten it"


class UnfitNeed(Error):
    word: str
    message = "the `needs` of a strike cannot use `{word}`"
    hint = "they say where `me` must stand, as `who.distance >= 2` does, or what it must have"


class LearningNeutral(Error):
    message = "neutrals have no reward to learn from"
    hint = "drop `learning`"


class NotAssignable(Error):
    message = "an effect can change only a unit's `hp` and its variables"
    hint = "write, for example, `who.hp -= 1` or `me.ammo = 0`"


class Unchangeable(Error):
    name: str
    is_stat: bool
    message = "an effect cannot change `{name}`"

    def advice(self) -> str:
        if self.is_stat:
            return f"a stat is the same for a whole type; declare it as `var {self.name}` instead"
        return "it can change `hp`, and whatever is declared with `var`"


class PlainVariable(Error):
    name: str
    type: Type
    unit: str
    message = "`{name}` needs a plain number, but this is {type:type}"
    hint = "a variable keeps the type that it is declared with, so write `var {name} = 0 {unit}`"


class LocalTaken(Error):
    name: str
    message = "`{name}` already has a meaning here"
    hint = "choose another name"


class UnfitLocal(Error):
    type: Type
    others: str
    message = "here `let` cannot name {type:type}"
    hint = "it names a number, a condition{others}"


# Controllers


class EmptyTree(Error):
    name: str
    message = "the tree `{name}` is empty"
    hint = "give it an action"


class SecondRoot(Error):
    message = "a tree has one root, and this is a second"
    hint = "put them in a `sequence {{ ... }}` or a `selector {{ ... }}`"


class EmptyNode(Error):
    word: str
    message = "this `{word}` is empty"
    hint = "give it a child, or remove it"


class NotALeaf(Error):
    type: Type
    message = "a leaf is a condition, an action or a tree, but this is {type:type}"

    def advice(self) -> str:
        if self.type in UNIT_SORTS:
            return "pass it to an action that takes a target"
        return "use it in a condition, or pass it to an action"


class ParameterAsLeaf(Error):
    name: str
    message = "a parameter cannot be a leaf by itself"
    hint = "declare `condition Is(it: bool) = it`, and write `Is({name})`"


class ControllerTooLarge(Error):
    subject: str
    limit: int
    parts: str
    message = "{subject} has more than {limit:,} {parts} when written out"
    hint = "that is the limit, so lower its `repeat` counts"


class ControllerTooDeep(Error):
    name: str
    message = f"`{{name}}` is nested more than {MAX_NESTING} levels deep when written out"
    hint = "that is the limit, so flatten it"


class TooManyCopies(Error):
    limit: int
    message = "controllers get more than {limit:,} sets of arguments"


class CopyTooLarge(Error):
    name: str
    problem: Problem
    message = "with the arguments of `{name}` written out, {problem.message}"
    hint = "{problem.hint}"


class TooManyRules(Error):
    name: str
    limit: int
    message = "`{name}` has more than {limit:,} rules"


class TooManyActions(Error):
    world: str
    limit: int
    hint = "put the others in rules of their own"

    def statement(self) -> str:
        return f"in the {self.world} world a rule has at most {plural(self.limit, 'action')}"


class WeightedFallback(Error):
    message = "a `fallback` rule has no weight"
    hint = "it is in every script"


class TooManyPrimitives(Error):
    limit: int
    message = "more than {limit} primitives are in use"
    hint = "that is the limit; give similar ones a parameter instead"


class TooMuchCode(Error):
    what: str
    message = "{what} would take too long to compile"
    hint = "set queries cost the most; write fewer, or share one through a parameter"


class SecondControl(Error):
    group: str
    message = "`{group}` already has a `control` line"


class Uncontrolled(Error):
    side: str
    message = "nothing controls these units of `{side}`"
    hint = "add a line such as `control Rush` to the side"


class AbsentGroup(Error):
    side: str
    kind: str
    group: str
    message = "no unit of `{side}` that decides has the {kind} `{group}`"
    hint = "name a role or a type that its `place` lines give to a unit that can act"


class WeightOutsideClip(Error):
    weight: float
    message = "`weight` is {weight:g}, which is outside `clip`"


# The `evolve` block


class NotAWord(Error):
    option: str
    words: Sequence[str]
    message = "`{option}` is {words:or}"


class UnfitMethod(Error):
    method: str
    evolves: str
    others: Sequence[str]
    hint = "use {others:or}"

    def statement(self) -> str:
        what = {"tree": "a tree", "choices": "choices alone"}.get(self.evolves, self.evolves)
        return f"`{self.method}` cannot evolve {what}"


class NoLeague(Error):
    method: str
    message = "`{method}` cannot evolve against `self`"
    hint = "use `racing`, which is the default, or name fixed opponents"


class NothingChosen(Error):
    has_keep: bool

    def statement(self) -> str:
        return "`keep` needs a `choose` line" if self.has_keep else "this block evolves nothing"

    def advice(self) -> str:
        other = "" if self.has_keep else ", or write `evolve tree for` or `evolve rules for`"
        return f"name the constants that the search is to set, as in `choose Spears, Post`{other}"


class NoRangeToChoose(Error):
    name: str
    message = "`{name}` has no range to choose from"
    hint = "give it one of its own, as in `let {name} = 2 in 0..9`"


class KeepsDrawn(Error):
    name: str
    message = "`keep` can hold only what the search chooses, but each game draws `{name}`"
    hint = "add `{name}` to the `choose` line, or take its range away"


class UnfitKeep(Error):
    message = "`keep` cannot work this out before a game"
    hint = "use arithmetic, comparisons, `distance`, and the `x` and `y` of a point"


class NeverKept(Error):
    names: Sequence[str]
    has_others: bool

    def statement(self) -> str:
        return self.worded("no values of {names:and} satisfy this") + (
            " and each `keep` before it" * self.has_others
        )

    def advice(self) -> str:
        return "loosen it, or widen the ranges; values that make no valid game do not count"


class OnlyChooses(Error):
    what: str
    message = "`{what}` is for a controller, but this block only chooses constants"
    hint = "leave it out, or write `evolve tree for` or `evolve rules for`"


class CannotCombine(Error):
    first: str
    second: str
    message = "`{first}` does not work with {second}"
    hint = "evolve in two runs, the second from the `best.war` of the first"


class HidesHesitation(Error):
    name: str
    message = "`aim` needs the built-in `{name}`, which the file's own hides"
    hint = "rename the file's `{name}`"


class NoUsableAction(Error):
    reason: str
    message = "evolution has no usable action"
    hint = "{reason}"


class PerWithinGroup(Error):
    group: str
    message = "`per` divides a whole side, not only `{group}`"


class GroupIsTaken(Error):
    message = "every one of these has a role with a controller of its own"


class SeenOpponent(Error):
    name: str
    message = "the search meets `{name}`, so it is no test"
    hint = "the opponents of `against` are tested anyway"


# Warnings


class Caution(Error):
    severity = "warning"


class Unused(Caution):
    kind: str
    name: str
    message = "the {kind} `{name}` is never used"

    def advice(self) -> str:
        if self.kind in ("stat", "variable"):
            return f"read it in an effect or a primitive, as in `me.{self.name}`, or delete it"
        return "use it, or delete it"


class HidesBuiltIn(Caution):
    name: str
    kind: str
    message = "`{name}` is the {kind} here, and not the built-in `{name}`"
    hint = "to use the built-in one, give the {kind} another name"

    def cause(self) -> Hashable:
        return self.statement()


class Ignored(Caution):
    what: str
    reason: str
    message = "`{what}` is ignored {reason}"
    hint = "leave it out"


class NobodyCan(Caution):
    name: str
    message = "no unit type can `{name}`, so it always fails"
    hint = "add `can {name}` to a `unit` block"


class NothingToEvolve(Caution):
    side: str
    message = "no unit of `{side}` can move or attack, so evolution can change nothing"
    hint = "place a unit that can"
