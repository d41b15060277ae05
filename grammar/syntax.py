"""What a `.war` file says, as written. Two nodes are equal wherever they stand."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from fractions import Fraction
from typing import Literal, TypeVar

from attrs import field, frozen

from warlang.grammar.source import NOWHERE, Source, Span


@frozen
class Syntax:
    span: Span = field(default=NOWHERE, eq=False, repr=False, kw_only=True)
    # A comment to print after a branch that was built, not read.
    remark: str = field(default="", eq=False, repr=False, kw_only=True)


# Expressions


@frozen
class Name(Syntax):
    text: str


@frozen
class Quantity(Syntax):
    """`2.5 km`. The value is never negative, and `tick` is stored as `ticks`."""

    value: Fraction
    unit: str | None = None


@frozen
class Boolean(Syntax):
    value: bool


@frozen
class Attribute(Syntax):
    """`me.hp`"""

    owner: Expr
    name: Name


@frozen
class Call(Syntax):
    function: Name
    arguments: tuple[Expr, ...]


@frozen
class Unary(Syntax):
    operator: Literal["-", "not"]
    operand: Expr


@frozen(eq=False)
class Binary(Syntax):
    """One of `+ - * / < <= > >= == != and or`."""

    operator: str
    left: Expr
    right: Expr

    def chain(self) -> tuple[Expr, tuple[Binary, ...]]:
        """The leftmost operand, and the operations on it from the innermost to this one.

        A long sum is too deep on its left for recursion, so passes loop over this instead.
        """
        links: list[Binary] = []
        first: Expr = self
        while isinstance(first, Binary):
            links.append(first)
            first = first.left
        return first, tuple(reversed(links))

    def _flattened(self) -> tuple[object, ...]:
        first, links = self.chain()
        return first, *((link.operator, link.right) for link in links)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Binary) and self._flattened() == other._flattened()

    def __hash__(self) -> int:
        return hash(self._flattened())


@frozen
class Conditional(Syntax):
    condition: Expr
    when_true: Expr
    when_false: Expr


@frozen
class Where(Syntax):
    members: Expr
    condition: Expr


@frozen
class Is(Syntax):
    """`who is not Base`. With no subject it tests the candidate of a set query."""

    subject: Expr | None
    type: Name
    negated: bool = False


@frozen
class In(Syntax):
    """`who in Depot`. With no subject it tests the candidate of a set query.

    Where a set is expected, `foe in enemies` is that set, with a name for its candidate.
    """

    subject: Expr | None
    region: Name | Call
    negated: bool = False


@frozen
class Pair(Syntax):
    x: Expr
    y: Expr


@frozen
class Range(Syntax):
    """`5..40 ticks step 5`, where the bare `5`s take the unit of `high`."""

    low: Expr
    high: Expr
    step: Expr | None = None


@frozen
class Choices(Syntax):
    """`[10 km, 25 km]`"""

    options: tuple[Expr, ...]


Expr = (
    Name | Quantity | Boolean | Attribute | Call | Unary | Binary | Conditional | Where | Is | In
    | Pair | Range | Choices
)  # fmt: skip


# Parts of declarations


@frozen
class Text(Syntax):
    """A quoted string, without its quotes."""

    value: str


@frozen
class Property(Syntax):
    """`hp 4`. What the name means is for the checker."""

    name: Name
    value: Expr


@frozen
class Parameter(Syntax):
    """`who: enemy` or `cells: 1..8`"""

    name: Name
    type: Expr


@frozen
class Composite(Syntax):
    kind: Literal["selector", "sequence"]
    children: tuple[Branch, ...]


@frozen
class Inverter(Syntax):
    child: Branch


@frozen
class Repeat(Syntax):
    count: Expr
    children: tuple[Branch, ...]


@frozen
class Until(Syntax):
    test: Expr
    children: tuple[Branch, ...]


# A leaf never begins with its own `not`, which is an `Inverter`.
Branch = Composite | Inverter | Repeat | Until | Expr


@frozen
class Rule(Syntax):
    name: Name
    condition: Expr | None
    actions: tuple[Expr, ...]
    priority: Expr | None = None
    weight: Expr | None = None
    fallback: bool = False
    # Lines to print above it. The comments of a typed rule are its module's.
    comment: tuple[str, ...] = field(default=(), eq=False)


@frozen
class Place(Syntax):
    """`place 2 Light in Depot after 300 ticks as guard`

    `where` is the `Text` after `on`, the expression after `at`, or the `Name` after `in`.
    """

    count: Expr | None
    type: Name
    how: Literal["on", "at", "in"]
    where: Text | Expr
    options: tuple[Property, ...] = ()
    role: Name | None = None


@frozen
class Control(Syntax):
    """`control Rush`, `control learning Starter` or `control lead with [learning] Kite`"""

    group: Name | None
    controller: Name | Call
    learning: bool = False


@frozen
class Reflex(Syntax):
    """`always Nerves` or `always Orc with Nerves`"""

    group: Name | None
    controller: Name | Call


@frozen
class From(Syntax):
    """`from A, B`, or with `everything` set, `from all` and `from all except A, B`"""

    everything: bool
    names: tuple[Name, ...]


@frozen
class Listing(Syntax):
    """`nodes not`, `[test] against Rush, Patrol(40 km)`, `makes Worker` or `blocks sight`"""

    keyword: Literal[
        "choose", "nodes", "start", "against", "test against", "makes", "can", "blocks"
    ]
    items: tuple[Name | Call, ...]


@frozen
class On(Syntax):
    """`on "gap.war", "ford.war"`, or for scenarios that no search meets, `test on "town.war"`"""

    is_trained: bool
    files: tuple[Text, ...]


@frozen
class Measure(Syntax):
    """`measure survivors = count(blue) in 0..4`"""

    name: Name
    value: Expr
    bounds: Range | None = None  # a condition needs none


@frozen
class Method(Syntax):
    name: Name
    options: tuple[Property, ...] = ()


# Effects


@frozen
class Assignment(Syntax):
    """`who.hp -= 2`"""

    subject: Expr
    operator: Literal["=", "+=", "-=", "*="]
    value: Expr


@frozen
class Effects(Syntax):
    """The body of an `if` or a `for`, with or without braces."""

    items: tuple[Effect, ...]


@frozen
class If(Syntax):
    condition: Expr
    when_true: Effects
    when_false: Effects | None = None


@frozen
class For(Syntax):
    """`for each in enemies { ... }`"""

    name: Name
    members: Expr
    body: Effects


# Declarations


@frozen
class Use(Syntax):
    module: Name | Text


@frozen
class Borrow(Syntax):
    """`use Evolved from "best.war" as Champion`"""

    name: Name
    path: Text
    alias: Name | None = None

    @property
    def new_name(self) -> Name:
        return self.alias or self.name


@frozen
class World(Syntax):
    """`world air`"""

    name: Name


@frozen
class Let(Syntax):
    name: Name
    value: Expr
    range: Expr | None = None  # of a constant that each game draws


Effect = Assignment | If | For | Let


@frozen
class MapPicture(Syntax):
    """Rows of one width, less their common indent. `row_starts` are their offsets in the file."""

    rows: tuple[str, ...]
    row_starts: tuple[int, ...] = field(default=(), eq=False, repr=False)


@frozen
class MapSize(Syntax):
    width: Expr
    height: Expr


@frozen
class MapFile(Syntax):
    path: Text


@frozen
class Unit(Syntax):
    name: Name
    stats: tuple[Property | Listing, ...]


@frozen
class Side(Syntax):
    """Its `stock` is a property."""

    name: Name
    items: tuple[Place | Control | Reflex | Property, ...]


@frozen
class Neutral(Syntax):
    items: tuple[Place | Control | Reflex, ...]

    @property
    def name(self) -> Name:
        return Name("neutral", span=self.span)


@frozen
class Resources(Syntax):
    places: tuple[Place, ...]


@frozen
class Fog(Syntax):
    pass


@frozen
class Limit(Syntax):
    value: Expr


@frozen
class Policy(Syntax):
    """`clash random`, or another choice among the rules of play"""

    keyword: Literal["clash", "hit", "fire", "traffic"]
    choice: Name


@frozen
class Win(Syntax):
    side: Name
    condition: Expr
    hold: Expr | None = None


@frozen
class Point(Syntax):
    name: Name
    value: Expr


@frozen
class Region(Syntax):
    """`cells` is the `Text` after `on`, or the expression after `=`."""

    name: Name
    cells: Text | Expr


@frozen
class Terrain(Region):
    """A region that is also a kind of ground: `terrain Forest on "f" { slows 2, blocks sight }`"""

    items: tuple[Property | Listing, ...] = ()


@frozen
class Stat(Syntax):
    """`stat armour = 0` or `var ammo = 0`"""

    kind: Literal["stat", "var"]
    name: Name
    value: Expr


@frozen
class Trigger(Syntax):
    """`on strike(who) { ... }`. Its one parameter is a `unit` unless it says otherwise."""

    name: Name
    parameters: tuple[Parameter, ...]
    items: tuple[Property | Effect, ...]  # the properties are its `needs`


@frozen
class Timer(Syntax):
    """`every 20 ticks { ... }`"""

    period: Expr
    items: tuple[Effect, ...]


@frozen
class Ability(Syntax):
    """Its `range`, `takes` and `needs` are properties."""

    name: Name
    parameters: tuple[Parameter, ...]
    items: tuple[Property | Effect, ...]


@frozen
class Messages(Syntax):
    names: tuple[Name, ...]


@frozen
class Working(Syntax):
    """A primitive's body in braces: some `let` lines, and then its result."""

    lets: tuple[Let, ...]
    result: Expr


