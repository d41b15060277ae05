"""What the referee remembers of a game for `ever`, `first_time`, `mean` and `peak`.

It looks whenever the `win` lines are tested, which is whenever what it watches may have changed.
Sums grow only as a value changes, so they are the same however often it looks.
"""

import numpy as np

from warlang.runtime.native.jit import inlined
from warlang.runtime.native.memory import record_in


@inlined
def begin(state: np.void, count: int) -> None:
    state["mean_changed_at"] = 0
    for slot in range(count):
        watch = record_in(state, "watches", slot)
        watch["latest"] = watch["peak"] = np.nan
        watch["since"] = watch["total"] = watch["ticks"] = 0.0


@inlined
def observe(state: np.void, slot: int, value: float, is_averaged: bool) -> None:
    """An absent value is NaN. A condition is observed only once, when it first holds."""
    watch = record_in(state, "watches", slot)
    latest = watch["latest"]
    if value == latest or (np.isnan(value) and np.isnan(latest)):
        return
    if not np.isnan(latest):
        watch["total"] += latest * (state["time"] - watch["since"])
        watch["ticks"] += state["time"] - watch["since"]
    watch["latest"], watch["since"] = value, state["time"]
    if np.isnan(watch["peak"]) or value > watch["peak"]:
        watch["peak"] = value
    if is_averaged:
        state["mean_changed_at"] = state["time"]


@inlined
def ever(state: np.void, slot: int) -> bool:
    return not np.isnan(peak(state, slot))


@inlined
def first_time(state: np.void, slot: int) -> float:
    return record_in(state, "watches", slot)["since"] if ever(state, slot) else state["limit"]


@inlined
def peak(state: np.void, slot: int) -> float:
    return record_in(state, "watches", slot)["peak"]


@inlined
def mean(state: np.void, slot: int) -> float:
    watch = record_in(state, "watches", slot)
    total, ticks = watch["total"], watch["ticks"]
    if not np.isnan(watch["latest"]):
        total += watch["latest"] * (state["time"] + 1 - watch["since"])
        ticks += state["time"] + 1 - watch["since"]
    return total / ticks if ticks else np.nan
