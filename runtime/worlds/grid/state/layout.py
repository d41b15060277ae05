"""The records that hold a grid game. Importing this never imports Numba.

Kernels know a unit as `who`, its index in `units`. Those indices are in unit order, and the
indices of units that were made may shrink between ticks. A unit's `id` is for everyone else, and
never changes.
"""

import numpy as np

from warlang.runtime.native.block import array_of
from warlang.runtime.worlds.game import GAME_FIELDS
from warlang.runtime.worlds.grid.vocabulary import USE_ABILITY, VOCABULARY
from warlang.runtime.worlds.setup import MAX_WIN_LINES, NEUTRAL

OWNERS = NEUTRAL + 1  # the two sides, and nobody
SLOTS = 64  # of the timing wheel, so that one word can tell which are in use
FIELD_PRICE = 4  # the work of building a field, for each cell of the map, in words swept
GUIDES_PER_CELL = 8  # for as many ranges
COST_LISTS = 1024  # more than any cell's slowness
MOST_GROUNDS = 4  # kinds of ground, by slowness, that `waves` can cross
WINDING_LOSS = 24  # steps that walls add to a path, from which only a field guides a search well
NEVER = 2**30  # later than any order ends
IDLE_TICKS = VOCABULARY.idle_ticks

# What a cell holds, if not a unit. `CLAIMED - who` marks where that unit is stepping to or making.
EMPTY, WALL, CLAIMED = -1, -2, -3
NOBODY = -1
NO_REGION = -1

# Orders. All but an ability are numbered as in MicroRTS.
WAITING, STEPPING, HARVESTING, DELIVERING, MAKING, STRIKING, USING = range(7)

# The flags of a cell's `cover`. Walls block a line of sight, but not what fog lets a side see.
BLOCKS_LINE, BLOCKS_WATCHING = 1, 2

# Directions, best first.
UP, RIGHT, DOWN, LEFT, NO_PATH = 0, 1, 2, 3, 4
DIRECTION_COUNT = 4
UNKNOWN = -1

# Which end of a path that does not exist seems to be shut in the smaller pocket.
BY_OWN_POCKET, BY_GOALS_POCKET = 1, 2


def whole_fields(*names: str) -> list[tuple[str, type]]:
    return [(name, np.int32) for name in names]


BOX = np.dtype([(edge, np.int16) for edge in ("left", "top", "right", "bottom")])

# The stats of a unit type. One that it lacks is 0.
TYPE = np.dtype(
    whole_fields(
        *("hp", "damage", "max_damage", "range", "move", "attack"),
        *("cost", "made_in", "sight", "harvest", "carry", "stores"),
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
        ("target", np.int16),  # of that ability
        ("clashes", np.int32),  # a bit for each of its last four orders that clashed
        # Its order's place in time
        ("due", np.int32),
        ("issued", np.int32),
        ("ticket", np.int64),  # lower for an older order
        ("next", np.int32),  # the unit after it in its slot of the wheel
        # Hints for its next search, which change no result
        ("was_cut_off", np.int8),  # it lately had no path: BY_OWN_POCKET or BY_GOALS_POCKET
        ("guided_turns", np.int8),  # how many more searches do without `waves`
        ("guided_backoff", np.int8),  # how many last did; it grows while waves keep giving way
        # Fixed when it arrives
        ("direct_reach", np.int8),  # 1 if it may try `direct_steps`, else -1, which no reach is
        ("entry", np.int32),  # the first row of its controller
        ("area", np.int32),  # the connected open cells that it stands in
        *whole_fields("id", "side", "type", "role", "squad"),
        # The stats that most decisions read. With them the record has 128 bytes, so that a shift
        # turns an index into an address.
        *whole_fields("damage", "max_damage", "range", "move", "attack"),
    ],
    align=True,
)

# How a unit comes on to the board. Its `unit` is its index, and its id too if it was placed.
ARRIVAL = np.dtype(
    whole_fields(
        *("unit", "time", "region", "x", "y", "side", "type", "role", "squad", "hp", "load"),
        *("first", "least", "most"),  # its `Headcount`
    )
)

# A cell at which a path may end, and its distance in the searcher's field.
GOAL = np.dtype(whole_fields("x", "y", "word", "distance"))

# An enemy fighter near a unit that engages: where it will next stand, how soon, the hit points that
# it will have left, and the damage that the unit's teammates can soon do to it.
FOE = np.dtype([*whole_fields("unit", "x", "y", "busy", "is_stepping", "hp"), ("fire", np.float64)])

# What a step adds to a position. `word` holds only within a strip.
DIRECTION = np.dtype(whole_fields("x", "y", "cell", "word"))

OFFSET = np.dtype([("x", np.int16), ("y", np.int16)])