@frozen
class Primitive(Syntax):
    kind: Literal["condition", "target", "action", "value"]
    name: Name
    parameters: tuple[Parameter, ...]
    result: Name | None
    body: Expr | Working


@frozen
class Tree(Syntax):
    """The checker asks for exactly one root."""

    name: Name
    parameters: tuple[Parameter, ...]
    roots: tuple[Branch, ...]
    reactive: bool = False


@frozen
class Rules(Syntax):
    name: Name
    parameters: tuple[Parameter, ...]
    rules: tuple[Rule, ...]


@frozen
class Alias(Syntax):
    """`rules Close = Patrol(40 km, false)`"""

    kind: Literal["tree", "reactive tree", "rules"]
    name: Name
    parameters: tuple[Parameter, ...]
    controller: Name | Call


@frozen
class Evolve(Syntax):
    """`evolve tree for blue.overwatch per type { ... }`. `fitness` and `games` are properties."""

    kind: Literal["tree", "reactive tree", "rules"] | None  # None if it only chooses constants
    side: Name
    group: Name | None
    per: Name | None
    items: tuple[From | On | Listing | Measure | Method | Property, ...]


@frozen
class Learn(Syntax):
    side: Name
    properties: tuple[Property, ...]


@frozen
class Broken(Syntax):
    """A declaration with a syntax error, already reported. It keeps what could be read of it."""

    keyword: str | None
    name: Name | None


