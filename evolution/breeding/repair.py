"""Rids a new child of the actions that its units can never do, wherever an edit put them."""

import numpy as np

from warlang.evolution.breeding.draft import (
    MOVABLE,
    NOWHERE,
    drop,
    node_at,
    shape_of,
    site_at,
    survey,
)
from warlang.evolution.breeding.subtrees import regrow
from warlang.evolution.breeding.tables import NO_ARGUMENT
from warlang.runtime.native.jit import inlined, inner
from warlang.runtime.native.memory import numbers_at
from warlang.runtime.program.controller import Kind

MOST_ATTEMPTS = 10_000  # for a child, in case the actions that would do are too large to fit


@inner
def mend(draft: np.void) -> None:
    """An alternative that suits another member is dropped, and any other action is grown anew."""
    for _ in range(MOST_ATTEMPTS * (draft["barred"] != 0)):
        at = first_barred(draft)
        if at == NOWHERE:
            break
        suits_another = False
        for member in range(draft["members"]):
            suits_another |= not is_barred(draft, member, at)
        if not (suits_another and drop_alternative(draft, at)):
            regrow(draft, at, 1, 1)


@inner
def first_barred(draft: np.void) -> int:
    survey(draft)
    member = -1
    for at in range(1, draft["length"]):
        site = site_at(draft, at)
        member += site["parent"] == 0
        if site["traits"] & MOVABLE and is_barred(draft, member, at):
            return at
    return NOWHERE


@inner
def is_barred(draft: np.void, member: int, at: int) -> bool:
    node, value = node_at(draft, at), 0
    if shape_of(draft, node)["type_argument"] != NO_ARGUMENT:
        argument = at + 1
        for _ in range(shape_of(draft, node)["type_argument"]):
            argument = site_at(draft, argument)["end"]
        value = int(node_at(draft, argument)["value"])
    row = member * draft["production_count"] + node["production"]
    return numbers_at(draft["barred"], np.uint8)[row * draft["type_count"] + value] != 0


@inlined
def drop_alternative(draft: np.void, at: int) -> bool:
    """Drop the action from its selector, or its rule from the list, unless that is the last."""
    parent = site_at(draft, at)["parent"]
    if node_at(draft, parent)["production"] == Kind.THEN.value:
        at = site_at(draft, parent)["parent"]
    elif node_at(draft, parent)["production"] != Kind.SELECTOR.value:
        return False
    return drop(draft, at)
