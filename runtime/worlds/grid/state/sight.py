"""Lines of sight, and all the cells that a unit sees."""

import numpy as np

from warlang.runtime.native.jit import inlined, inner, kernel
from warlang.runtime.native.memory import numbers_in, record_in
from warlang.runtime.worlds.grid.state.board import cell_at, half_width, position_of
from warlang.runtime.worlds.grid.state.layout import BLOCKS_WATCHING

TINY = 1e-9  # far less than two slopes can differ by, and far more than their rounding


@inner
def is_clear(state: np.void, x: int, y: int, far_x: int, far_y: int, blocking: int) -> bool:
    """Whether the line between two cells' centres crosses no other with these flags of `cover`.

    Where it passes exactly through a corner, it is blocked only by the cells on both sides.
    """
    cover = numbers_in(state, "cover")
    cell, end = cell_at(state, x, y), cell_at(state, far_x, far_y)
    across, down = abs(far_x - x), abs(far_y - y)
    sideways, vertical = 1 if far_x > x else -1, state["stride"] * (1 if far_y > y else -1)
    # Its sign tells whether the line leaves this cell by a side, or by the top or bottom.
    lead = across - down
    while cell != end:
        if lead > 0:
            cell, lead = cell + sideways, lead - 2 * down
        elif lead < 0:
            cell, lead = cell + vertical, lead + 2 * across
        elif cover[cell + sideways] & blocking and cover[cell + vertical] & blocking:
            return False
        else:
            cell, lead = cell + sideways + vertical, 2 * (across - down)
        if cell != end and cover[cell] & blocking:
            return False
    return True


@inner
def list_seen(state: np.void, x: int, y: int, sight: int) -> int:
    """Fill `seen_runs` with the cells that fog lets a unit on (x, y) see. Return how many runs."""
    count, sees_cover = 0, False
    for row in range(max(y - sight, 0), min(y + sight + 1, state["height"])):
        half, start = half_width(sight, row - y), cell_at(state, 0, row)
        left, right = max(x - half, 0), min(x + half, state["width"] - 1)
        count = add_run(state, count, start, 1, left, right)
        sees_cover |= state["has_cover"] != 0 and next_cover(state, start, 1, left) <= right
    if sees_cover:
        count = 0
        for across, down in ((1, 1), (-1, 1), (1, -1), (-1, -1)):
            count = cast_shadows(state, x, y, sight, across, down, count)
    return count


@inlined
def add_run(state: np.void, count: int, start: int, across: int, near: int, far: int) -> int:
    """The cells that are from `near` to `far` steps across from `start`, if there are any."""
    run = record_in(state, "seen_runs", count)
    run["first"], run["last"] = (
        (start + near, start + far) if across > 0 else (start - far, start - near)
    )
    return count + (near <= far)


@inlined
def add_beam(state: np.void, count: int, row: int, low: float, high: float) -> int:
    beam = record_in(state, "beams", count)
    beam["row"], beam["low"], beam["high"] = row, low, high
    return count + (low <= high)


@inlined
def next_cover(state: np.void, start: int, across: int, column: int) -> int:
    """The first column from this one on, counted across from `start`, that blocks watching."""
    first = 0 if across > 0 else state["cell_count"]
    return column + numbers_in(state, "cells_to_cover")[first + start + across * column]


@inner
def cast_shadows(
    state: np.void, x: int, y: int, sight: int, across: int, down: int, count: int
) -> int:
    """Add the runs of one quadrant, which are the cells for which `is_clear` holds.

    A beam is a range of slopes, in columns for each row, that no cover has blocked so far. Each
    row's cover cuts it into the beams for the next row.
    """
    columns = state["width"] - 1 - x if across > 0 else x
    rows = min(sight, state["height"] - 1 - y if down > 0 else y)
    own_column = int(across < 0)  # Only one quadrant has it, and likewise the unit's own row.
    cover = min(next_cover(state, cell_at(state, x, y), across, 1), columns + 1)
    if down > 0:
        far = min(cover, sight, columns)
        count = add_run(state, count, cell_at(state, x, y), across, own_column, far)
    beams = add_beam(state, 0, 1, 0.0, 2.0 * cover - 1)
    while beams:
        beams -= 1
        beam = record_in(state, "beams", beams)
        row, low, high = beam["row"], beam["low"], beam["high"]
        if row > rows:
            continue
        start, cover = cell_at(state, x, y + down * row), int(low * (row - 0.5)) - 1
        last = min(int(high * (row + 0.5)) + 1, half_width(sight, row), columns)
        while cover <= last and low <= high:
            cover = min(next_cover(state, start, across, min(cover, last) + 1), last + 1)
            near = max(int(np.ceil(low * row - TINY)), own_column)
            far = min(int(high * row + TINY), cover, last)
            # A beam of no width grazes two corners, which block it only if they are one point.
            if low < high or (
                near == far
                and is_clear(state, x, y, x + across * far, y + down * row, BLOCKS_WATCHING)
            ):
                count = add_run(state, count, start, across, near, far)
            if cover > last:
                beams = add_beam(state, beams, row + 1, low, high)
                break
            beams = add_beam(state, beams, row + 1, low, min(high, (cover - 0.5) / (row + 0.5)))
            low = max(low, (cover + 0.5) / (row - 0.5))
    return count


@kernel
def mark_seen(states: np.ndarray, x: int, y: int, sight: int, seen: np.ndarray) -> None:
    """For viewers: set, in bool[row, column], the cells that fog lets a unit on (x, y) see."""
    for index in range(list_seen(states[0], x, y, sight)):
        run = record_in(states[0], "seen_runs", index)
        for cell in range(run["first"], run["last"] + 1):
            column, row = position_of(states[0], cell)
            seen[row, column] = True
