"""Small edits to the parts of a controller that its games reach. Each says if it could be made."""

from enum import IntEnum

import numpy as np

from warlang.evolution.breeding.draft import (
    GAP,
    INNER,
    ITEM,
    LIST,
    LIVE,
    MOVABLE,
    NOWHERE,
    borrow,
    can_hold,
    node_at,
    pick,
    shape_of,
    site_at,
    slot_of,
    spare_size,
    splice,
    survey,
    symbol_at,
)
from warlang.evolution.breeding.growth import any_index, grow, literal_value
from warlang.evolution.breeding.subtrees import cross, regrow
from warlang.evolution.breeding.tables import SHAPE, STEPPED
from warlang.runtime.chance import below, uniform
from warlang.runtime.native.jit import inlined, inner
from warlang.runtime.native.memory import numbers_at, record_at
from warlang.runtime.program.controller import Kind
from warlang.runtime.program.copying import copy_nodes
from warlang.runtime.worlds.setup import CELL_STRIDE

MOST_ATTEMPTS = 16  # at edits for one child, since some have nothing to work on
ANOTHER_EDIT = 0.4  # the chance of one more after each
REGROWN_DEPTH = 3
LEAF_DEPTH = 1
LONGER_RUN, LONGER_COPY = 0.6, 0.8  # the chances that an edit takes in one more node
NUDGE_SHARE = 8  # a number moves by at most this fraction of its range, or by one step
CELL_NUDGE = 3  # a cell moves by at most so many columns, and so many rows
CELL_TRIES = 8


class Edit(IntEnum):
    INSERT = 0  # a new leaf, rule or term, once or several times over
    DELETE = 1  # one or more neighbours
    CHANGE = 2  # one node
    REGROW = 3  # a subtree
    COPY = 4  # a run of neighbours, to another place
    WRAP = 5  # a subtree in a new composite
    HOIST = 6  # a child into its parent's place
    CROSS = 7  # a subtree from a mate
    TRUNCATE = 8  # everything after a node in its list


@inner
def run_length(draft: np.void, more: float) -> int:
    length = 1
    while uniform(draft) < more:
        length += 1
    return length


@inner
def pick_gap(draft: np.void) -> tuple[int, int, int]:
    """A list, a place among its children, and the node that a game passes on its way there."""
    at = pick(draft, GAP | LIVE)
    if at == NOWHERE:
        return NOWHERE, NOWHERE, NOWHERE
    site = site_at(draft, at)
    if site["traits"] & LIST and not (site["traits"] & ITEM and below(draft, 2)):
        return at, at + 1, at
    return site["parent"], site["end"], at


@inner
def describe_gap(draft: np.void, owner: int) -> np.void:
    """The SITE that a new child of `owner` would have. It is kept in the root's unused one."""
    gap, above = site_at(draft, 0), site_at(draft, owner)
    node = node_at(draft, owner)
    shape = shape_of(draft, node)
    gap["symbol"], gap["member"] = slot_of(draft, shape, 0), above["member"]
    gap["room"] = (
        above["room"] - 1 if shape["nests"] else symbol_at(draft, gap["symbol"])["deepest"]
    )
    gap["copies"] = above["copies"]
    if shape["kind"] == Kind.REPEAT.value:
        gap["copies"] *= int(node["value"])
    return gap


@inlined
def vacancies(draft: np.void, owner: int) -> int:
    node = node_at(draft, owner)
    return shape_of(draft, node)["most"] - node["children"]


