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
FOR_EVERY_COPY = 0.5  # the chance that an edit to a rule is made to its copies too
# Some rules are of use only together, as building a barracks and training in it are. So this share
# of founders gets up to so many more.
LONG_FOUNDERS, MOST_ADDED = 0.5, 12
ANY_LEAF = -1  # in place of a kind: a condition, an action or an argument
ANY_MEMBER = -1


class Edit(IntEnum):
    NEW_GUARD = 0
    NEW_ACTION = 1  # where a rule may have several
    CHANGE = 2  # a leaf or an argument
    DROP_RULE = 3
    DROP_PART = 4  # a guard, an action or a phase
    NEW_RULE = 5
    NEW_PHASE = 6  # a copy of another, with a goal of its own
    MOVE_RULE = 7
    BORROW_RULE = 8  # from any member of a mate
    BORROW_MEMBER = 9  # a whole controller, from a mate
    NEW_CASE = 10  # a copy of a rule goes before it, with one more guard and a changed action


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
    Edit.NEW_CASE: 10,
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
def put_rule(draft: np.void) -> bool:
    """Give the graft, which is a rule, to one member or to all."""
    length, share = draft["graft_length"], uniform(draft)
    if uniform(draft) >= FOR_EVERYONE:
        return put(draft, find(draft, Kind.SELECTOR.value, ANY_MEMBER), share)
    for member in range(draft["members"]):
        owner = find(draft, Kind.SELECTOR.value, member_root(draft, member))
        draft["graft_length"] = length
        put(draft, owner, share)
    return length > 0


@inner
def grow_child(draft: np.void, owner: int) -> None:
    """Make the graft a new child for that list."""
    symbol = slot_of(draft, shape_of(draft, node_at(draft, owner)), 0)
    grow(draft, symbol, 1, DEPTH, spare_size(draft, site_at(draft, owner)))


@inner
def signature(draft: np.void, at: int) -> np.uint64:
    """Equal subtrees have equal ones."""
    bits = np.uint64(0)
    for index in range(at, site_at(draft, at)["end"]):
        node = node_at(draft, index)
        bits = subkey(subkey(bits, node["production"]), np.float64(node["value"]).view(np.int64))
    return bits


@inner
def edit_at(draft: np.void, edit: int, at: int) -> bool:
    if edit == Edit.CHANGE.value:
        return change(draft, at)
    if edit == Edit.DROP_RULE.value:
        return drop(draft, at)
    if edit == Edit.DROP_PART.value:
        return node_at(draft, at)["children"] > 0 and drop(draft, pick_child(draft, at))
    if vacancies(draft, at) < 1:
        return False
    grow_child(draft, at)
    return put(draft, at, uniform(draft))


@inner
def edit_one(draft: np.void, edit: int, kind: int) -> bool:
    """Edit a node of this kind, and sometimes its like in every copy of its rule.

    A team that waits or turns together often gains only if all its members change together.
    """
    rule = at = find(draft, kind, ANY_MEMBER)
    if at == NOWHERE:
        return False
    while rule and node_at(draft, rule)["production"] != Kind.RULE.value:
        rule = site_at(draft, rule)["parent"]
    if not rule or uniform(draft) >= FOR_EVERY_COPY:
        return edit_at(draft, edit, at)
    wanted, stream, is_made = signature(draft, rule), draft["stream"], False
    for copy in range(draft["length"] - 1, 0, -1):  # An edit moves only the nodes after it.
        survey(draft)
        is_rule = node_at(draft, copy)["production"] == Kind.RULE.value
        if is_rule and signature(draft, copy) == wanted:
            draft["stream"] = stream
            is_made |= edit_at(draft, edit, copy + at - rule)
    return is_made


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
def new_case(draft: np.void) -> bool:
    at = find(draft, Kind.RULE.value, ANY_MEMBER)
    owner = site_at(draft, at)["parent"]
    if vacancies(draft, owner) < 1 or site_at(draft, at)["size"] > spare_size(
        draft, site_at(draft, owner)
    ):
        return False
    borrow(draft, draft, at)
    node_at(draft, owner)["children"] += 1
    splice(draft, at, at, owner)
    survey(draft)
    guards = at + 2  # after the rule's priority
    action = site_at(draft, guards)["end"] + 1
    change(draft, action + below(draft, site_at(draft, action)["end"] - action))
    survey(draft)
    return edit_at(draft, Edit.NEW_GUARD.value, guards)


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
    if edit == Edit.NEW_RULE.value:
        grow_child(draft, find(draft, Kind.SELECTOR.value, ANY_MEMBER))
        return put_rule(draft)
    if edit == Edit.BORROW_RULE.value:
        borrow(draft, mate, find(mate, Kind.RULE.value, ANY_MEMBER))
        return put_rule(draft)
    if edit == Edit.NEW_PHASE.value:
        return new_phase(draft)
    if edit == Edit.NEW_CASE.value:
        return new_case(draft)
    if edit == Edit.MOVE_RULE.value:
        return move_rule(draft)
    if edit == Edit.BORROW_MEMBER.value:
        return borrow_member(draft, mate)
    if edit == Edit.DROP_PART.value:
        lists = Kind.AND.value, Kind.AND.value, Kind.THEN.value, Kind.SEQUENCE.value
        return edit_one(draft, edit, lists[below(draft, 4)])
    return edit_one(draft, edit, (Kind.AND.value, Kind.THEN.value, ANY_LEAF, Kind.RULE.value)[edit])


@inner
def draw_parent(draft: np.void, count: int) -> int:
    """Parents come best first, and the earlier are drawn more often."""
    drawn = uniform(draft)
    return int(drawn * drawn * count)


@inner
def make_founder(draft: np.void) -> None:
    """Make the draft a new team, with one phase."""
    grow_team(draft, 1, DEPTH)
    for _ in range(below(draft, MOST_ADDED + 1) if uniform(draft) < LONG_FOUNDERS else 0):
        apply(draft, Edit.NEW_RULE.value, draft)
    survey(draft)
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
