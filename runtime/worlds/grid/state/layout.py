"""The records that hold a grid game. Importing this never imports Numba.

Kernels know a unit as `who`, its index in `units`. Those indices are in unit order, and the
indices of units that were made may shrink between ticks. A unit's `id` is for everyone else, and
never changes.
"""

from typing import Any

import numpy as np

from warlang.runtime.native.block import array_of
from warlang.runtime.worlds.game import GAME_FIELDS
from warlang.runtime.worlds.grid.vocabulary import USE_ABILITY, VOCABULARY
from warlang.runtime.worlds.setup import CIVILIAN, MAX_WIN_LINES

OWNERS = CIVILIAN + 1  # the two sides, and nobody's resources and civilians
SLOTS = 64  # of the timing wheel, so that one word can tell which are in use
TABLE_PRICE = 4  # the work of building a distance table, for each cell of the map, in words scanned
GUIDES_PER_CELL = 8  # for as many ranges
COST_LISTS = 1024  # more than any cell's slowness
MOST_GROUNDS = 4  # kinds of ground, by slowness, that a wavefront can cross
WINDING_DETOUR = 24  # steps that walls add to a path, from which only a table guides a search well
MEMO_SLOTS = 512
NEVER = 2**30  # later than any order ends
IDLE_TICKS = VOCABULARY.idle_ticks

# What a cell holds, if not a unit. `CLAIMED - who` marks where that unit is stepping to or making.
EMPTY, WALL, CLAIMED = -1, -2, -3
NOBODY = -1
NO_REGION = -1
NO_CELL = 0  # a corner of the border

# Orders. All but an ability are numbered as in MicroRTS.
WAITING, STEPPING, HARVESTING, DELIVERING, MAKING, STRIKING, USING = range(7)

# Under `traffic queue`, a wait may be for the cell that it aims at. Two comrades who exchange
# places both wait, and the one that began it is PASSING.
NOT_HELD, IN_LINE, PASSING, MAKING_WAY = range(4)

# The flags of a cell's `cover`. Walls block a line of sight, but not what fog lets a side see.
BLOCKS_LINE, BLOCKS_WATCHING = 1, 2

# Directions, best first.
UP, RIGHT, DOWN, LEFT, NO_PATH = 0, 1, 2, 3, 4
DIRECTION_COUNT = 4
UNKNOWN = -1

# Which end of a path that does not exist seems to be shut in the smaller pocket.
BY_OWN_POCKET, BY_GOALS_POCKET = 1, 2


Part = list[Any]  # some fields of a record


def int32_fields(*names: str) -> Part:
    return [(name, np.int32) for name in names]


def int64_fields(*names: str) -> Part:
    return [(name, np.int64) for name in names]


BOX = np.dtype([(edge, np.int16) for edge in ("left", "top", "right", "bottom")])

# The stats of a unit type. One that it lacks is 0.
TYPE = np.dtype(
    int32_fields(
        *("hp", "damage", "max_damage", "range", "move", "attack"),
        *("cost", "made_in", "sight", "harvest", "carry", "stores", "fighter"),
    )
)

UNIT = np.dtype(
    [
        # What play changes. A game repeats itself only if all of this does, up to `due`.
        ("x", np.int32),
        ("y", np.int32),
        ("cell", np.int32),
        ("word", np.int32),  # of a bitmap
        ("hp", np.int32),  # 0 while it is not on the board
        ("load", np.int32),  # what it carries, or what is left of a resource
        ("cursor", np.int32),  # its place in its controller
        ("order", np.int32),
        ("aim_x", np.int32),  # the cell that its order is for
        ("aim_y", np.int32),
        ("aim", np.int32),
        ("aim_word", np.int32),
        ("product", np.int16),  # the type that it is making, or the ability that it is using
        ("target", np.int16),  # of that ability, or of its strike under `hit target`
        ("clashes", np.int8),  # a bit for each of its last four orders that clashed
        ("held", np.int8),  # NOT_HELD, or why it waits
        ("stood", np.int16),  # under `traffic queue`, the ticks since it or its queue last moved
        # Its order's place in time
        ("due", np.int32),
        ("issued", np.int32),
        ("ticket", np.int64),  # lower for an older order
        ("next", np.int16),  # the unit after it in its slot of the wheel
        ("heeds", np.int16),  # as its last decision did; see `resting`
        ("rests_until", np.int32),
        # Hints for its next search, which change no result
        ("was_cut_off", np.int8),  # it lately had no path: BY_OWN_POCKET or BY_GOALS_POCKET
        ("guided_turns", np.int8),  # how many more searches do without a wavefront
        ("guided_backoff", np.int8),  # how many last did; it grows while wavefronts keep giving way
        # Fixed when it arrives
        ("direct_reach", np.int8),  # 1 if it may try `direct_steps`, else -1, which no reach is
        ("entry", np.int32),  # the first row of its controller
        ("area", np.int32),  # the connected open cells that it stands in
        ("side", np.int16),
        ("role", np.int16),
        *int32_fields("id", "type", "squad"),
        # The stats that most decisions read. With them the record has 128 bytes, so that a shift
        # turns an index into an address.
        *int32_fields("damage", "max_damage", "range", "move", "attack"),
    ],
    align=True,
)

