"""The actions that a unit picks among and the conditions that it observes, as one program.

Each is a leaf of `sequence { false, A, false, B, false }`. From its root that gives no order. From
the row after a `false` it tries one leaf, so a unit's cursor is all that an agent needs to set.
"""

from collections.abc import Iterator, Sequence
from itertools import islice, product
from math import isqrt

import numpy as np
from attrs import frozen

from warlang.compiler.genetics.writer import branch_text, expression
from warlang.compiler.model import Model
from warlang.compiler.productions import Cells, Domain, Parameter, cell_number
from warlang.evolution.breeding.tables import searched
from warlang.grammar.printer import print_expression
from warlang.grammar.problems import WarError
from warlang.runtime.chance import subkey
from warlang.runtime.evaluation.stepping import SteppedGame
from warlang.runtime.native.jit import kernel
from warlang.runtime.native.memory import call, record_at
from warlang.runtime.program.controller import Kind, Node
from warlang.runtime.worlds.game import FAILED, FINISHED, ROW
from warlang.runtime.worlds.ranges import most
from warlang.runtime.worlds.setup import CELL_STRIDE
from warlang.runtime.worlds.types import fits

NO_ORDER = "(no order)"
MOST_NUMBERS = 4  # of a parameter
MOST_CELLS = 16
MOST_LEAVES = 5_000  # of either kind


def leaves_of(model: Model, kind: Kind, given: Sequence[str] | None) -> tuple[str, ...]:
    """Those given, or else each that the `evolve` block draws from, or else each that there is."""
    name = f"{kind.name.lower()}s"
    if isinstance(given, str):
        raise TypeError(f"`{name}` must be a list, even of one")
    if given is None:
        declared = [n for n in model.bodies if model.productions[n].inline is None]
        primitives = model.plan.primitives if model.plan else declared
        numbers = [n for n in primitives if model.productions[n].kind is kind]
        nodes = (node for n in numbers for node in calls(model, primitives, n))
        given = [print_expression(expression(model, n)) for n in islice(nodes, MOST_LEAVES + 1)]
    if len(given) > MOST_LEAVES:
        raise WarError(
            f"{model.name} has more than {MOST_LEAVES:,} {name}, with their arguments\n"
            f"hint: list those that matter with `{name}=[...]`"
        )
    return tuple(given)


def calls(model: Model, primitives: Sequence[int], number: int) -> Iterator[Node]:
    choices = [arguments(model, primitives, each) for each in model.productions[number].parameters]
    return (Node(number, children=children) for children in product(*choices))


def arguments(model: Model, primitives: Sequence[int], parameter: Parameter) -> list[Node]:
    """Literals, or the targets that take no target."""
    if parameter.domain:
        literal = [each.domain for each in model.productions].index(parameter.domain)
        values = spread(parameter.domain, most(model.setup.limit))
        return [Node(literal, value) for value in values]
    return [
        node
        for number in primitives
        if (target := model.productions[number]).result
        and fits(target.result, parameter.type)
        and all(each.domain for each in target.parameters)
        for node in islice(calls(model, primitives, number), MOST_LEAVES + 1)
    ]


def spread(stated: Domain, limit: int) -> list[float]:
    """Every name, or a few numbers or cells that are evenly apart."""
    domain = searched(stated, limit)[0] or stated
    if isinstance(cells := domain.values, Cells) and cells.terrain:
        down, across = np.divmod(cells.numbers, CELL_STRIDE)
        middles = (np.arange(isqrt(MOST_CELLS)) + 0.5) / isqrt(MOST_CELLS)
        spots = product(middles * cells.terrain.height - 0.5, middles * cells.terrain.width - 0.5)
        nearest = [np.hypot(across - x, down - y).argmin() for y, x in spots]
        return [float(cell_number(across[at], down[at])) for at in dict.fromkeys(nearest)]
    count = domain.count if domain.names else min(domain.count, MOST_NUMBERS)
    return [float(domain.at(round(at))) for at in np.linspace(0, domain.count - 1, count)]


def menu_text(leaves: Sequence[str]) -> str:
    lines = "".join(f"{leaf}, false\n" for leaf in leaves)
    return f"reactive tree Menu {{ sequence {{ false, {lines}}} }}"


@frozen
class Entries:
    """Where in a game's program each leaf begins, with its targets, and where it ends."""

    starts: np.ndarray
    ends: np.ndarray


def entries_of(model: Model, menu: Node, kinds: Sequence[Kind], stepped: SteppedGame) -> Entries:
    """The game must have been reset. `kinds` says what each leaf should be."""
    leaves = menu.children[0].children[1::2]
    if len(leaves) != len(kinds):
        raise WarError("each of `actions` and `conditions` must be one expression")
    for leaf, kind in zip(leaves, kinds, strict=True):
        if model.productions[leaf.production].kind is not kind:
            raise WarError(f"`{branch_text(model, leaf)}` is not a single {kind.name.lower()}")
    assignments = stepped.evaluator.lineups[stepped.lineup].assignments
    space = stepped.worker.space
    program = space.array("programs")[[each.controller for each in assignments].index(menu)]
    rows = np.arange(program["first_row"], program["end_row"])
    stops = rows[space.array("rows")["production"][rows] == Kind.NEVER]
    return Entries(stops[:-1] + 1, stops[1:] - 1)


@kernel
def try_leaves(
    games: np.ndarray,
    units: np.ndarray,
    counts: np.ndarray,
    starts: np.ndarray,
    ends: np.ndarray,
    answers: np.ndarray,
) -> None:
    """For each unit, whether each of so many leaves would succeed. The game is left as it was."""
    game = games[0]
    # What `chance` answers here must not foretell what the game will draw.
    stream, game["stream"] = game["stream"], subkey(game["stream"], game["time"])
    for index, me in enumerate(units):
        for leaf in range(counts[index]):
            row = record_at(game["rows"], ends[leaf], ROW)
            row["visited"] = 0
            call(game["decide"], game, me, starts[leaf], FINISHED)
            answers[index, leaf] = row["visited"] & FAILED == 0
    game["stream"] = stream