# Where the OFFSETs at the rim of a range are kept. `end` is 0 until they are first needed.
RIM = np.dtype(whole_fields("start", "end"))

# A word of a field. These are the cells that are closer than the one to their left, or above.
SLOPE = np.dtype([("right", np.uint64), ("down", np.uint64)])

# Where a cell's field starts in `slopes` and in `distances`, whether it is really another cell's,
# and the work done for want of its own.
FIELD = np.dtype(whole_fields("slopes", "distances", "is_borrowed", "wasted"))
OPEN_FIELD = 0  # the start of `slopes`, where the open field is laid for a cell without its own

# A goal, where its costs end in `guide_costs` (0 if it has no room there), and the work done for
# want of a guide by the goals that share this entry.
GUIDE = np.dtype([("key", np.int64), ("end", np.int32), ("wasted", np.int32)])

STATE = np.dtype(
    [
        *GAME_FIELDS,
        # What play changes. A game repeats itself only if all from `stock` to `busy_slots` does.
        ("unit_count", np.int64),  # of `units` in use, living or not
        ("next_id", np.int64),
        ("living", np.int64, (OWNERS,)),
        ("coming", np.int64, (OWNERS,)),  # placed units that are yet to arrive
        ("making", np.int64, (2,)),  # units that are being made
        ("promised", np.int64, (2,)),  # what those will cost
        ("arrived", np.int64),  # how many of the arrivals have fallen due
        ("held_back", np.int64),  # how many of those have found no free cell yet
        ("clash_turn", np.int64),
        ("leads", np.int64, (2,)),  # under fog, the cell at which each side expects the other
        # The engine's bookkeeping
        ("busy_slots", np.uint64),
        ("turn", np.int64),  # the side that is deciding
        ("claim_count", np.int64),
        ("earlier_claims", np.int64),  # how many of them were made before this turn
        ("hidden_count", np.int64),
        ("dying_count", np.int64),
        ("next_arrival", np.int64),
        ("stop", np.int64),  # a time that the game must not jump past
        ("alarm", np.int64),  # from this time on, a tick needs more than its orders seen to
        ("has_changed", np.int64),  # the game has moved on since `attend` last ran
        ("horizon", np.int64),  # until this time, each test of the clock so far answers the same
        ("win_horizon", np.int64),  # the same, for the last test of the `win` lines alone
        ("first_of", np.int64, (OWNERS,)),  # no unit of the side is outside these indices
        ("end_of", np.int64, (OWNERS,)),
        ("slot_first", np.int16, (SLOTS,)),
        ("slot_last", np.int16, (SLOTS,)),
        ("units", array_of(UNIT)),
        ("variables", array_of(np.float64)),  # for each unit, the file's own
        ("free_units", array_of(np.uint64)),  # those that decide now, by `free_word`
        ("roster", array_of(np.int16)),  # for each owner, its living units in order
        ("owned", array_of(np.int32)),  # for each owner and type, those living or being made
        ("claims", array_of(np.int16)),  # the units that claimed a cell at this tick
        ("hidden", array_of(np.int16)),  # the units that fog keeps from the deciding side
        ("dying", array_of(np.int16)),  # the units that an effect has killed so far
        ("held", array_of(np.int16)),  # the arrivals that are held back
        ("plotted_x", array_of(np.uint16)),  # for each owner; `nearest` describes them
        ("plotted_y", array_of(np.uint16)),
        # A border of walls saves every test for the edge: (x, y) is (y + 1) * stride + x + 1.
        ("cells", array_of(np.int16)),
        ("watchers", array_of(np.int16)),  # under fog, for each side and cell, units that see it
        ("explored", array_of(np.uint8)),  # and whether the side has seen it
        # A bitmap cuts the map into strips 64 cells wide, with a word for each row of each strip.
        # Empty words lie above and below each strip, and an empty strip on either side.
        # In this one, a bitmap of the columns follows that of the rows.
        ("unblocked", array_of(np.uint64)),
        # The search for a cycle
        ("remembered_at", np.int64),
        ("remember_next", np.int64),
        ("remembered_slots", np.uint64),
        ("remembered_wins", np.int32, (MAX_WIN_LINES,)),
        ("memory", array_of(np.uint64)),
        ("remembered_variables", array_of(np.float64)),
        # The scenario. Nothing from here on differs between one game and another.
        ("width", np.int64),
        ("height", np.int64),
        ("stride", np.int64),
        ("strip", np.int64),  # words in a strip of a bitmap
        ("word_count", np.int64),
        ("cell_count", np.int64),
        ("both_ways_count", np.int64),  # words in a bitmap of the rows and one of the columns
        ("ground_count", np.int64),  # of `delays` in use, of which the first is 0
        ("delay_halvings", np.int64),  # how often they can all be halved, up to twice
        ("doubtful_steps", np.int64),  # the steps back after which a flood looks for any path
        ("winding_steps", np.int64),  # the steps back on an empty map at which waves give way
        ("type_count", np.int64),
        ("placed_count", np.int64),
        ("unit_room", np.int64),  # the length of `units`, and of each owner's part of an array
        ("plot_room", np.int64),  # for each owner, so that `nearest` can look at whole runs
        ("first_stock", np.int64, (2,)),
        ("clash", np.int64),
        ("has_fog", np.int64),
        ("has_older_rules", np.int64),  # for replays and `envs`; `economy` has the differences
        ("has_cover", np.int64),  # some terrain hides units under fog
        ("has_slow_ground", np.int64),
        ("own_stat_count", np.int64),
        ("variable_count", np.int64),
        ("beat", np.int64),  # orders may depend on the time's remainder by this
        ("has_crowd", np.int64),  # primitives may ask for `nearest`
        ("judges_every_tick", np.int64),  # a `win` line can change while nothing happens
        ("judges_moves", np.int64),  # a `win` line can change when a unit steps
        ("directions", DIRECTION, (DIRECTION_COUNT,)),
        ("places", array_of(np.uint16)),  # in a run of `nearest`; constants would load more slowly
        ("types", array_of(TYPE)),
        ("own_stats", array_of(np.float64)),  # for each type
        ("first_variables", array_of(np.float64)),  # for each type
        ("cover", array_of(np.uint8)),  # for each cell
        ("slowness", array_of(np.int16)),  # for each cell, if any ground is slow
        ("delays", np.int64, (MOST_GROUNDS,)),  # the half steps that each kind of ground adds
        ("grounds", array_of(np.uint64)),  # for each, its cells by rows and by columns
        ("recipes", array_of(np.uint8)),  # for each pair of types, whether one makes the other
        ("skills", array_of(np.uint8)),  # for each ability and type, whether the type has it
        ("squads", array_of(np.int32)),  # for each side and type, that of a unit that is made
        ("arrivals", array_of(ARRIVAL)),  # earliest first
        ("boxes", array_of(BOX)),  # they make up the regions
        ("region_starts", array_of(np.int32)),  # each region's first box, and the end
        # Addresses of callbacks. Each is compiled once, and only if a scenario needs it.
        ("begin", np.int64, (USE_ABILITY + 1,)),  # for each action that `obey` does not know
        ("finish", np.int64, (USING + 1,)),  # for each order that `resolve` does not know
        *((name, np.int64) for name in ("attend", "compact_units")),
        *((name, np.int64) for name in ("find_path", "find_guided", "is_cut_off")),
        ("find_wider", np.int64, (3,)),
        *((name, np.int64) for name in ("watch", "hide_unseen", "reveal_unseen")),
        # What is worked out from the walls when it is first needed
        ("is_surveyed", np.int64),
        ("areas", array_of(np.int32)),  # for each cell, which is 0 for a wall
        ("area_boxes", array_of(BOX)),
        ("rims", array_of(RIM)),  # for each range
        ("offset_count", np.int64),
        ("offsets", array_of(OFFSET)),
        ("field_price", np.int64),  # the work of building one, in words swept
        ("field_count", np.int64),
        ("most_fields", np.int64),
        ("fields", array_of(FIELD)),  # for each cell
        ("slopes", array_of(SLOPE)),
        ("distances", array_of(np.int32)),
        ("guide_count", np.int64),
        ("most_guides", np.int64),
        ("guides", array_of(GUIDE)),
        ("guide_costs", array_of(np.uint16)),
        # Room to work in
        ("mark", np.int64),  # of the cells that the next search will have visited
        ("marks", array_of(np.int64)),
        ("waiting", array_of(np.int64)),
        ("cost_lists", array_of(np.int32)),
        ("stack", array_of(np.int32)),
        ("goal_count", np.int64),
        ("goals", array_of(GOAL)),
        ("chosen", array_of(np.int16)),  # for each depth of an effect's loops, the units to visit
        ("foes", array_of(FOE)),
        ("queue", array_of(np.int32)),
        ("reached", array_of(np.uint64)),
        ("pocket", array_of(np.uint64)),
        ("spare", array_of(np.uint64)),
        ("checked_steps", np.int64),  # the steps back at which this search was last checked
        ("wave_pitch", np.int64),  # from one part of `waves` to the other
        ("offer_pitch", np.int64),
        ("waves", array_of(np.uint64)),
        ("offers", array_of(np.uint64)),
        ("masks", array_of(np.uint64)),
    ],
    align=True,
)