@inner
def insert(draft: np.void, count: int) -> bool:
    owner, place, witness = pick_gap(draft)
    if owner == NOWHERE or vacancies(draft, owner) < 1:
        return False
    gap = describe_gap(draft, owner)
    allowance = spare_size(draft, gap) // gap["copies"]
    size = grow(draft, gap["symbol"], 1, LEAF_DEPTH, allowance)
    if not size:
        return False
    count, length = min(count, allowance // size, vacancies(draft, owner)), draft["graft_length"]
    for copy in range(1, count):
        copy_nodes(draft["graft"], 0, draft["graft"], copy * length, length)
    draft["graft_length"] = count * length
    node_at(draft, owner)["children"] += count
    splice(draft, place, place, witness)
    return True


@inner
def copy_run(draft: np.void, count: int) -> bool:
    source = pick(draft, ITEM | LIVE)
    owner, place, witness = pick_gap(draft)
    if source == NOWHERE or owner == NOWHERE:
        return False
    if below(draft, 2):  # straight before itself, which does it twice
        owner, place, witness = site_at(draft, source)["parent"], source, source
    gap, last = describe_gap(draft, owner), site_at(draft, site_at(draft, source)["parent"])["end"]
    copied = used = 0
    while copied < min(count, vacancies(draft, owner)) and source < last:
        if not can_hold(draft, gap, -used, draft, source):
            break
        borrow(draft, draft, source)
        copied, used = copied + 1, used + site_at(draft, source)["size"]
        source = site_at(draft, source)["end"]
    if copied:
        node_at(draft, owner)["children"] += copied
        splice(draft, place, place, witness)
    return copied > 0


@inner
def delete(draft: np.void, count: int) -> bool:
    at = pick(draft, ITEM | LIVE)
    if at == NOWHERE:
        return False
    owner = site_at(draft, at)["parent"]
    node, stop = node_at(draft, owner), at
    for _ in range(min(count, node["children"] - shape_of(draft, node)["fewest"])):
        if stop < site_at(draft, owner)["end"] and site_at(draft, stop)["traits"] & MOVABLE:
            stop = site_at(draft, stop)["end"]
            node["children"] -= 1
    if stop > at:
        splice(draft, at, stop, at)
    return stop > at


@inner
def cell_near(draft: np.void, shape: np.void, cell: float) -> int:
    """The index of another open cell close by, or else of any."""
    cells, count = numbers_at(draft["values"], np.float64), shape["value_count"]
    for _ in range(CELL_TRIES):
        reach = 1 + below(draft, CELL_NUDGE)
        across, down = below(draft, 2 * reach + 1) - reach, below(draft, 2 * reach + 1) - reach
        wanted, low, high = cell + down * CELL_STRIDE + across, 0, count - 1
        while low < high:
            middle = (low + high) // 2
            is_after = cells[shape["first_value"] + middle] < wanted
            low, high = (middle + 1, high) if is_after else (low, middle)
        if wanted != cell and cells[shape["first_value"] + low] == wanted:
            return low
    return below(draft, count)


@inner
def nudge(draft: np.void, shape: np.void, value: float) -> float:
    """Mostly a number or a cell close by, and otherwise any value."""
    count = shape["value_count"]
    index = any_index(draft, shape)
    if shape["first_value"] == STEPPED and below(draft, 4):
        steps = (value * shape["denominator"] - shape["low"]) / shape["step"]
        reach = int(min(steps, count)) // 3 if shape["leans_low"] else count // NUDGE_SHARE
        move = (1 + below(draft, 1 + reach)) * (2 * below(draft, 2) - 1)
        index = int(min(max(steps + 0.5 + move, 0.0), count - 1.0))
    elif shape["is_cell"] and below(draft, 4):
        index = cell_near(draft, shape, value)
    return literal_value(draft, shape, index)


@inner
def relative(draft: np.void, at: int) -> int:
    """Another production that could stand at `at` over the same children, or NOWHERE."""
    node, symbol = node_at(draft, at), symbol_at(draft, site_at(draft, at)["symbol"])
    chosen, rivals = NOWHERE, 0
    for index in range(symbol["first_choice"], symbol["first_choice"] + symbol["choice_count"]):
        production = numbers_at(draft["choices"], np.int64)[index]
        family = record_at(draft["shapes"], production, SHAPE)["family"]
        if family == shape_of(draft, node)["family"] and production != node["production"]:
            rivals += 1
            if below(draft, rivals) == 0:
                chosen = production
    return chosen


@inner
def change(draft: np.void, at: int) -> bool:
    if at == NOWHERE:
        return False
    node, site = node_at(draft, at), site_at(draft, at)
    shape = shape_of(draft, node)
    if shape["kind"] == Kind.LITERAL.value:
        node["value"] = nudge(draft, shape, node["value"])
    elif shape["kind"] == Kind.REPEAT.value:
        each_round = (site["size"] - 1) // int(node["value"]) * site["copies"]
        can_rise = each_round <= spare_size(draft, site)
        node["value"] = max(1.0, node["value"] + (1 if can_rise and below(draft, 2) else -1))
    else:
        production = relative(draft, at)
        # Regrowing a leaf is the way to primitives that take other arguments.
        if production == NOWHERE or not (site["traits"] & INNER or below(draft, 2)):
            is_argument = symbol_at(draft, site["symbol"])["is_argument"]
            return regrow(draft, at, 1, REGROWN_DEPTH if is_argument else site["height"])
        node["production"] = production
    draft["is_surveyed"], draft["is_neutral"] = False, False
    return True


@inner
def pick_child(draft: np.void, at: int) -> int:
    child = at + 1
    for _ in range(below(draft, node_at(draft, at)["children"])):
        child = site_at(draft, child)["end"]
    return child


@inner
def transplant(draft: np.void, at: int, donor: np.void, source: int) -> bool:
    site = site_at(draft, at)
    if not can_hold(draft, site, site["size"], donor, source):
        return False
    borrow(draft, donor, source)
    splice(draft, at, site["end"], at)
    return True


@inner
def wrap(draft: np.void, spare: np.void) -> bool:
    """Grow a composite in a subtree's place, and put the subtree back as one of its children."""
    at = pick(draft, MOVABLE | LIVE)
    copy_nodes(draft["nodes"], 0, spare["nodes"], 0, draft["length"])
    spare["length"], spare["is_surveyed"] = draft["length"], False
    if not regrow(draft, at, 2, 2):
        return False
    survey(draft)
    survey(spare)
    if site_at(draft, at)["traits"] & INNER:
        transplant(draft, pick_child(draft, at), spare, at)
    return True


@inner
def apply(draft: np.void, edit: int, mate: np.void) -> bool:
    """Make one edit. It may overwrite the mate."""
    if edit == Edit.INSERT.value:
        return insert(draft, run_length(draft, LONGER_RUN))
    if edit == Edit.DELETE.value or edit == Edit.TRUNCATE.value:
        count = run_length(draft, LONGER_RUN) if edit == Edit.DELETE.value else draft["length"]
        return delete(draft, count)
    if edit == Edit.CHANGE.value:
        return change(draft, pick(draft, MOVABLE | LIVE))
    if edit == Edit.REGROW.value:
        return regrow(draft, pick(draft, MOVABLE | LIVE), 1, REGROWN_DEPTH)
    if edit == Edit.COPY.value:
        return copy_run(draft, run_length(draft, LONGER_COPY))
    if edit == Edit.WRAP.value:
        return wrap(draft, mate)
    if edit == Edit.HOIST.value:
        at = pick(draft, INNER | LIVE)
        return at != NOWHERE and transplant(draft, at, draft, pick_child(draft, at))
    return cross(draft, pick(draft, MOVABLE | LIVE), mate, MOVABLE | LIVE)
