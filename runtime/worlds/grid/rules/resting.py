"""A unit that waits is not asked again until its answer can differ. It repeats its wait instead.

A decision collects the kinds of `Change` that it `heeds`, and a time at which it `expires` in any
case: when a test of the clock may turn, or when the closest unit may have come near enough to
matter. The game notes when each kind of change last happened.
"""

import numpy as np

from warlang.runtime.native.jit import inlined
from warlang.runtime.native.memory import numbers_in
from warlang.runtime.worlds.grid.state.layout import NEVER, OWNERS, WAITING
from warlang.runtime.worlds.grid.state.nearest import plot
from warlang.runtime.worlds.setup import CIVILIAN
from warlang.runtime.worlds.vocabulary import Change

EFFECT, STEP, TICK = Change.EFFECT.value, Change.STEP.value, Change.TICK.value
ENEMY_STEP = Change.ENEMY_STEP.value


@inlined
def forget_changes(state: np.void) -> None:
    state["may_rest"] = state["woken_at"] = state["affected_at"] = state["longest_range"] = 0
    for side in range(OWNERS):
        numbers_in(state, "stepped_at")[side], numbers_in(state, "quickest_steps")[side] = 0, NEVER


@inlined
def has_stepped(state: np.void, who: int, unit: np.void) -> None:
    """Tell all that must know, once the unit stands on its new cell."""
    plot(state, who, unit["side"], unit["x"], unit["y"])
    numbers_in(state, "stepped_at")[unit["side"]] = state["time"]
    if state["judges_moves"]:
        state["alarm"] = 0


@inlined
def begin_decision(state: np.void) -> None:
    state["heeds"], state["expires"] = 0, NEVER


@inlined
def end_decision(state: np.void, unit: np.void, cursor: int) -> None:
    """`cursor` is where it began. From another place, the next one may go another way."""
    unit["rests_until"] = 0
    if unit["order"] == WAITING:
        is_settled = (unit["cursor"] == cursor) & (state["heeds"] & TICK == 0)
        # Under fog, any step may change which units there seem to be. A civilian has two enemies.
        heeds_steps = (state["has_fog"] != 0) | (unit["side"] == CIVILIAN)
        unit["heeds"] = state["heeds"] | STEP * heeds_steps
        unit["rests_until"] = state["expires"] * (state["may_rest"] & is_settled)


@inlined
def is_resting(state: np.void, unit: np.void) -> bool:
    if state["time"] >= unit["rests_until"]:
        return False
    latest, heeds, stepped_at = state["woken_at"], unit["heeds"], numbers_in(state, "stepped_at")
    if heeds:
        latest = max(latest, state["affected_at"] if heeds & EFFECT else 0)
        latest = max(latest, stepped_at[unit["side"] ^ 1] if heeds & ENEMY_STEP else 0)
        for side in range(OWNERS):
            latest = max(latest, stepped_at[side] if heeds & STEP else 0)
    return latest <= unit["issued"]
