"""The shadows that fog casts are those of the lines of sight."""

import random

import numpy as np
from grid.grid_games import drawn, model_of

from warlang.runtime.native.jit import kernel
from warlang.runtime.worlds.grid.preparation import prepare
from warlang.runtime.worlds.grid.state.layout import BLOCKS_WATCHING
from warlang.runtime.worlds.grid.state.sight import is_clear, mark_seen


@kernel
def has_line(states, x, y, column, row):
    return is_clear(states[0], x, y, column, row, BLOCKS_WATCHING)


def test_a_unit_sees_the_cells_in_range_that_it_has_a_line_to():
    rng, hidden = random.Random(0), 0
    for share in (1, 3, 10, 25, 50) * 4:
        width, height = rng.randint(3, 30), rng.randint(2, 30)
        rows = [rng.choices(".f", [100 - share, share], k=width) for _ in range(height)]
        rows[0][2] = "f"
        model = model_of(f"""{drawn(rows)}terrain Forest on "f" {{ blocks sight }}
        side blue {{ place Post at (0, 0) }}
        side red {{ place Post at (1, 0) }}""")
        arena = prepare(model.setup)
        for _ in range(10):
            x, y, sight = rng.randrange(width), rng.randrange(height), rng.choice([1, 4, 11, 99])
            seen = np.zeros((height, width), bool)
            mark_seen(arena.state, x, y, sight, seen)
            for (row, column), is_seen in np.ndenumerate(seen):
                is_near = (column - x) ** 2 + (row - y) ** 2 <= sight**2
                assert is_seen == (is_near and has_line(arena.state, x, y, column, row))
                hidden += is_near and not is_seen
    assert hidden > 1000
