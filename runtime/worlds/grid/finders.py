"""Chooses how a scenario's paths are searched for, and the room that waves then need."""

import numpy as np

from warlang.runtime.worlds.grid.layout import MOST_GROUNDS
from warlang.runtime.worlds.grid.paths import find_shortest, is_cut_off
from warlang.runtime.worlds.grid.quickest import find_quickest
from warlang.runtime.worlds.grid.wave_search import FINDERS, MOST_LANES
from warlang.runtime.worlds.grid.wave_table import (
    EMPTY_LANES,
    LONGEST_WAVE,
    MOST_DELAY,
    STEP_BACK,
    TABLE_ROWS,
    WINDOW_OVERLAP,
    WINDOW_STEP,
)
from warlang.runtime.worlds.setup import NORMAL_SLOWNESS, Terrain

MOST_WINDOWS = 5  # which is about enough for LONGEST_WAVE
PITCH = EMPTY_LANES + MOST_LANES + 8  # an odd number of cache lines, so that rows share few sets


def waves_pay(terrain: Terrain, units: int, is_slow: bool) -> bool:
    """With few units on a small map, fields and guides leave a search little to do."""
    side = max(terrain.width, terrain.height)
    return side > 64 or (units >= 12 if is_slow else units >= 64 and side > 32)


def delays_for_waves(terrain: Terrain, units: int) -> list[int]:
    """The steps that each kind of ground adds, least first, or none if waves are not to be used."""
    slowness = sorted({NORMAL_SLOWNESS, *(each.slowness for each in terrain.grounds)})
    delays = [each // NORMAL_SLOWNESS - 1 for each in slowness]
    is_whole = not any(each % NORMAL_SLOWNESS for each in slowness)
    can_cross = is_whole and len(delays) <= MOST_GROUNDS and delays[-1] <= MOST_DELAY
    return delays if can_cross and waves_pay(terrain, units, len(delays) > 1) else []


def wave_sizes(terrain: Terrain, delays: list[int]) -> dict[str, int]:
    count = terrain.width + terrain.height + terrain.height % 2 if delays else 0
    bits = -(-count // 2)
    windows = max(-(-(bits - WINDOW_OVERLAP) // WINDOW_STEP), 1) if delays else 0
    return {
        "diagonal_count": count,
        "diagonal_words": 2 * (count + 1) * (-(-bits // 64) + 1),
        "ground_count": len(delays),
        "has_odd_delay": any(each % 2 for each in delays),
        "most_windows": min(windows, MOST_WINDOWS),
        "wave_pitch": PITCH,
    }


def wave_lengths(sizes: dict[str, int]) -> dict[str, int]:
    grounds, windows = sizes["ground_count"], sizes["most_windows"]
    return {
        "diagonals": sizes["diagonal_words"] * (1 + grounds if grounds > 1 else 1),
        **dict.fromkeys(("waves", "hems"), windows * TABLE_ROWS * PITCH),
        "masks": windows * grounds * (STEP_BACK * PITCH + LONGEST_WAVE),
    }


def wire_finders(state: np.void) -> None:
    guided = find_quickest if state["has_slow_ground"] else find_shortest
    grounds = state["ground_count"]
    state["find_guided"] = guided.address
    state["find_path"] = (FINDERS[grounds - 1] if grounds else guided).address
    if grounds or state["has_slow_ground"]:
        state["is_cut_off"] = is_cut_off.address
