"""What can be seen from a place in a file: the results of the passes so far, and who is looking."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from enum import Enum, auto

from attrs import define, evolve, field, frozen

from warlang.compiler.check import errors
from warlang.compiler.check.errors import Error, Report
from warlang.compiler.check.files.library import is_users
from warlang.compiler.check.names import (
    STAT_KINDS,
    VALUE_WORDS,
    NameKind,
    Names,
    Symbol,
    library_names,
)
from warlang.compiler.productions import Parameter
from warlang.compiler.terms import INVALID, Routine, Set, Term
from warlang.compiler.wording import listing
from warlang.grammar import syntax
from warlang.grammar.source import Span
from warlang.grammar.syntax import Item
from warlang.runtime.worlds.ranges import Range, TooManyCombinationsError
from warlang.runtime.worlds.setup import MAX_QUERY_DEPTH, Placement, Terrain
from warlang.runtime.worlds.vocabulary import Action, Attribute, OwnRules, Vocabulary

STAT_WORDS = ("stat", "var")


class Viewer(Enum):
    COMPILER = auto()  # before the game, so it knows only constants
    UNIT = auto()  # a deciding unit
    REFEREE = auto()  # in `win` and `reward`
    FITNESS = auto()  # the referee in `fitness` and `measure`, who also knows `size`


@frozen
class Definition:
    """A primitive, a `value`, or an ability as an action, that has passed the checker."""

    declaration: syntax.Primitive | syntax.Ability
    infer: Callable[["Scope"], Term]  # its body, with the parameters that the scope has
    parameters: tuple[Parameter, ...]
    body: Term
    size: "Tally"
    inputs: Mapping[str, Term] = field(factory=dict)  # what a `value` sees of its parameters
    # Its body for each viewer, and under None what lists its members.
    routines: dict[Viewer | None, Routine] = field(factory=dict, eq=False)
    # Its body for each set of arguments so far. Equal calls share a term, and so their code.
    expansions: dict[tuple[Term, ...], Term] = field(factory=dict, eq=False)


@frozen
class OwnStat:
    """A `stat` or a `var`."""

    attribute: Attribute
    variable: int | None  # its index, if it is a `var`
    default: float


@define
class Tally:
    """The size of one expression so far, with the primitives that it uses written out."""

    nodes: int = 0
    called_nodes: int = 0  # of the numbers that it takes from `value`s, which are not written out
    query_depth: int = 0
    is_reported: bool = False  # that it is too large


@frozen
class Scope:
    world: Vocabulary
    names: Names
    report: Report | None  # None where mistakes are not to be reported
    checker: Callable[["Scope", syntax.Expr], Term]  # `infer`, which the parts of it call back
    routine_of: Callable[[Action], Routine]  # for an action that the library has written

    # What earlier passes found. A declared name is missing if it has a mistake.
    constants: Mapping[str, Term] = field(factory=dict)  # and the coordinates of points
    ranges: Sequence[Range] = ()
    chosen: frozenset[str] = frozenset()  # the constants that the `evolve` block chooses
    bans: list[tuple[float, ...]] = field(factory=list)  # as a `Choosing` has them
    terrain: Terrain | None = None
    stats: Mapping[str, OwnStat] = field(factory=dict)
    primitives: Mapping[str, Definition] = field(factory=dict)
    placements: Sequence[Placement] = ()

    # The place within an expression.
    viewer: Viewer = Viewer.COMPILER
    parameters: Mapping[str, Term] = field(factory=dict)
    candidate: Term | None = None
    query_depth: int = 0
    tally: Tally = field(factory=Tally)

    def infer(self, node: syntax.Expr) -> Term:
        """The term for `node`, or INVALID if it has a mistake, or uses a name that has one."""
        return self.checker(self, node)

    def seen_by(self, viewer: Viewer, parameters: Mapping[str, Term] | None = None) -> "Scope":
        """The scope at the start of another expression."""
        return evolve(
            self,
            viewer=viewer,
            parameters=parameters or {},
            candidate=None,
            query_depth=0,
            tally=Tally(),
        )

    def looking_at(self, members: Set, written: syntax.Expr) -> "Scope":
        name = syntax.candidate_name(written)
        inside = self.naming(name, members.member) if name else self
        return evolve(inside, candidate=members.member, query_depth=self.query_depth + 1)

    def naming(self, name: syntax.Name, term: Term) -> "Scope":
        return evolve(self, parameters={**self.parameters, name.text: term})

    def with_local(self, name: syntax.Name, term: Term) -> "Scope":
        return self.naming(name, term) if self.is_free(name) else self

    def is_free(self, name: syntax.Name) -> bool:
        if name.text in VALUE_WORDS:
            self.error(name, errors.BuiltInName(name.text))
        elif name.text in self.parameters:
            self.error(name, errors.LocalTaken(name.text))
        else:
            return True
        return False

    def nested(self, at: syntax.Syntax, members: Set) -> Term:
        self.tally.query_depth = max(self.tally.query_depth, self.query_depth + 1)
        if self.query_depth >= MAX_QUERY_DEPTH:
            return self.invalid(at, errors.QueriesTooDeep(MAX_QUERY_DEPTH))
        return members

    def quiet(self) -> "Scope":
        return evolve(self, report=None)

    @property
    def is_referee(self) -> bool:
        return self.viewer in (Viewer.REFEREE, Viewer.FITNESS)

    @property
    def attributes(self) -> list[Attribute]:
        """Those that a user's file can read."""
        own = [each.attribute for each in self.stats.values()]
        return own + [each for each in self.world.attributes if each.name not in self.stats]

    def is_own_stat(self, name: syntax.Name) -> bool:
        """Whether it means the file's `stat` or `var`, which is in `stats` if it is sound."""
        symbol = self.names.symbols.get(name.text)
        if symbol is None or not is_users(name):
            return False
        return symbol.kind in STAT_KINDS or getattr(symbol.declaration, "keyword", "") in STAT_WORDS

    def own_rules(self, at: syntax.Syntax, what: str) -> OwnRules | None:
        if self.world.own_rules is None:
            hint = "rules of a file's own are for the grid"
            self.error(at, errors.NotInWorld(self.world.name, what, hint))
        return self.world.own_rules

    def error(self, at: syntax.Syntax | Span, error: Error) -> None:
        if self.report:
            self.report.add(at, error)

    def invalid(self, at: syntax.Syntax, error: Error) -> Term:
        self.error(at, error)
        return INVALID

    def refuse(self, at: syntax.Syntax, error: Error, computed: Term) -> Term:
        """For a value that is a mistake to write, though a primitive's arguments may give it."""
        return self.invalid(at, error) if self.report else computed

    @contextmanager
    def combining(self, at: syntax.Syntax) -> Iterator[None]:
        """For work on numbers that may vary. It is left off if they have too many values."""
        try:
            yield
        except TooManyCombinationsError as error:
            self.error(at, errors.TooManyCombinations([each.name for each in error.ranges]))

    def needs_game(self, at: syntax.Syntax, what: str) -> bool:
        if self.viewer is Viewer.COMPILER:
            self.error(at, errors.ChangesInGame(what))
        return self.viewer is not Viewer.COMPILER

    def needs_me(self, at: syntax.Syntax, what: str) -> bool:
        if self.is_referee:
            self.error(at, errors.NeedsDecider(what))
        return not self.is_referee and self.needs_game(at, what)

    def needs_referee(self, at: syntax.Syntax, what: str) -> bool:
        if self.viewer is Viewer.UNIT:
            self.error(at, errors.NeedsReferee(what))
        return self.viewer is not Viewer.UNIT and self.needs_game(at, what)

    def find(self, name: syntax.Name, *kinds: NameKind) -> Symbol | None:
        """The symbol of this name, if it is of one of `kinds`."""
        symbol, wanted = self.names.symbols.get(name.text), " or ".join(kinds)
        if symbol and symbol.kind in kinds:
            return symbol
        hint = f"name one that is declared with {listing(kind.keyword for kind in kinds)}"
        if symbol is None:
            known = (each.name.text for kind in kinds for each in self.names.by_kind[kind])
            self.unknown(name, wanted, known, hint)
        elif symbol.kind is not NameKind.BROKEN:
            self.error(name, errors.WrongKind(name.text, symbol.kind, wanted, hint))
        return None

    def unknown(self, name: syntax.Name, what: str, known: Iterable[str], hint: str) -> None:
        """`hint` is for a name that is like none of those `known`."""
        if self.report is None or self.report.is_full:
            return
        # A side that could not be read may have given out roles.
        if not self.names.may_be_lost("side" if name.text[:1].islower() else "use"):
            library = library_names(self.world.name).get(name.text)
            self.error(name, errors.UnknownName(what, name.text, list(known), library, hint))

    def choose(self, name: syntax.Name, what: str, known: Sequence[str]) -> bool:
        """Whether the name is one of a fixed few."""
        if name.text not in known:
            self.error(name, errors.UnknownChoice(what, name.text, known))
        return name.text in known

    def only(self, items: Sequence[Item], what: str) -> Item | None:
        for extra in items[1:]:
            self.error(extra, errors.GivenTwice(what, items[0].span))
        return items[0] if items else None

    def properties(
        self, stated: Iterable[syntax.Property], what: str, known: Sequence[str]
    ) -> dict[str, syntax.Expr]:
        """The values by name, without any whose name is unknown or repeated."""
        values: dict[str, syntax.Expr] = {}
        for each in stated:
            if each.name.text in values:
                self.error(each.name, errors.GivenTwice(f"`{each.name.text}`"))
            elif self.choose(each.name, what, known):
                values[each.name.text] = each.value
        return values
