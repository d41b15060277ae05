"""The records that hold a grid game. Importing this never imports Numba."""

import numpy as np

from warlang.runtime.worlds.game import GAME_FIELDS
from warlang.runtime.worlds.grid.vocabulary import MAX_UNITS
from warlang.runtime.worlds.setup import MAX_WIN_LINES

MAX_SIDE = 512
# A border of walls saves every test for the edge, so (x, y) is cell (y + 1) * stride + x + 1.
MAX_CELLS = (MAX_SIDE + 2) ** 2
# A bitmap cuts the map into strips 64 cells wide, with a word for each row of each strip. Empty
# words lie above and below each strip, and an empty strip on either side.
MAX_WORDS = (MAX_SIDE + 2) * (MAX_SIDE // 64 + 2)
SLOTS = 64  # of the timing wheel, so that one word can tell which are in use
ID_BITS = 12
LANES = 16  # how many units `nearest` may look at in one pass of its loop
FAR_AWAY = 4 * MAX_SIDE  # the x and y at which a unit is plotted while it is not on the board
FIELD_PRICE = 4  # the work of building a field, for each cell of the map, in words swept
NEVER = 2**30  # later than any order ends

# What a cell holds, if not a unit's id. `CLAIMED - id` marks where that unit is stepping to.
EMPTY, WALL, CLAIMED = -1, -2, -3
NOBODY = -1
NO_REGION = -1

# Orders.
WAITING, STEPPING, STRIKING = 0, 1, 2

# Directions, best first.
UP, RIGHT, DOWN, LEFT, NO_PATH = 0, 1, 2, 3, 4
UNKNOWN = -1

BOX = np.dtype([(edge, np.int16) for edge in ("left", "top", "right", "bottom")])

UNIT = np.dtype(
    [
        ("x", np.int32),
        ("y", np.int32),
        ("cell", np.int32),
        ("word", np.int32),  # of a bitmap
        ("hp", np.int32),  # 0 while it is not on the board
        ("cursor", np.int32),  # its place in its controller
        ("order", np.int32),
        ("due", np.int32),  # when its order ends
        ("issued", np.int32),  # when its order began
        ("aim_x", np.int32),  # where it steps to or strikes
        ("aim_y", np.int32),
        ("aim", np.int32),
        ("aim_word", np.int32),
        ("direct_reach", np.int32),  # 1 if it may try `direct_steps`, and otherwise no reach at all
        ("next", np.int32),  # the unit after it in its slot of the wheel
        ("area", np.int32),  # the connected open cells that it stands in
        ("was_cut_off", np.int32),  # its last search found no path; a hint that changes no result
        ("clashes", np.int32),  # a bit for each of its last four orders that clashed
        # The rest never changes.
        ("side", np.int32),
        ("type", np.int32),
        ("role", np.int32),
        ("squad", np.int32),
        ("max_hp", np.int32),
        ("damage", np.int32),
        ("range", np.int32),
        ("move", np.int32),
        ("attack", np.int32),
        ("padding", np.int32, (5,)),  # to 128 bytes, so that a shift turns an id into an address
    ],
    align=True,
)

# A cell at which a path may end, and its distance in the searcher's field.
GOAL = np.dtype([(name, np.int32) for name in ("x", "y", "word", "distance")])

# What a step adds to a position.
DIRECTION = np.dtype([(name, np.int32) for name in ("x", "y", "cell")])

OFFSET = np.dtype([("x", np.int16), ("y", np.int16)])

# A word of a field. These are the cells that are closer than the one to their left, or above.
SLOPE = np.dtype([("right", np.uint64), ("down", np.uint64)])

# How a unit comes on to the board.
ARRIVAL = np.dtype([(name, np.int32) for name in ("unit", "time", "hp", "region", "x", "y")])

# A unit as it was at an earlier tick. `left` is the time that its order still had to run.
MEMORY = np.dtype(
    [(name, np.int32) for name in ("cell", "cursor", "order", "aim", "left", "clashes")]
)

STATE = np.dtype(
    [
        *GAME_FIELDS,
        # The scenario
        ("width", np.int64),
        ("height", np.int64),
        ("stride", np.int64),
        ("strip", np.int64),  # words in a strip of a bitmap
        ("word_count", np.int64),
        ("cell_count", np.int64),
        ("unit_count", np.int64),
        ("roster_start", np.int64, (3,)),  # each side's first id, and the end
        ("directions", DIRECTION, (4,)),
        ("search", np.int64),  # the address of the callback that searches for a path
        ("attend", np.int64),  # and of the one for all but orders
        ("arrivals", np.int64),  # the address of an ARRIVAL for each unit, earliest first
        ("boxes", np.int64),  # the address of the BOXes that make up the regions
        ("region_starts", np.int64),  # the address of each region's first box (int32), and the end
        ("rims", np.int64),  # the address of the OFFSETs at the rim of each range in use
        ("rim_starts", np.int64),  # the address of where those of each range begin (int32)
        ("judges_every_tick", np.int64),  # a `win` line can change while nothing happens
        ("judges_moves", np.int64),  # a `win` line can change when a unit steps
        ("reads_clock", np.int64),
        ("clash", np.int64),
        ("clash_turn", np.int64),
        # The terrain, which the first game surveys
        ("is_surveyed", np.int64),
        ("areas", np.int64),  # the address of each cell's area (int32), which is 0 for a wall
        ("area_boxes", np.int64),  # the address of the BOX round each area
        ("queue", np.int64),  # the address of room for every cell (int32)
        ("goals", np.int64),  # the address of room for a GOAL on every cell
        ("goal_count", np.int64),
        ("field_of_cell", np.int64),  # the address of an int64 each: a field, or minus a debt
        ("makeshift", np.int64),  # an address, as every field is
        ("fields", np.int64),  # the address of room for `most_fields`
        ("field_bytes", np.int64),
        ("distances", np.int64),  # the address of an int32 for each cell of each of those
        ("field_price", np.int64),  # the work of building one, in words swept
        ("field_count", np.int64),
        ("most_fields", np.int64),
        # Units
        ("living", np.int64, (2,)),
        ("coming", np.int64, (2,)),
        ("arrived", np.int64),  # how many of the arrivals have fallen due
        ("next_arrival", np.int64),
        ("held_back", np.int64),  # how many of those have found no free cell yet
        ("has_changed", np.int64),  # a unit was hurt or arrived since `attend` last ran
        # Orders
        ("busy_slots", np.uint64),
        ("stop", np.int64),  # a time that the game must not jump past
        ("alarm", np.int64),  # from this time on, a tick needs more than its orders seen to
        ("turn", np.int64),  # the side that is deciding
        ("step_count", np.int64),  # of `steps`
        # The search for a cycle
        ("remembered_at", np.int64),
        ("remember_next", np.int64),
        ("remembered_slots", np.uint64),
        ("remembered_wins", np.int32, (MAX_WIN_LINES,)),
        # Arrays
        ("slot_first", np.int16, (SLOTS,)),
        ("slot_last", np.int16, (SLOTS,)),
        ("free_units", np.uint64, (MAX_UNITS // 64,)),  # those that decide at this tick
        ("units", UNIT, (MAX_UNITS,)),
        ("roster", np.int16, (MAX_UNITS,)),  # each side's living ids, from `roster_start` on
        ("steps", np.int16, (MAX_UNITS,)),  # who of the first side began a step at this tick
        ("plotted_x", np.int32, (2 * MAX_UNITS,)),  # for each side; `nearest` describes them
        ("plotted_y", np.int32, (2 * MAX_UNITS,)),
        ("held", np.int16, (MAX_UNITS,)),  # the arrivals that are held back
        ("memories", MEMORY, (MAX_UNITS,)),
        ("cells", np.int16, (MAX_CELLS,)),
        ("unblocked", np.uint64, (MAX_WORDS,)),
        ("reached", np.uint64, (MAX_WORDS,)),
        ("pocket", np.uint64, (MAX_WORDS,)),
    ],
    align=True,
)
