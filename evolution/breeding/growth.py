"""Grows random subtrees. It picks only what still fits, so it never fails part of the way."""

import numpy as np

from warlang.compiler.genetics.typed_grammar import Symbol
from warlang.evolution.breeding.draft import node_at, slot_of, symbol_at
from warlang.evolution.breeding.tables import SHAPE, STEPPED
from warlang.runtime.chance import below, uniform
from warlang.runtime.native.jit import inlined, inner
from warlang.runtime.native.memory import numbers_at, record_at
from warlang.runtime.program.controller import Kind
from warlang.runtime.program.copying import copy_nodes
from warlang.runtime.program.genome import NODE

MOST_ROUNDS = 8  # of a new `repeat`

# A place that is yet to be filled.
HOLE = np.dtype(
    [
        ("symbol", np.int64),
        ("floor", np.int64),  # the levels that it should have, if it can
        ("depth", np.int64),  # the levels that it may have
        ("copies", np.int64),
    ]
)


@inner
def literal_value(draft: np.void, shape: np.void, index: int) -> float:
    if shape["first_value"] != STEPPED:
        return numbers_at(draft["values"], np.float64)[shape["first_value"] + index]
    value = (shape["low"] + index * shape["step"]) / shape["denominator"]
    return min(max(value, shape["lowest"]), shape["highest"])


@inner
def any_index(draft: np.void, shape: np.void) -> int:
    """Of a literal's values."""
    drawn = uniform(draft)
    return int((drawn * drawn if shape["leans_low"] else drawn) * shape["value_count"])


@inner
def choose(draft: np.void, symbol: np.void, floor: int, depth: int, size: int) -> int:
    """A production that fits, drawn uniformly. Above the floor, one that nests is preferred."""
    chosen, rivals, best_rank = 0, 0, 0
    for index in range(symbol["first_choice"], symbol["first_choice"] + symbol["choice_count"]):
        production = numbers_at(draft["choices"], np.int64)[index]
        shape = record_at(draft["shapes"], production, SHAPE)
        rank = shape["nests"] if floor > 1 else 0
        if shape["least_depth"] <= depth and shape["least_size"] <= size and rank >= best_rank:
            rivals, best_rank = rivals + 1 if rank == best_rank else 1, rank
            if below(draft, rivals) == 0:
                chosen = production
    return chosen


@inlined
def add_hole(draft: np.void, index: int, symbol: int, floor: int, depth: int, copies: int) -> None:
    hole, about = record_at(draft["holes"], index, HOLE), symbol_at(draft, symbol)
    hole["symbol"], hole["floor"], hole["copies"] = symbol, floor, copies
    hole["depth"] = max(about["least_depth"], min(depth, about["deepest"]))


@inner
def grow(draft: np.void, top: int, floor: int, depth: int, size: int) -> int:
    """Add a subtree for the symbol `top` to the graft, and return its size, or 0 if none fits.

    It has at most `size` nodes with repeats expanded, and `floor` to `depth` levels.
    """
    spare = size - symbol_at(draft, top)["least_size"]
    if spare < 0 or symbol_at(draft, top)["least_depth"] > depth:
        return 0
    add_hole(draft, 0, top, floor, depth, 1)
    holes = 1
    while holes:
        holes -= 1
        hole = record_at(draft["holes"], holes, HOLE)
        symbol, copies = symbol_at(draft, hole["symbol"]), hole["copies"]
        affordable = symbol["least_size"] + spare // copies
        production = choose(draft, symbol, hole["floor"], hole["depth"], affordable)
        shape = record_at(draft["shapes"], production, SHAPE)
        spare -= (shape["least_size"] - symbol["least_size"]) * copies
        children, value = shape["fewest"], 0.0
        if shape["is_list"]:
            each = symbol_at(draft, slot_of(draft, shape, 0))["least_size"] * copies
            extra = min(below(draft, shape["widest"] - children + 1), spare // each)
            children, spare = children + extra, spare - extra * each
            if shape["kind"] == Kind.REPEAT.value:
                extra = min(1 + below(draft, MOST_ROUNDS - 1), spare // (children * each))
                spare -= extra * children * each
                value, copies = 1.0 + extra, copies * (1 + extra)
        elif shape["kind"] == Kind.LITERAL.value:
            value = literal_value(draft, shape, any_index(draft, shape))
        node = record_at(draft["graft"], draft["graft_length"], NODE)
        node["production"], node["children"], node["value"] = production, children, value
        node["dormant"] = node["unfailing"] = 0
        draft["graft_length"] += 1
        next_floor, next_depth = hole["floor"] - 1, hole["depth"] - 1
        for child in range(children - 1, -1, -1):
            slot = slot_of(draft, shape, child)
            if not shape["nests"]:
                about = symbol_at(draft, slot)
                next_floor = 1 if about["is_argument"] else floor
                next_depth = about["deepest"] if about["is_argument"] else depth
            add_hole(draft, holes, slot, next_floor, next_depth, copies)
            holes += 1
    return size - spare


@inner
def grow_team(draft: np.void, floor: int, depth: int) -> None:
    """Make the draft a new team."""
    draft["graft_length"] = 0
    for _ in range(draft["members"]):
        grow(draft, Symbol.CONTROLLER.value, floor, depth, draft["max_size"])
    team = node_at(draft, 0)
    team["production"], team["children"] = Kind.TEAM.value, draft["members"]
    team["value"], team["dormant"], team["unfailing"] = 0.0, 0, 0
    copy_nodes(draft["graft"], 0, draft["nodes"], 1, draft["graft_length"])
    draft["length"], draft["graft_length"] = 1 + draft["graft_length"], 0
    draft["is_surveyed"], draft["is_neutral"] = False, False
