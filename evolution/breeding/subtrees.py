"""The classic operators of genetic programming: subtree mutation and subtree crossover."""

import numpy as np

from warlang.evolution.breeding.draft import (
    NOWHERE,
    borrow,
    can_hold,
    site_at,
    spare_size,
    splice,
    survey,
)
from warlang.evolution.breeding.growth import grow
from warlang.runtime.chance import below
from warlang.runtime.native.jit import inner
from warlang.runtime.native.memory import numbers_at


@inner
def regrow(draft: np.void, at: int, floor: int, depth: int) -> bool:
    """Replace the subtree at `at` with a grown one."""
    if at == NOWHERE:
        return False
    site = site_at(draft, at)
    size = site["size"] + spare_size(draft, site) // site["copies"]
    if not grow(draft, site["symbol"], floor, max(1, min(depth, site["room"])), size):
        return False
    splice(draft, at, site["end"], at)
    return True


@inner
def can_trade(draft: np.void, at: int, mate: np.void, source: int, traits: int) -> bool:
    site, other = site_at(draft, at), site_at(mate, source)
    return (
        other["traits"] & traits == traits
        and can_hold(draft, site, site["size"], mate, source)
        and can_hold(mate, other, other["size"], draft, at)
    )


@inner
def cross(draft: np.void, at: int, mate: np.void, traits: int) -> bool:
    """Swap the subtree at `at` for one with these traits from the same member of the mate."""
    if at == NOWHERE:
        return False
    survey(mate)
    own_root, root = 1, 1
    while own_root != site_at(draft, at)["member"]:
        own_root, root = site_at(draft, own_root)["end"], site_at(mate, root)["end"]
    # A lazy shuffle finds a uniform choice among those that fit, mostly at the first try.
    order = numbers_at(draft["holes"], np.int64)
    left = site_at(mate, root)["end"] - root
    for index in range(left):
        order[index] = root + index
    while left:
        drawn = below(draft, left)
        source = order[drawn]
        if can_trade(draft, at, mate, source, traits):
            borrow(draft, mate, source)
            borrow(mate, draft, at)
            splice(draft, at, site_at(draft, at)["end"], at)
            splice(mate, source, site_at(mate, source)["end"], source)
            return True
        left -= 1
        order[drawn] = order[left]
    return False
