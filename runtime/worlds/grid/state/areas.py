"""Finds the areas of the map: open cells that are connected to each other."""

import numpy as np

from warlang.runtime.native.bits import bit
from warlang.runtime.native.jit import cold, inlined
from warlang.runtime.native.memory import numbers_in, record_in
from warlang.runtime.worlds.grid.state.board import cell_at, column_at, release, word_at
from warlang.runtime.worlds.grid.state.layout import WALL
from warlang.runtime.worlds.setup import NORMAL_SLOWNESS


@cold
def survey(state: np.void) -> None:
    cells, areas = numbers_in(state, "cells"), numbers_in(state, "areas")
    count = 0
    for y in range(state["height"]):
        for x in range(state["width"]):
            cell = cell_at(state, x, y)
            if cells[cell] == WALL:
                continue
            release(state, cell, word_at(state, x, y), x, y)
            if state["has_slow_ground"]:
                mark_ground(state, x, y)
            if not areas[cell]:
                count += 1
                fill_area(state, cell, count)
                box = record_in(state, "area_boxes", count)
                box["left"], box["right"], box["top"] = x, x, y
            box = record_in(state, "area_boxes", areas[cell])
            box["left"], box["right"], box["bottom"] = min(box["left"], x), max(box["right"], x), y
    state["is_surveyed"] = True


@inlined
def mark_ground(state: np.void, x: int, y: int) -> None:
    grounds, slowness = numbers_in(state, "grounds"), numbers_in(state, "slowness")
    for ground in range(state["ground_count"]):
        delay, first = numbers_in(state, "delays")[ground], ground * state["both_ways_count"]
        if 2 * slowness[cell_at(state, x, y)] == NORMAL_SLOWNESS * (2 + delay):
            grounds[first + word_at(state, x, y)] |= bit(x)
            grounds[first + column_at(state, x, y)] |= bit(y)


@cold
def fill_area(state: np.void, first: int, area: int) -> None:
    cells, areas = numbers_in(state, "cells"), numbers_in(state, "areas")
    pending, count, stride = numbers_in(state, "queue"), 1, state["stride"]
    pending[0], areas[first] = first, area
    while count:
        count -= 1
        cell = pending[count]
        for beside in (cell - stride, cell + 1, cell + stride, cell - 1):
            if cells[beside] != WALL and not areas[beside]:
                pending[count], areas[beside] = beside, area
                count += 1