# How a unit comes on to the board. Its `unit` is its index, and its id too if it was placed.
ARRIVAL = np.dtype(
    int32_fields(
        *("unit", "time", "region", "x", "y", "side", "type", "role", "squad", "hp", "load"),
        *("first", "least", "most"),  # its `Headcount`
    )
)

# A cell at which a path may end, and its distance in the searcher's table.
GOAL = np.dtype(int32_fields("x", "y", "word", "distance"))

# A `value` that has been worked out; see `memos`.
MEMO = np.dtype([("key", np.int64), ("round", np.int64), ("value", np.float64)])

# What a step adds to a position. `word` holds only within a strip.
DIRECTION = np.dtype(int32_fields("x", "y", "cell", "word"))

OFFSET = np.dtype([("x", np.int16), ("y", np.int16)])

# Where the OFFSETs at the rim of a range are kept. `end` is 0 until they are first needed.
RIM = np.dtype(int32_fields("start", "end"))

# The cells of a row that a unit sees, and a range of slopes along which it may; see `sight`.
SEEN_RUN = np.dtype(int32_fields("first", "last"))
BEAM = np.dtype([("row", np.int64), ("low", np.float64), ("high", np.float64)])

# What simultaneous effects have done to a variable; see `changes`.
CHANGE = np.dtype([("before", np.float64), ("first_sides", np.float64), ("flags", np.int64)])

# A word of a distance table. These are the cells that are closer than the one to their left, or
# above.
SLOPE = np.dtype([("right", np.uint64), ("down", np.uint64)])

# Where a cell's table starts in `slopes` and in `distances`, whether it is really another cell's,
# and the work done for want of its own.
TABLE = np.dtype(int32_fields("slopes", "distances", "is_borrowed", "wasted"))
OPEN_TABLE = 0  # the start of `slopes`, where the open table is laid for a cell without its own

# A goal, where its costs end in `guide_costs` (0 if it has no room there), and the work done for
# want of a guide by the goals that share this entry.
GUIDE = np.dtype([("key", np.int64), ("end", np.int32), ("wasted", np.int32)])

# The parts of STATE follow. Those up to `MAP` make up a game, and a saved game has them all.

