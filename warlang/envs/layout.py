"""The arrays of MicroRTS-Py, and the scenarios that they can express."""

from itertools import accumulate
from typing import NamedTuple

import numpy as np

from warlang.compiler.model import Model
from warlang.compiler.wording import listing
from warlang.grammar.problems import WarError
from warlang.runtime.worlds.grid.outside.reflexes import take_reflexes
from warlang.runtime.worlds.ranges import most
from warlang.runtime.worlds.setup import NEUTRAL, Setup

# A unit's kind is its type's place here. Any unit of neither side is a resource.
KINDS = ("Resource", "Base", "Barracks", "Worker", "Light", "Heavy", "Ranged")
RESOURCE, BASE, BARRACKS, WORKER = range(4)
NO_TYPE = -1

# A cell of an observation is one-hot in each of these groups. Two more planes follow for walls,
# except in MicroRTS-Py 0.6.0, and under fog the last two tell whether the agent sees the cell.
MOST_SHOWN = 4  # hit points, or load
PLANE_SIZES = (MOST_SHOWN + 1, MOST_SHOWN + 1, 3, 1 + len(KINDS), 6)
PLANE_STARTS = (0, *accumulate(PLANE_SIZES))
HP_PLANE, LOAD_PLANE, OWNER_PLANE, KIND_PLANE, ORDER_PLANE, UNIT_PLANES = PLANE_STARTS
SIGHT_PLANE = -2
OLD_RELEASE = "0.6.0"

# A cell of an action has these parts. An order with a direction has it in the part of its number.
PARTS = ("order", "step", "harvest", "deliver", "produce", "type", "strike")
ORDER_PART, KIND_PART, STRIKE_PART = 0, 5, 6
REACH = 3
SQUARE = 2 * REACH + 1
PART_SIZES = (6, 4, 4, 4, 4, len(KINDS), SQUARE * SQUARE)
PART_STARTS = (0, *accumulate(PART_SIZES))  # in a cell of a mask
MASK_SIZE = PART_STARTS[-1]

REWARDS = ("result", "gather", "worker", "building", "strike", "soldier")
RESULT, GATHER, MAKE_WORKER, MAKE_BUILDING, STRIKE, MAKE_SOLDIER = range(len(REWARDS))


class Boards(NamedTuple):
    """Games of one scenario. Agent `n` plays `sides[n % len(sides)]` of game `n // len(sides)`."""

    states: np.ndarray  # the address of each game's STATE
    sides: np.ndarray
    kind_of_type: np.ndarray
    type_of_kind: np.ndarray  # NO_TYPE for a kind that cannot be made
    take_reflexes: int  # the address of that callback, or 0 if the file has no `always` line


def types_in_play(setup: Setup) -> list[int]:
    found = list(dict.fromkeys(each.type for each in setup.placements if each.side < NEUTRAL))
    for unit_type in found:
        found += [each for each in setup.types[unit_type].makes if each not in found]
    return found


def check_fits(model: Model) -> None:
    if reason := misfit(model.setup):
        raise WarError(
            f"{model.name} does not fit MicroRTS-Py's arrays: {reason}\n"
            "hint: `envs.parallel` takes any scenario"
        )


def misfit(setup: Setup) -> str | None:
    if setup.terrain is None:
        return "it has no map"
    if setup.abilities:
        return f"they have no order for the ability `{setup.abilities[0]}`"
    for each in (setup.types[index] for index in types_in_play(setup)):
        if each.name not in KINDS[BASE:]:
            return f"a side's types are {listing(KINDS[BASE:], 'and')}, but it has `{each.name}`"
        if (reach := most(each.stats.get("range", 0))) > REACH:
            return f"they aim at most {REACH} cells away, but `{each.name}` has range {reach:g}"
    return None


def boards_of(model: Model, states: list[int], sides: tuple[int, ...]) -> Boards:
    setup, reflexes = model.setup, take_reflexes.address if model.code.reflexes else 0
    kind_of_type = np.full(len(setup.types), RESOURCE, np.int64)
    type_of_kind = np.full(len(KINDS), NO_TYPE, np.int64)
    for index, each in enumerate(setup.types):
        if each.name in KINDS[BASE:]:
            kind_of_type[index] = KINDS.index(each.name)
            type_of_kind[kind_of_type[index]] = index
    return Boards(
        np.array(states, np.int64), np.array(sides, np.int64), kind_of_type, type_of_kind, reflexes
    )


def empty_board(setup: Setup, shows_walls: bool) -> np.ndarray:
    assert setup.terrain is not None
    height, width, planes = setup.terrain.height, setup.terrain.width, UNIT_PLANES
    board = np.zeros((height, width, planes + 2 * shows_walls + 2 * setup.fog), np.int8)
    board[..., PLANE_STARTS[:-1]] = 1
    if shows_walls:
        walls = np.frombuffer(setup.terrain.walls, np.uint8).reshape(height, width) != 0
        board[..., planes], board[..., planes + 1] = ~walls, walls
    return board
