"""Clears a tree of what made no difference to its games, so that edits land where they matter.

Ties drift through the archive, and without this they fill up with such nodes.
"""

import numpy as np

from warlang.evolution.breeding.draft import ITEM, LIVE, node_at, shape_of, site_at, survey
from warlang.runtime.native.jit import inlined, inner
from warlang.runtime.program.controller import Kind
from warlang.runtime.program.copying import copy_nodes


@inlined
def is_idle(draft: np.void, index: int, owner: np.void) -> bool:
    """It was never reached, or it is a condition that always let its sequence go on."""
    node = node_at(draft, index)
    always_passes = (
        node["unfailing"] != 0
        and shape_of(draft, node)["kind"] == Kind.CONDITION.value
        and owner["production"] == Kind.SEQUENCE.value
    )
    return always_passes or not site_at(draft, index)["traits"] & LIVE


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
            if owner["children"] > 1 and is_idle(draft, index, owner):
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
