"""The things that a controller can be made of, and the values that their parameters can take."""

from fractions import Fraction
from functools import cached_property

from attrs import field, frozen

from warlang.compiler.wording import UNITS, quantity, show
from warlang.grammar import syntax
from warlang.grammar.printer import print_expression
from warlang.runtime.program.controller import Kind, Trait, kinds_with
from warlang.runtime.worlds.setup import CELL_STRIDE, Terrain
from warlang.runtime.worlds.types import PLAIN, Number, Sort


@frozen
class Steps:
    """`count` numbers from `low`, `step` apart. A hand-written one may lie between two."""

    low: Fraction
    high: Fraction
    step: Fraction

    @property
    def count(self) -> int:
        return int((self.high - self.low) / self.step) + 1


@frozen
class Cells:
    """The open cells of the map. A library has no map, and so none."""

    terrain: Terrain | None

    @cached_property
    def numbers(self) -> list[int]:
        """The value of each as a literal, in rising order."""
        if self.terrain is None:
            return []
        width, walls = self.terrain.width, self.terrain.walls
        return [cell_number(at % width, at // width) for at, wall in enumerate(walls) if not wall]

    def has(self, number: float) -> bool:
        if self.terrain is None or number != int(number):
            return False
        (y, x), width = divmod(int(number), CELL_STRIDE), self.terrain.width
        return x < width and 0 <= y < self.terrain.height and not self.terrain.walls[y * width + x]


def cell_number(x: int, y: int) -> int:
    return y * CELL_STRIDE + x


@frozen
class Domain:
    """The values of a parameter that is not a unit, which are also its search space.

    Numbers are in base units, and a genome holds `float(value)`. A `bool` is 0 or 1. A point,
    region or message is an index into `names`. A `cell` is a point, with its `cell_number`.
    """

    type: Number | Sort
    values: Steps | Cells | tuple[Fraction, ...]
    unit: str | None = None  # how its numbers are printed
    names: tuple[str, ...] = ()

    @property
    def count(self) -> int:
        if isinstance(self.values, Cells):
            return len(self.values.numbers)
        return self.values.count if isinstance(self.values, Steps) else len(self.values)

    def at(self, index: int) -> Fraction:
        if isinstance(self.values, Steps):
            return self.values.low + index * self.values.step
        if isinstance(self.values, Cells):
            return Fraction(self.values.numbers[index])
        return self.values[index]

    def allows(self, value: Fraction | float) -> bool:
        # A third is printed as a decimal, which is the same float but another fraction.
        if isinstance(self.values, Steps):
            return float(self.values.low) <= float(value) <= float(self.values.high)
        if isinstance(self.values, Cells):
            return self.values.has(float(value))
        return float(value) in map(float, self.values)

    def literal(self, value: Fraction | float) -> syntax.Expr:
        if self.type is Sort.BOOL:
            return syntax.Boolean(bool(value))
        if isinstance(self.values, Cells):
            y, x = divmod(int(value), CELL_STRIDE)
            return syntax.Pair(quantity(x, None), quantity(y, None))
        return syntax.Name(self.names[int(value)]) if self.names else quantity(value, self.unit)

    def __str__(self) -> str:
        if isinstance(self.values, Cells):
            return "cell"
        if not isinstance(self.values, Steps):
            return f"[{', '.join(print_expression(self.literal(each)) for each in self.values)}]"
        size = UNITS[self.unit][1]
        ends = f"{show(self.values.low / size)}..{show(self.values.high, self.unit)}"
        return ends + f" step {show(self.values.step / size)}" * (self.values.step != size)


@frozen
class Parameter:
    """It takes a target that fits `type`, or, if it has a `domain`, a literal of that domain.

    A number without a domain can only be written, so evolution cannot use its primitive.
    """

    name: str
    type: Number | Sort
    domain: Domain | None
    is_victim: bool = False  # a `unit` at which the primitive may aim what can hurt an ally

    @property
    def offered_type(self) -> Number | Sort:
        """Of what evolution may put there."""
        return Sort.ENEMY if self.is_victim else self.type


@frozen
class Production:
    """Its number is its index in `Model.productions`."""

    kind: Kind
    name: str
    parameters: tuple[Parameter, ...] = ()
    result: Sort | None = None  # of a target
    domain: Domain | None = None  # of a literal; there is one production for each distinct domain
    # An expression written straight into a controller. It prints as itself and is never grown.
    inline: syntax.Expr | None = field(default=None, repr=False)

    @property
    def type_argument(self) -> int | None:
        """The index of its first parameter that is a unit type."""
        types = [each.type for each in self.parameters]
        return types.index(Sort.UNIT_TYPE) if Sort.UNIT_TYPE in types else None


# The priorities that evolution gives to rules. Hand-written ones may be any whole number.
PRIORITIES = Domain(PLAIN, Steps(Fraction(1), Fraction(9), Fraction(1)))
PRIORITY = len(kinds_with(Trait.BUILT_IN))  # the number of their production

BUILT_IN = (
    *(Production(kind, kind.name.lower()) for kind in sorted(kinds_with(Trait.BUILT_IN))),
    Production(Kind.LITERAL, "priority", domain=PRIORITIES),
)
