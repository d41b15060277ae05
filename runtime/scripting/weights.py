"""How dynamic scripting moves weight between rules after an encounter (Spronck et al., 2006)."""

import numpy as np

from warlang.runtime.native.jit import inlined, inner

# The constants of `Scripting` that bear on weights.
CONSTANTS = ("lowest_weight", "highest_weight", "gain", "loss", "even")
CONSTANT_FIELDS = [(name, np.float64) for name in CONSTANTS]

# One rule during an episode.
TALLY = np.dtype(
    [
        ("weight", np.float64),
        ("drawn", np.int64),  # encounters with it in the script
        ("fired", np.int64),  # encounters in which it gave an order
        ("earned", np.float64),  # the rewards of the encounters with it in the script
        ("has_just_fired", np.bool_),
    ],
    align=True,
)


@inlined
def adjustment(constants: np.void, reward: float) -> float:
    """What each rule that fired gains, for a reward from 0 to 1."""
    even = constants["even"]
    if reward > even:
        return constants["gain"] * (reward - even) / (1 - even)
    return -constants["loss"] * (even - reward) / even if reward < even else 0.0


@inlined
def clipped(constants: np.void, weight: float) -> float:
    return min(max(weight, constants["lowest_weight"]), constants["highest_weight"])


@inner
def restore_total(constants: np.void, tallies: np.ndarray, total: float) -> None:
    """Clip the weights, and share what that cut off or added among those with room for it."""
    # Each round but the last pins one more rule to a bound.
    for _ in range(len(tallies) + 1):
        missing, is_clipped = total, False
        for tally in tallies:
            weight = clipped(constants, tally["weight"])
            is_clipped |= weight != tally["weight"]
            tally["weight"] = weight
            missing -= weight
        bound = constants["highest_weight"] if missing > 0 else constants["lowest_weight"]
        with_room = 0
        for tally in tallies:
            with_room += tally["weight"] != bound
        if not is_clipped or not with_room:
            return
        for tally in tallies:
            if tally["weight"] != bound:
                tally["weight"] += missing / with_room


@inner
def reinforce(constants: np.void, tallies: np.ndarray, reward: float) -> None:
    """Reward or punish the rules that have just fired. The others make up the difference."""
    fired, total = 0, 0.0
    for tally in tallies:
        fired += tally["has_just_fired"]
        total += tally["weight"]
    if fired == 0 or fired == len(tallies):
        return
    change = adjustment(constants, reward)
    compensation = -change * fired / (len(tallies) - fired)
    for tally in tallies:
        tally["weight"] += change if tally["has_just_fired"] else compensation
    restore_total(constants, tallies, total)
