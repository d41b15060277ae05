"""A genome under edit, with what an operator must know about each of its nodes.

A DRAFT record holds the addresses of its buffers and of the grammar's tables, and a random stream.
An edit builds new nodes in the draft's graft, and then splices them in.
"""

import numpy as np

from warlang.compiler.genetics.typed_grammar import Symbol
from warlang.evolution.breeding.tables import SHAPE, SYMBOL
from warlang.runtime.chance import STREAM_FIELD, below
from warlang.runtime.native.copying import start_of
from warlang.runtime.native.jit import inlined, inner
from warlang.runtime.native.memory import numbers_at, record_at
from warlang.runtime.program.controller import TRAITS, Kind, Trait
from warlang.runtime.program.copying import copy_nodes
from warlang.runtime.program.genome import NODE

NOWHERE = -1
NAMED_SYMBOLS = len(Symbol)
# A hand-written tree may be nested to the compiler's limit, where a leaf with arguments might not
# fit. Evolution leaves it alone below this level.
DEEPEST_EDIT = 80

DRAFT = np.dtype(
    [
        STREAM_FIELD,
        # Addresses
        ("shapes", np.int64),
        ("symbols", np.int64),
        ("slots", np.int64),
        ("choices", np.int64),
        ("values", np.int64),
        ("accepts", np.int64),
        ("barred", np.int64),  # or 0 if every member can do every action
        ("nodes", np.int64),  # NODE
        ("sites", np.int64),  # SITE for each node
        ("graft", np.int64),  # NODE
        ("holes", np.int64),  # growth's stack
        # Constants
        ("production_count", np.int64),
        ("type_count", np.int64),
        ("members", np.int64),
        ("max_size", np.int64),  # of each controller, in nodes with repeats expanded
        # Changed by edits
        ("length", np.int64),
        ("graft_length", np.int64),
        ("is_surveyed", np.int64),
        ("is_neutral", np.int64),  # no edit so far can change the parent's games
    ]
)

SITE = np.dtype(
    [
        ("end", np.int64),  # the node after its subtree
        ("parent", np.int64),
        ("member", np.int64),  # the root of its controller
        ("symbol", np.int64),
        ("height", np.int64),
        ("room", np.int64),  # the height that a subtree here may have
        ("size", np.int64),  # with repeats expanded
        ("copies", np.int64),  # that the repeats around it make of it
        ("traits", np.int64),
    ]
)

# Traits
LIVE = 1  # the parent's games may have reached it
MOVABLE = 2  # it may be replaced, and copied elsewhere
INNER = 4  # it has levels under it
ITEM = 8  # it is a movable child of a list
LIST = 16  # its list of children may change
GAP = 32  # something may go after it, as an ITEM, or first inside it, as a LIST


@inlined
def node_at(draft: np.void, index: int) -> np.void:
    return record_at(draft["nodes"], index, NODE)


@inlined
def site_at(draft: np.void, index: int) -> np.void:
    return record_at(draft["sites"], index, SITE)


@inlined
def shape_of(draft: np.void, node: np.void) -> np.void:
    return record_at(draft["shapes"], node["production"], SHAPE)


@inlined
def symbol_at(draft: np.void, symbol: int) -> np.void:
    return record_at(draft["symbols"], symbol, SYMBOL)


@inlined
def slot_of(draft: np.void, shape: np.void, child: int) -> int:
    index = shape["first_slot"] + (0 if shape["is_list"] else child)
    return numbers_at(draft["slots"], np.int64)[index]


@inner
def load(draft: np.void, nodes: np.ndarray, start: int, stop: int) -> None:
    copy_nodes(start_of(nodes), start, draft["nodes"], 0, stop - start)
    draft["length"], draft["graft_length"] = stop - start, 0
    draft["is_surveyed"], draft["is_neutral"] = False, True


@inlined
def survey_upwards(draft: np.void) -> None:
    for index in range(draft["length"] - 1, -1, -1):
        node, site = node_at(draft, index), site_at(draft, index)
        shape = shape_of(draft, node)
        end, height, size = index + 1, 0, 0
        for child in range(node["children"]):
            under = site_at(draft, end)
            under["parent"], under["symbol"] = index, slot_of(draft, shape, child)
            height, size, end = max(height, under["height"]), size + under["size"], under["end"]
        if shape["kind"] == Kind.REPEAT.value:
            size *= int(node["value"])
        site["end"], site["height"], site["size"] = end, 1 + height * shape["nests"], 1 + size
        # A branch is entered by way of its first leaf.
        if TRAITS[shape["kind"]] & Trait.COMPOSITE.value:
            site["traits"] = site_at(draft, index + 1)["traits"] & LIVE
        else:
            is_leaf = TRAITS[shape["kind"]] & Trait.LEAF.value
            site["traits"] = 0 if is_leaf and node["dormant"] else LIVE


