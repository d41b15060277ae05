"""Breeds teams in the guarded shape, by edits to whole rules, to guards and to single leaves."""

from enum import IntEnum

import numpy as np

from warlang.compiler.productions import PRIORITY
from warlang.evolution.breeding.draft import (
    NOWHERE,
    borrow,
    drop,
    load,
    node_at,
    shape_of,
    site_at,
    slot_of,
    spare_size,
    splice,
    survey,
)
from warlang.evolution.breeding.edits import (
    ANOTHER_EDIT,
    MOST_ATTEMPTS,
    change,
    pick_child,
    transplant,
    vacancies,
)
from warlang.evolution.breeding.growth import grow, grow_team
from warlang.evolution.breeding.offspring import Output, drafts_at, store_child
from warlang.evolution.breeding.subtrees import regrow
from warlang.evolution.rounds import UNKNOWN
from warlang.evolution.trimming.pruning import prune
from warlang.runtime.chance import below, subkey, uniform
from warlang.runtime.native.jit import inner
from warlang.runtime.native.jobs import shared
from warlang.runtime.program.controller import Kind

DEPTH = 8  # enough for the whole shape
FOR_EVERYONE = 0.3  # the chance that a new rule goes to every member, or that a founder's are alike
ANY_LEAF = -1  # in place of a kind: a condition, an action or an argument
ANY_MEMBER = -1


class Edit(IntEnum):
    NEW_RULE = 0
    NEW_GUARD = 1
    NEW_ACTION = 2  # where a rule may have several
    NEW_PHASE = 3  # a copy of another, with a goal of its own
    CHANGE = 4  # a leaf or an argument
    DROP_RULE = 5
    DROP_PART = 6  # a guard, an action or a phase
    MOVE_RULE = 7
    BORROW_RULE = 8  # from any member of a mate
    BORROW_MEMBER = 9  # a whole controller, from a mate


MIX = {
    Edit.NEW_RULE: 26,
    Edit.NEW_GUARD: 10,
    Edit.NEW_ACTION: 5,
    Edit.NEW_PHASE: 4,
    Edit.CHANGE: 26,
    Edit.DROP_RULE: 8,
    Edit.DROP_PART: 5,
    Edit.MOVE_RULE: 5,
    Edit.BORROW_RULE: 12,
    Edit.BORROW_MEMBER: 5,
}
EDITS = np.repeat(list(MIX), list(MIX.values()))


@inner
def find(draft: np.void, kind: int, member: int) -> int:
    """A node of this kind in the controller whose root is `member`, or NOWHERE."""
    survey(draft)
    chosen, rivals = NOWHERE, 0
    for at in range(1, draft["length"]):
        production = node_at(draft, at)["production"]
        fits = production > PRIORITY if kind == ANY_LEAF else production == kind
        if fits and member in (ANY_MEMBER, site_at(draft, at)["member"]):
            rivals += 1
            chosen = at if below(draft, rivals) == 0 else chosen
    return chosen


@inner
def member_root(draft: np.void, number: int) -> int:
    survey(draft)
    root = 1
    for _ in range(number):
        root = site_at(draft, root)["end"]
    return root


@inner
def put(draft: np.void, owner: int, share: float) -> bool:
    """Make the graft a child of `owner`, after this share of the others, if there is room."""
    node, length = node_at(draft, owner), draft["graft_length"]
    if (
        not length
        or vacancies(draft, owner) < 1
        or length > spare_size(draft, site_at(draft, owner))
    ):
        draft["graft_length"] = 0
        return False
    # Most lists of rules end in one that always applies, so few new ones go last.
    place = owner + 1
    for _ in range(int(share * (node["children"] + 0.3))):
        place = site_at(draft, place)["end"]
    node["children"] += 1
    splice(draft, place, place, owner)
    return True


@inner
def add(draft: np.void, kind: int) -> bool:
    """Grow a child in a list of this kind. The graft's nodes stay as they were."""
    owner = find(draft, kind, ANY_MEMBER)
    if owner == NOWHERE or vacancies(draft, owner) < 1:
        return False
    symbol = slot_of(draft, shape_of(draft, node_at(draft, owner)), 0)
    length = grow(draft, symbol, 1, DEPTH, spare_size(draft, site_at(draft, owner)))
    share = uniform(draft)
    if kind != Kind.SELECTOR.value or uniform(draft) >= FOR_EVERYONE:
        return put(draft, owner, share)
    for member in range(draft["members"]):
        owner = find(draft, kind, member_root(draft, member))
        draft["graft_length"] = length
        put(draft, owner, share)
    return length > 0


