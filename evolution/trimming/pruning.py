"""Clears a parent of what made no difference to its games, so that edits land where they matter.

Children that tie with their parents are kept, so without this they fill up with such nodes.
"""

import numpy as np

from warlang.evolution.breeding.draft import ITEM, LIVE, node_at, shape_of, site_at, survey
from warlang.runtime.native.jit import inlined, inner
from warlang.runtime.program.controller import Kind
from warlang.runtime.program.copying import copy_nodes


@inlined
def is_idle(draft: np.void, index: int, owner: np.void) -> bool:
    """It was never reached, or it is a guard that never failed, or a rule that never acted."""
    node = node_at(draft, index)
    if node["production"] == Kind.RULE.value and owner["production"] == Kind.SELECTOR.value:
        first_action = site_at(draft, index + 2)["end"] + 1  # in racing's guarded shape
        return node_at(draft, first_action)["dormant"] != 0
    # Only that shape's lists of guards may be empty. Other rules keep no notes on their tests.
    is_guard = owner["production"] == Kind.SEQUENCE.value or shape_of(draft, owner)["fewest"] == 0
    if is_guard and shape_of(draft, node)["kind"] == Kind.CONDITION.value and node["unfailing"]:
        return True
    return not site_at(draft, index)["traits"] & LIVE


@inlined
def is_needless_composite(node: np.void, owner: np.void) -> bool:
    """Its children would do the same straight under its parent."""
    is_composite = node["production"] in (Kind.SELECTOR.value, Kind.SEQUENCE.value)
    return is_composite and (node["children"] == 1 or node["production"] == owner["production"])


@inner
def prune(draft: np.void) -> None:
    survey(draft)
    index = kept = 0
    while index < draft["length"]:
        node, site = node_at(draft, index), site_at(draft, index)
        if site["traits"] & ITEM:
            # Once a node is passed, its `end` notes the new place of its children's parent.
            home = site_at(draft, site["parent"])["end"]
            owner = node_at(draft, home)
            has_spare = owner["children"] > shape_of(draft, owner)["fewest"]
            if has_spare and is_idle(draft, index, owner):
                owner["children"] -= 1
                index = site["end"]
                continue
            if is_needless_composite(node, owner):
                owner["children"] += node["children"] - 1
                site["end"], index = home, index + 1
                continue
        copy_nodes(draft["nodes"], index, draft["nodes"], kept, 1)
        site["end"], index, kept = kept, index + 1, kept + 1
    draft["length"], draft["is_surveyed"] = kept, False