@inlined
def survey_downwards(draft: np.void) -> None:
    for index in range(1, draft["length"]):
        node, site = node_at(draft, index), site_at(draft, index)
        shape = shape_of(draft, node)
        traits = site["traits"] | (LIST | GAP) * shape["is_list"]
        if site["parent"] == 0:
            site["member"], site["copies"], site["room"], site["traits"] = index, 1, 1, traits
            continue
        parent, above = node_at(draft, site["parent"]), site_at(draft, site["parent"])
        around, symbol = shape_of(draft, parent), site["symbol"]
        site["member"], site["copies"] = above["member"], above["copies"]
        if around["kind"] == Kind.REPEAT.value:
            site["copies"] *= int(parent["value"])
        deepest = symbol_at(draft, symbol)["deepest"]
        site["room"] = above["room"] - 1 if around["nests"] else deepest
        if symbol > Symbol.INVERTED.value:
            # Arguments go with their leaf, and rules with their base, which an edit can reorder.
            traits = traits & ~LIVE | above["traits"] & LIVE
        traits |= MOVABLE | (ITEM | GAP) * around["is_list"] | INNER * (site["height"] > 1)
        is_locked = above["parent"] != 0 and not above["traits"] & MOVABLE
        if (
            is_locked
            or shape["kind"] == Kind.FALLBACK.value
            or deepest - site["room"] > DEEPEST_EDIT
        ):
            traits &= LIVE
        site["traits"] = traits


@inner
def survey(draft: np.void) -> None:
    if not draft["is_surveyed"]:
        survey_upwards(draft)
        site_at(draft, 0)["traits"] = 0
        survey_downwards(draft)
        draft["is_surveyed"] = True


@inner
def pick(draft: np.void, traits: int) -> int:
    """A node with all of these traits, drawn uniformly, or NOWHERE."""
    survey(draft)
    count = 0
    for index in range(draft["length"]):
        count += site_at(draft, index)["traits"] & traits == traits
    left = below(draft, count)
    for index in range(draft["length"]):
        left -= site_at(draft, index)["traits"] & traits == traits
        if left < 0:
            return index
    return NOWHERE


@inlined
def spare_size(draft: np.void, site: np.void) -> int:
    """How many more nodes a site's controller may have. A large `start` may stay as it is."""
    return max(0, draft["max_size"] - site_at(draft, site["member"])["size"])


@inner
def can_hold(draft: np.void, site: np.void, freed: int, donor: np.void, source: int) -> bool:
    """Whether a place like `site` takes the donor's subtree at `source`, given `freed` nodes."""
    offer = site_at(donor, source)
    if not offer["traits"] & MOVABLE or offer["height"] > max(1, site["room"]):
        return False
    if (offer["size"] - freed) * site["copies"] > spare_size(draft, site):
        return False
    if site["symbol"] >= NAMED_SYMBOLS or site["symbol"] == Symbol.PRIORITY.value:
        return site["symbol"] == offer["symbol"]
    cell = site["symbol"] * draft["production_count"] + node_at(donor, source)["production"]
    return numbers_at(draft["accepts"], np.uint8)[cell] != 0


@inner
def borrow(draft: np.void, donor: np.void, source: int) -> None:
    """Add the donor's subtree at `source` to the graft."""
    count = site_at(donor, source)["end"] - source
    copy_nodes(donor["nodes"], source, draft["graft"], draft["graft_length"], count)
    draft["graft_length"] += count


@inner
def splice(draft: np.void, start: int, stop: int, witness: int) -> None:
    """Put the graft in place of these nodes. A game gets there only by way of `witness`."""
    is_live = site_at(draft, witness)["traits"] & LIVE
    added = draft["graft_length"]
    copy_nodes(draft["nodes"], stop, draft["nodes"], start + added, draft["length"] - stop)
    copy_nodes(draft["graft"], 0, draft["nodes"], start, added)
    for index in range(start, start + added):
        node_at(draft, index)["dormant"] = not is_live
    draft["length"] += added - (stop - start)
    draft["graft_length"], draft["is_surveyed"] = 0, False
    draft["is_neutral"] &= not is_live


@inner
def drop(draft: np.void, at: int) -> bool:
    """Take an item out of its list, unless the list is as short as it may be."""
    site = site_at(draft, at)
    owner = node_at(draft, site["parent"])
    if not site["traits"] & ITEM or owner["children"] <= shape_of(draft, owner)["fewest"]:
        return False
    owner["children"] -= 1
    splice(draft, at, site["end"], at)
    return True