Declaration = (
    Use | Borrow | World | Let | MapPicture | MapSize | MapFile | Unit | Side | Resources | Limit
    | Policy | Fog | Win | Point | Region | Messages | Primitive | Tree | Rules | Alias | Evolve
    | Learn | Stat | Trigger | Ability | Timer | Neutral | Broken
)  # fmt: skip


@frozen
class Comment(Syntax):
    """What follows a `#`."""

    text: str


@frozen
class Module:
    source: Source = field(eq=False)
    declarations: tuple[Declaration, ...]
    comments: tuple[Comment, ...] = ()


Item = TypeVar("Item", bound=Syntax)


def of_type(nodes: Iterable[object], type: type[Item]) -> list[Item]:
    return [node for node in nodes if isinstance(node, type)]


def candidate_name(members: Syntax) -> Name | None:
    """The `foe` of a set such as `foe in enemies where fighter`."""
    while isinstance(members, Where):
        members = members.members
    match members:
        case In(Name() as name, _, False):
            return name
    return None


def word_of(item: Syntax) -> str | None:
    """That which begins a property or a listing."""
    return item.name.text if isinstance(item, Property) else getattr(item, "keyword", None)


def chosen_in(block: Evolve | None) -> list[Name]:
    lines = (n for n in of_type(block.items if block else (), Listing) if n.keyword == "choose")
    return [name for line in lines for name in of_type(line.items, Name)]


def children(node: Syntax) -> Iterator[Syntax]:
    """The nodes directly within `node`, in the order of its fields."""
    names: tuple[str, ...] = node.__match_args__
    for name in names:
        value = getattr(node, name)
        if isinstance(value, Syntax):
            yield value
        elif isinstance(value, tuple):
            yield from (item for item in value if isinstance(item, Syntax))


def walk(root: Syntax) -> Iterator[Syntax]:
    """`root` and every node within it, parents first, without recursion."""
    pending = [root]
    while pending:
        node = pending.pop()
        yield node
        pending.extend(reversed(list(children(node))))
