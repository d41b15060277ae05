"""Keeps each costly `value` that a primitive has worked out, until the next primitive begins.

A value is known by its `tag` and the unit that it is about. Two that share a slot evict each other.
"""

import numpy as np

from warlang.runtime.native.jit import inlined
from warlang.runtime.native.memory import record_in
from warlang.runtime.worlds.grid.state.layout import MEMO_SLOTS


@inlined
def slot(state: np.void, key: int) -> np.void:
    return record_in(state, "memos", key & MEMO_SLOTS - 1)


@inlined
def forget(state: np.void) -> bool:
    state["memo_round"] += 1
    return True


@inlined
def has(state: np.void, key: int) -> bool:
    return (slot(state, key)["key"] == key) & (slot(state, key)["round"] == state["memo_round"])


@inlined
def keep(state: np.void, key: int, value: float) -> None:
    memo = slot(state, key)
    memo["key"], memo["round"], memo["value"] = key, state["memo_round"], value