@inner
def new_phase(draft: np.void) -> bool:
    at = find(draft, Kind.UNTIL.value, ANY_MEMBER)
    if at == NOWHERE:
        return False
    owner = site_at(draft, at)["parent"]
    borrow(draft, draft, at)
    if not put(draft, owner, 0.0):
        return False
    survey(draft)
    regrow(draft, owner + 2, 1, DEPTH)
    survey(draft)
    return change(draft, find(draft, ANY_LEAF, site_at(draft, owner)["member"]))


@inner
def move_rule(draft: np.void) -> bool:
    at = find(draft, Kind.RULE.value, ANY_MEMBER)
    member = site_at(draft, at)["member"]
    borrow(draft, draft, at)
    length, draft["graft_length"] = draft["graft_length"], 0
    if not drop(draft, at):
        return False
    owner = find(draft, Kind.SELECTOR.value, member)
    draft["graft_length"] = length
    put(draft, owner, uniform(draft))
    return True


@inner
def borrow_member(draft: np.void, mate: np.void) -> bool:
    member = below(draft, draft["members"])
    source = member if below(draft, 3) else below(draft, draft["members"])
    return transplant(draft, member_root(draft, member) + 1, mate, member_root(mate, source) + 1)


@inner
def apply(draft: np.void, edit: int, mate: np.void) -> bool:
    if edit <= Edit.NEW_ACTION.value:
        return add(draft, (Kind.SELECTOR.value, Kind.AND.value, Kind.THEN.value)[edit])
    if edit == Edit.NEW_PHASE.value:
        return new_phase(draft)
    if edit == Edit.CHANGE.value:
        return change(draft, find(draft, ANY_LEAF, ANY_MEMBER))
    if edit == Edit.DROP_RULE.value:
        return drop(draft, find(draft, Kind.RULE.value, ANY_MEMBER))
    if edit == Edit.DROP_PART.value:
        lists = Kind.AND.value, Kind.AND.value, Kind.THEN.value, Kind.SEQUENCE.value
        owner = find(draft, lists[below(draft, 4)], ANY_MEMBER)
        has_parts = owner != NOWHERE and node_at(draft, owner)["children"] > 0
        return has_parts and drop(draft, pick_child(draft, owner))
    if edit == Edit.MOVE_RULE.value:
        return move_rule(draft)
    if edit == Edit.BORROW_MEMBER.value:
        return borrow_member(draft, mate)
    owner = find(draft, Kind.SELECTOR.value, ANY_MEMBER)
    borrow(draft, mate, find(mate, Kind.RULE.value, ANY_MEMBER))
    return put(draft, owner, uniform(draft))


@inner
def draw_parent(draft: np.void, count: int) -> int:
    """Parents come best first, and the earlier are drawn more often."""
    drawn = uniform(draft)
    return int(drawn * drawn * count)


@inner
def make_founder(draft: np.void) -> None:
    """Make the draft a new team, with one phase."""
    grow_team(draft, 1, DEPTH)
    if uniform(draft) < 2 * FOR_EVERYONE:
        for member in range(1, draft["members"]):
            transplant(draft, member_root(draft, member) + 1, draft, 2)


@shared
def breed(
    workspace: int,
    number: int,
    _previous: int,
    output: Output,
    seed: int,
    old_nodes: np.ndarray,
    old_starts: np.ndarray,
) -> bool:
    """Make a child, or a new team if there are no parents."""
    (child, mate), parents = drafts_at(workspace), len(old_starts) - 1
    child["stream"] = subkey(seed, number)
    mate["stream"] = subkey(child["stream"], 1)
    if parents:
        parent, other = draw_parent(child, parents), below(child, parents)
        load(child, old_nodes, old_starts[parent], old_starts[parent + 1])
        load(mate, old_nodes, old_starts[other], old_starts[other + 1])
        prune(child)
        for _ in range(MOST_ATTEMPTS):
            is_made = apply(child, EDITS[below(child, len(EDITS))], mate)
            if is_made and uniform(child) >= ANOTHER_EDIT:
                break
    else:
        make_founder(child)
    store_child(child, output, number, np.uint64(UNKNOWN))
    return True
