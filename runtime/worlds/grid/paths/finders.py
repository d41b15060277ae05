"""Chooses how a scenario's paths are searched for, and the room that wavefronts then need."""

from math import gcd

import numpy as np

from warlang.runtime.worlds.grid.paths.first_step import find_shortest, is_cut_off
from warlang.runtime.worlds.grid.paths.quickest import find_quickest
from warlang.runtime.worlds.grid.paths.wavefront_buffers import KEPT_DETOURS
from warlang.runtime.worlds.grid.paths.wavefront_finder import (
    LOOK_INTERVAL,
    MOST_STEPS_BACK,
    finder,
)
from warlang.runtime.worlds.grid.paths.wavefront_frame import FLANKS, PHASES
from warlang.runtime.worlds.grid.state.layout import MOST_GROUNDS
from warlang.runtime.worlds.setup import NORMAL_SLOWNESS, Terrain

HALF_STEP = NORMAL_SLOWNESS // 2
MOST_DELAY = KEPT_DETOURS - PHASES  # half steps that slow ground may add
MANY_UNITS, SMALL_SIDE, NARROW = 12, 32, 16


def wavefronts_pay(terrain: Terrain, units: int) -> bool:
    """A few units on a small map are in each other's way less than its walls are.

    On a narrow one, a wavefront has so few lines to cross that it pays all the same.
    """
    short, long = sorted((terrain.width, terrain.height))
    return units >= MANY_UNITS or long > SMALL_SIDE or short <= NARROW or not any(terrain.walls)


def wavefront_delays(terrain: Terrain, units: int) -> list[int]:
    """The half steps that each kind of ground adds, least first. Empty for no wavefronts."""
    slowness = sorted({NORMAL_SLOWNESS, *(each.slowness for each in terrain.grounds)})
    delays = [(each - NORMAL_SLOWNESS) // HALF_STEP for each in slowness]
    is_exact = not any(each % HALF_STEP for each in slowness)
    can_cross = is_exact and len(delays) <= MOST_GROUNDS and delays[-1] <= MOST_DELAY
    return delays if can_cross and wavefronts_pay(terrain, units) else []


def window_words(longest_side: int) -> list[int]:
    """The sizes of window that are tried in turn. The last holds a whole line."""
    return [1 << n for n in range((longest_side - 1 >> 6).bit_length() + 1)]


def wavefront_sizes(terrain: Terrain, units: int, delays: list[int]) -> dict[str, int]:
    """The thresholds are those at which the searches cost about the same on trial maps."""
    span = terrain.width + terrain.height
    # A guided search is slower on a large map, in a crowd, and above all cell by cell.
    winding = min(span // 8 + units // 5, 24) * (3 if len(delays) > 1 else 1)
    pairs = min(terrain.width, terrain.height) + MOST_STEPS_BACK + 2 * LOOK_INTERVAL
    words = pairs * FLANKS * window_words(max(terrain.width, terrain.height))[-1] if delays else 0
    return {
        "ground_count": len(delays),
        "delay_halvings": gcd(4, *delays).bit_length() - 1,
        "winding_steps": max(winding, 1),
        "doubtful_steps": min(span // 5 + 1, 26),
        "front_pitch": words * PHASES,
        "offer_pitch": words,
    }


def wavefront_lengths(sizes: dict[str, int]) -> dict[str, int]:
    grounds, words = sizes["ground_count"], sizes["offer_pitch"]
    return {
        "grounds": sizes["both_ways_count"] * grounds * (grounds > 1),
        "fronts": 2 * sizes["front_pitch"],
        "offers": (KEPT_DETOURS + 1) * words * (grounds > 1),
        "masks": grounds * words,
    }


def wire_finders(state: np.void) -> None:
    guided = find_quickest if state["has_slow_ground"] else find_shortest
    state["find_path"] = state["find_guided"] = guided.address
    if grounds := int(state["ground_count"]):
        sizes = window_words(int(max(state["width"], state["height"])))
        state["find_path"], *wider = (finder(words, grounds).address for words in sizes)
        state["find_wider"][: len(wider)] = wider
    if grounds or state["has_slow_ground"]:
        state["is_cut_off"] = is_cut_off.address
