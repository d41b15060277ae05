"""Lines of sight."""

import numpy as np

from warlang.runtime.native.jit import inner, kernel
from warlang.runtime.native.memory import numbers_in
from warlang.runtime.worlds.grid.state.board import cell_at
from warlang.runtime.worlds.grid.state.layout import BLOCKS_WATCHING


@inner
def is_clear(state: np.void, x: int, y: int, far_x: int, far_y: int, blocking: int) -> bool:
    """Whether the line between two cells' centres crosses no other with these flags of `cover`.

    Where it passes exactly through a corner, it is blocked only by the cells on both sides.
    """
    cover, cell, end = (
        numbers_in(state, "cover"),
        cell_at(state, x, y),
        cell_at(state, far_x, far_y),
    )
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


@kernel
def mark_seen(states: np.ndarray, x: int, y: int, sight: int, seen: np.ndarray) -> None:
    """For viewers: set, in bool[row, column], the cells that fog lets a unit on (x, y) see."""
    for row in range(max(y - sight, 0), min(y + sight + 1, seen.shape[0])):
        for column in range(max(x - sight, 0), min(x + sight + 1, seen.shape[1])):
            if (column - x) ** 2 + (row - y) ** 2 <= sight**2:
                seen[row, column] |= is_clear(states[0], x, y, column, row, BLOCKS_WATCHING)
