"""The typed grammar as arrays, for the kernels that grow and vary genomes."""

from fractions import Fraction
from math import lcm

import numpy as np
from attrs import evolve, frozen

from warlang.compiler.genetics.typed_grammar import (
    NESTING,
    TEST_SYMBOLS,
    Least,
    Symbol,
    TypedGrammar,
)
from warlang.compiler.productions import Cells, Domain, Steps
from warlang.runtime.worlds.types import TICKS, Sort

# The most levels of a rule's test, and of targets inside one another. The second is enough for the
# smallest target of any type: a chain of all three unit types, and then a literal.
TEST_DEPTH = 4
ARGUMENT_DEPTH = 4
UNGROWABLE = Least(size=2**40, depth=2**40)
STEPPED = -1
NO_ARGUMENT = -1
LONG = 64  # values in a range

SHAPE = np.dtype(
    [
        ("kind", np.int64),
        ("first_slot", np.int64),
        ("is_list", np.int64),
        ("fewest", np.int64),
        ("widest", np.int64),
        ("most", np.int64),
        ("nests", np.int64),  # its children are a level deeper, rather than the top of their own
        ("least_size", np.int64),
        ("least_depth", np.int64),
        ("family", np.int64),  # productions of one family can take each other's children
        ("type_argument", np.int64),  # the first child that is a unit type, or NO_ARGUMENT
        # A literal's values are listed from `first_value` on, or else STEPPED: number n is
        # (low + n * step) / denominator, which rounds once and so gives the nearest float.
        ("is_cell", np.int64),
        ("leans_low", np.int64),  # its smaller values are drawn more often
        ("value_count", np.int64),
        ("first_value", np.int64),
        ("low", np.float64),
        ("step", np.float64),
        ("denominator", np.float64),
        ("lowest", np.float64),
        ("highest", np.float64),
    ]
)

SYMBOL = np.dtype(
    [
        ("first_choice", np.int64),
        ("choice_count", np.int64),
        ("least_size", np.int64),
        ("least_depth", np.int64),
        ("deepest", np.int64),  # the most levels of a subtree that has this symbol at its top
        ("is_argument", np.int64),
    ]
)


@frozen(eq=False)
class Tables:
    shapes: np.ndarray  # SHAPE for each production
    symbols: np.ndarray  # SYMBOL
    slots: np.ndarray  # int64 symbols
    choices: np.ndarray  # int64 productions
    values: np.ndarray  # float64
    accepts: np.ndarray  # uint8[symbol, production]
    barred: np.ndarray  # uint8[member, production, its `type_argument` or else 0]


def tabulate(grammar: TypedGrammar, max_depth: int) -> Tables:
    slots: list[int] = []
    values: list[float] = []
    families: dict[object, int] = {}
    shapes = []
    for number, (about, shape) in enumerate(zip(grammar.productions, grammar.shapes, strict=True)):
        least = grammar.least_of_production.get(number, UNGROWABLE)
        family = families.setdefault((shape, about.domain), len(families))
        arity = (shape.is_list, shape.fewest, shape.widest, shape.most)
        type_argument = NO_ARGUMENT if about.type_argument is None else about.type_argument
        sizes = (about.kind in NESTING, least.size, least.depth, family, type_argument)
        is_cell = about.domain is not None and isinstance(about.domain.values, Cells)
        domain, leans_low = searched(about.domain, grammar.limit)
        literal = (is_cell, leans_low, *value_fields(domain, values))
        shapes.append((about.kind, len(slots), *arity, *sizes, *literal))
        slots += shape.slots
    choices: list[int] = []
    symbols = []
    for symbol, offer in enumerate(grammar.choices):
        least = grammar.least_of_symbol.get(symbol, UNGROWABLE)
        is_argument = symbol >= Symbol.ENEMY
        is_test = symbol in TEST_SYMBOLS
        deepest = ARGUMENT_DEPTH if is_argument else TEST_DEPTH if is_test else max_depth
        symbols.append((len(choices), len(offer), least.size, least.depth, deepest, is_argument))
        choices += offer
    accepts = [[grammar.accepts(s, n) for n in range(len(shapes))] for s in range(len(Symbol))]
    return Tables(
        np.array(shapes, SHAPE),
        np.array(symbols, SYMBOL),
        np.array(slots, np.int64),
        np.array(choices, np.int64),
        np.array(values, np.float64),
        np.array(accepts, np.uint8),
        barred_table(grammar),
    )


def barred_table(grammar: TypedGrammar) -> np.ndarray:
    members, domains = grammar.plan.members, (each.domain for each in grammar.productions)
    types = max([len(each.names) for each in domains if each and each.type is Sort.UNIT_TYPE] + [1])
    table = np.zeros((len(members), len(grammar.productions), types), np.uint8)
    for rows, member in zip(table, members, strict=True):
        for offer in member.barred:
            rows[offer] = True
    return table


def searched(domain: Domain | None, limit: int) -> tuple[Domain | None, bool]:
    """A long range of times ends with the game, and leans low, since most fights are soon over."""
    steps = domain and domain.values
    if not (domain and isinstance(steps, Steps) and domain.type == TICKS and steps.count > LONG):
        return domain, False
    high = max(steps.low, min(steps.high, Fraction(limit)))
    return evolve(domain, values=evolve(steps, high=high)), True


def value_fields(domain: Domain | None, listed: list[float]) -> tuple[float, ...]:
    """The end of a SHAPE. Values that must be listed are added to `listed`."""
    if domain is None:
        return (0, 0, 0, 0, 0, 0, 0)
    if not isinstance(steps := domain.values, Steps):
        listed += [float(domain.at(index)) for index in range(domain.count)]
        return (domain.count, len(listed) - domain.count, 0, 0, 0, 0, 0)
    denominator = lcm(steps.low.denominator, steps.step.denominator)
    scaled = (steps.low * denominator, steps.step * denominator, denominator)
    # A draw has 53 bits, so finer steps than that are thinned out evenly.
    stride = -(-domain.count // 2**53)
    count = -(-domain.count // stride)
    numbers = (scaled[0], scaled[1] * stride, scaled[2], steps.low, steps.high)
    return (count, STEPPED, *map(float, numbers))