# A game repeats itself only if all from GAME's `stock` to the end of this part does.
TALLIES: Part = [
    ("unit_count", np.int64),  # of `units` in use, living or not
    ("next_id", np.int64),
    ("living", np.int64, (OWNERS,)),
    ("coming", np.int64, (OWNERS,)),  # placed units that are yet to arrive
    ("making", np.int64, (2,)),  # units that are being made
    ("promised", np.int64, (2,)),  # what those will cost
    ("arrived", np.int64),  # how many of the arrivals have fallen due
    ("held_back", np.int64),  # how many of those have found no free cell yet
    ("clash_turn", np.int64),
    ("last_buildings", np.int64, (OWNERS,)),  # under fog, the cell where each side last saw one
]
TIMING: Part = [
    ("busy_slots", np.uint64),  # `wheel` describes the slots
    ("slot_first", np.int16, (SLOTS,)),
    ("slot_last", np.int16, (SLOTS,)),
    ("next_arrival", np.int64),
    ("stop", np.int64),  # a time that the game must not jump past
    ("alarm", np.int64),  # from this time on, a tick needs `upkeep` as well as its orders
    ("has_changed", np.int64),  # the game has moved on since the last `upkeep`
    ("horizon", np.int64),  # until this time, each test of the clock so far answers the same
    ("win_horizon", np.int64),  # the same, for the last test of the `win` lines alone
]
RESTS: Part = [
    ("may_rest", np.int64),
    ("woken_at", np.int64),  # when something last happened that every decision heeds
    ("affected_at", np.int64),
    ("stepped_at", np.int64, (OWNERS,)),
    ("quickest_steps", np.int64, (OWNERS,)),  # the least `move` that each has had on the board
    ("longest_range", np.int64),  # and the greatest `range` of anyone
    *int64_fields("heeds", "expires"),  # of the decision in hand
]
TURN: Part = [
    ("turn", np.int64),  # the side that is deciding
    ("free_units", array_of(np.uint64)),  # those that decide now, by `free_word`
    ("claims", array_of(np.int16)),  # the units that claimed a cell at this tick
    ("claim_count", np.int64),
    ("earlier_claims", np.int64),  # how many of them were made before this turn
]
UNITS: Part = [
    ("units", array_of(UNIT)),
    ("variables", array_of(np.float64)),  # for each unit, the file's own
    ("roster", array_of(np.int16)),  # for each owner, its living units in order
    ("first_of", np.int64, (OWNERS,)),  # no unit of the side is outside these indices
    ("end_of", np.int64, (OWNERS,)),
    ("owned", array_of(np.int32)),  # for each owner and type, those living or being made
    ("timetable", array_of(np.int16)),  # the arrivals, earliest first
    ("ordinals", array_of(np.int16)),  # of each, among those that the game's ranges leave in
    ("held", array_of(np.int16)),  # the arrivals that are held back
]
BOARD: Part = [
    # A border of walls saves every test for the edge: (x, y) is (y + 1) * stride + x + 1.
    ("cells", array_of(np.int16)),
    # A bitmap cuts the map into strips 64 cells wide, with a word for each row of each strip.
    # Empty words lie above and below each strip, and an empty strip on either side.
    # In this one, a bitmap of the columns follows that of the rows.
    ("unblocked", array_of(np.uint64)),
    ("plotted_x", array_of(np.uint16)),  # for each owner; `nearest` describes them
    ("plotted_y", array_of(np.uint16)),
]
FOG: Part = [
    ("watchers", array_of(np.int16)),  # for each side and cell, the units that see it
    ("explored", array_of(np.uint8)),  # and whether the side has seen it
    ("origins", np.int64, (OWNERS,)),  # the cell on which each side's first unit began
    ("hidden", array_of(np.int16)),  # the units that fog keeps from the deciding side
    ("hidden_count", np.int64),
]
CYCLES: Part = [
    ("remembered_at", np.int64),
    ("remember_next", np.int64),
    ("beat", np.int64),  # orders since then may have depended on the time's remainder by this
    ("remembered_slots", np.uint64),
    ("remembered_wins", np.int32, (MAX_WIN_LINES,)),
    ("memory", array_of(np.uint64)),
    ("remembered_variables", array_of(np.float64)),
]

# These parts are the scenario, and are the same in every game.

MAP: Part = [
    *int64_fields("width", "height", "stride", "cell_count", "has_cover", "has_slow_ground"),
    ("strip", np.int64),  # words in a strip of a bitmap
    ("word_count", np.int64),
    ("both_ways_count", np.int64),  # words in a bitmap of the rows and one of the columns
    ("no_way", np.int64),  # more `steps` than any way has
    ("directions", DIRECTION, (DIRECTION_COUNT,)),
    ("slowness", array_of(np.int16)),  # for each cell, if any ground is slow
    ("cover", array_of(np.uint8)),  # for each cell
    ("cells_to_cover", array_of(np.int32)),  # from each cell, to the right and then to the left
    ("boxes", array_of(BOX)),  # they make up the regions
    ("region_starts", array_of(np.int32)),  # each region's first box, and the end
]
FORCES: Part = [
    *int64_fields("type_count", "own_stat_count", "variable_count", "placed_count"),
    ("unit_room", np.int64),  # the length of `units`, and of each owner's part of an array
    ("plot_room", np.int64),  # for each owner, so that `nearest` can look at whole runs
    ("places", array_of(np.uint16)),  # in a run of `nearest`; constants would load more slowly
    ("types", array_of(TYPE)),
    ("own_stats", array_of(np.float64)),  # for each type
    ("first_variables", array_of(np.float64)),  # for each type
    ("recipes", array_of(np.uint8)),  # for each pair of types, whether one makes the other
    ("skills", array_of(np.uint8)),  # for each ability and type, whether the type has it
    ("squads", array_of(np.int32)),  # for each side and type, that of a unit that is made
    ("arrivals", array_of(ARRIVAL)),  # by id, and then a spare one
    ("has_drawn_arrivals", np.int64),  # their times or their headcounts depend on ranges
    ("first_stock", np.int64, (2,)),
]
RULES: Part = [
    *int64_fields("clash", "has_fog", "has_own_strike", "has_strike_needs"),
    *int64_fields("hits_target", "needs_sight", "queues"),  # as in `Setup`
    ("last_plain_action", np.int64),  # those up to this one are begun by `obey` itself
    ("periods", array_of(np.int64)),  # of the `every` blocks
    ("timer_count", np.int64),
    *int64_fields(
        "memory_start", "marching_start"
    ),  # of those modules' parts of a unit's variables
    ("has_older_rules", np.int64),  # for replays and `envs`; `economy` has the differences
    ("judges_every_tick", np.int64),  # a `win` line can change while nothing happens
    ("judges_moves", np.int64),  # a `win` line can change when a unit steps
]
# Their addresses. Each is compiled once, and only if a scenario needs it.
CALLBACKS: Part = [
    ("begin", np.int64, (USE_ABILITY + 1,)),  # for each action that `obey` does not know
    *int64_fields("upkeep", "resolve_with_effects", "finish_work", "compact_units"),
    *int64_fields("watch", "hide_unseen", "reveal_unseen", "remember_enemies"),
    *int64_fields("march", "run_timers", "move_civilians"),
    *int64_fields("find_path", "find_guided", "is_cut_off"),
    ("find_wider", np.int64, (3,)),
]

# These are worked out from the map when they are first needed, and outlive a game.

AREAS: Part = [
    ("is_surveyed", np.int64),
    ("areas", array_of(np.int32)),  # for each cell, which is 0 for a wall
    ("area_boxes", array_of(BOX)),
]
RIMS: Part = [
    ("rims", array_of(RIM)),  # for each range
    ("offsets", array_of(OFFSET)),
    ("offset_count", np.int64),
]
DISTANCE_TABLES: Part = [
    *int64_fields("table_count", "most_tables"),
    ("table_price", np.int64),  # the work of building one, in words scanned
    ("tables", array_of(TABLE)),  # for each cell
    ("slopes", array_of(SLOPE)),
    ("distances", array_of(np.int32)),
]
GUIDES: Part = [
    *int64_fields("guide_count", "most_guides"),
    ("guides", array_of(GUIDE)),
    ("guide_costs", array_of(np.int32)),
]

# The rest is room to work in.

SEARCH_ROOM: Part = [
    ("goals", array_of(GOAL)),
    ("goal_count", np.int64),
    *int64_fields("errand", "goal_has_room"),  # of a march; see `marching`
    ("mark", np.int64),  # of the cells that the next search will have visited
    *((name, array_of(np.int64)) for name in ("marks", "waiting")),
    *((name, array_of(np.int32)) for name in ("queue", "stack", "cost_lists")),
    *((name, array_of(np.uint64)) for name in ("reached", "pocket", "spare")),  # bitmaps
    ("memos", array_of(MEMO)),
    ("memo_round", np.int64),
    ("nearest", np.int32, (OWNERS,)),  # what the decision in hand has found, or UNKNOWN
    ("seen_runs", array_of(SEEN_RUN)),
    ("beams", array_of(BEAM)),
]
WAVEFRONT_ROOM: Part = [
    ("ground_count", np.int64),  # of `delays` in use, of which the first is 0
    ("delays", np.int64, (MOST_GROUNDS,)),  # the half steps that each kind of ground adds
    ("delay_halvings", np.int64),  # how often they can all be halved, up to twice
    ("grounds", array_of(np.uint64)),  # for each kind, its cells by rows and by columns
    ("doubtful_steps", np.int64),  # the steps back after which a flood looks for any path
    ("winding_steps", np.int64),  # the steps back on an empty map at which A* takes over
    ("checked_steps", np.int64),  # the steps back at which this search was last checked
    *int64_fields("front_pitch", "offer_pitch"),  # from one part of each to the next
    *((name, array_of(np.uint64)) for name in ("fronts", "offers", "masks")),
]
EFFECT_ROOM: Part = [
    ("due_units", array_of(np.int16)),  # those whose orders end at this tick, oldest first
    ("chosen", array_of(np.int16)),  # for each depth of an effect's loops, the units to visit
    ("dying", array_of(np.int16)),  # the units that this side's effects have killed
    ("changes", array_of(CHANGE)),  # for each of `variables`
    ("changed", array_of(np.int32)),  # the indices of those in use
    *int64_fields("dying_count", "changed_count"),
]

STATE = np.dtype(
    [
        *(GAME_FIELDS + TALLIES + TIMING + RESTS + TURN + UNITS + BOARD + FOG + CYCLES),
        *(MAP + FORCES + RULES + CALLBACKS),
        *(AREAS + RIMS + DISTANCE_TABLES + GUIDES),
        *(SEARCH_ROOM + WAVEFRONT_ROOM + EFFECT_ROOM),
    ],
    align=True,
)
