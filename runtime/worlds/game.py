"""The part of a game's state that every world shares. Importing it never imports Numba."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from warlang.runtime.native.block import Block
from warlang.runtime.worlds.ranges import MAX_RANGES, Varying
from warlang.runtime.worlds.scores import SCORE_NUMBERS, SCORES, WATCHES
from warlang.runtime.worlds.setup import MAX_WIN_LINES

NO_WINNER = -1
NO_LINE = -1
ABSENT = -1  # the id of a target that does not exist
MAX_ACTIONS = 32  # of a world
MAX_REQUESTS = 8
MAX_REQUEST_ARGUMENTS = 4

# What a row of a program does.
TEST = 0  # a condition, or an action that has more of its rule after it
ORDER = 1  # an action whose success ends the decision
FIND = 2  # a target, which leaves its unit in the operand `result`
FIND_PLAIN = 3  # the same, for a target without arguments
LOOP = 4  # the end of a round of `until`, whose test is at `on_success`

FINISHED = -1  # in place of a row: the root has finished

ROW = np.dtype(
    [
        ("production", np.int32),
        ("step", np.int32),  # one of those five
        ("operands", np.int32),  # where its arguments start
        ("result", np.int32),
        ("on_success", np.int32),  # after an ORDER, where the unit's next decision starts
        ("on_failure", np.int32),
        ("node", np.int32),  # the leaf, or the rule, counted from its controller's root
        ("visited", np.int32),  # flags: it has been REACHED, has FIRED an order, has FAILED
    ]
)
REACHED, FIRED, FAILED = 1, 2, 4

# An engine action that a decision asks for.
REQUEST = np.dtype(
    [
        ("action", np.int64),
        ("target", np.int64),  # the first argument again, if it is a unit: a float is slow to use
        ("arguments", np.float64, (MAX_REQUEST_ARGUMENTS,)),
    ]
)

# A unit at the end of a game. Its hit points are 0 if it is dead or never arrived. Its id is ABSENT
# if the entry is not needed.
SURVIVOR = np.dtype(
    [
        *((name, np.float64) for name in ("x", "y", "hp")),
        *((name, np.int32) for name in ("id", "side", "type", "load")),
    ]
)

# A value that the referee follows. It has been `latest` from the time `since`, and before that it
# was present for so many `ticks`, over which it adds up to `total`.
WATCH = np.dtype([(name, np.float64) for name in ("latest", "since", "total", "ticks", "peak")])

# An entry of a recording, where `unit` is an id. Worlds number their own kinds from 1.
EVENT = np.dtype(
    [("time", np.int32), ("kind", np.int32), ("unit", np.int64), ("values", np.float64, (6,))]
)
# The row's `node` (-1 for no order), the first requested action (or -1), and two of its arguments.
# `reflex` is 0, or if an `always` line gave the order, its number from 1.
DECISION = 0
# A `win` line with a hold, and the time at which it will win, or -1 now that it is broken.
HOLD = -1
SHARED_VALUES = {DECISION: ("node", "action", "first", "second", "reflex"), HOLD: ("line", "due")}

# What an engine's `step` can be asked for. DECIDE and APPLY take a side, and ADVANCE a time not to
# pass. RESET and ADVANCE answer whether the game is over.
RESET, DECIDE, APPLY, ADVANCE, LIST_SURVIVORS = range(5)

GAME_FIELDS: list[Any] = [
    # Callbacks
    ("play", np.int64),  # the engine's (state, _, _, _)
    ("decide", np.int64),  # the scenario's (state, me, entry, cursor) -> row
    ("referee", np.int64),  # the scenario's (state, question, _, _) -> 0 or 1
    ("effects", np.int64),  # the scenario's (state, me, target, ability or STRIKE_EFFECT)
    ("library_actions", np.int64, (MAX_ACTIONS,)),  # by number, those that the library writes
    # Addresses of arrays
    ("rows", np.int64),  # ROW
    ("operands", np.int64),  # float64
    ("entries", np.int64),  # int32: the first row of each squad's controller
    ("reflexes", np.int64),  # int32[squad, reflex]: likewise, or FINISHED if it is for others
    ("reflex_count", np.int64),
    ("survivors", np.int64),  # SURVIVOR, or 0 if they are not wanted
    ("survivor_room", np.int64),  # how many of them a game writes
    ("events", np.int64),  # EVENT
    ("event_capacity", np.int64),  # 0 while nothing is recorded
    ("event_count", np.int64),  # goes on counting when the array is full
    ("shortcuts", np.int64),  # 0 makes the engine play every step, for tests of its shortcuts
    ("cancelled", np.int64),  # set from another thread to abandon the game
    ("values", np.float64, (2 * MAX_RANGES,)),  # as `Setup.values`
    # Given to each game. A copy of a game has everything from here on.
    ("seed", np.uint64),
    ("limit", np.int64),
    ("jitter", np.int64),  # how many steps a mobile unit may start from its stated cell
    ("drift", np.float64),  # the share of a stated time by which it may be longer or shorter
    ("size", np.int64),  # of the candidate, for `fitness`
    ("score_numbers", np.float64, (SCORE_NUMBERS,)),
    ("watches", WATCH, (WATCHES,)),
    ("win_count", np.int64),  # at least 1 with watches, which are kept as the first line is tested
    ("win_side", np.int8, (MAX_WIN_LINES,)),
    ("win_hold", np.int32, (MAX_WIN_LINES,)),
    # Changed by the game
    ("time", np.int64),
    ("winner", np.int64),
    ("reason", np.int64),  # a `Reason`, once the game is over
    ("win_line", np.int64),  # the first line that ended it, or NO_LINE
    ("decisions", np.int64),  # a measure of work that is the same on every machine
    ("win_due", np.int32, (MAX_WIN_LINES,)),  # when the line wins if it goes on holding, or -1
    ("scores", np.float64, (SCORES,)),
    ("request_count", np.int64),
    ("requests", REQUEST, (MAX_REQUESTS,)),
    # These come last, so that they adjoin what a world's own play changes.
    ("stock", np.int64, (2,)),
    ("stream", np.uint64),
    ("mean_changed_at", np.int64),  # so that no cycle is skipped in which a `mean`'s value changes
]
GAME = np.dtype(GAME_FIELDS, align=True)


def offset_of(record: np.dtype, name: str) -> int:
    assert record.fields is not None
    return record.fields[name][1]


class Patch(NamedTuple):
    """A place in an arena whose number each game draws."""

    offset: int
    type: np.dtype
    number: Varying


class Arena:
    """One worker's private place to play a scenario, as an engine's `prepare` makes it.

    The caller fills in the callbacks, the addresses and what is given to each game. A game is the
    state's fields from `seed` up to `first_fixed`, with their arrays. It holds no address.
    """

    def __init__(self, block: Block, first_fixed: str) -> None:
        self.block, self.state = block, block.header  # one of the world's STATE records
        self.game = block.memory[: GAME.itemsize].view(GAME)  # its start, as one GAME
        layout = self.state.dtype
        fields = slice(offset_of(layout, "seed"), offset_of(layout, first_fixed))
        arrays = [at for name, at in block.extents.items() if offset_of(layout, name) < fields.stop]
        self.extents = fields, slice(arrays[0].start, arrays[-1].stop)
        self.patches: list[Patch] = []
        self.patched_bytes: list[int] = []

    def lay(self, places: np.ndarray, numbers: Sequence[float]) -> None:
        """Write numbers of the setup into a view of the block, and note those that vary."""
        places[:] = numbers
        for index, number in enumerate(numbers):
            if isinstance(number, Varying):
                offset = self.block.offset_of(places[index:])
                self.patches.append(Patch(offset, places.dtype, number))
                self.patched_bytes += range(offset, offset + places.itemsize)

    def save(self) -> np.ndarray:
        """A copy of the game, as bytes."""
        return np.concatenate([self.block.memory[at] for at in (*self.extents, self.patched_bytes)])

    def load(self, saved: np.ndarray) -> None:
        """Take up what an arena of the same scenario saved. This one must have been reset once."""
        fields, arrays = (self.block.memory[extent] for extent in self.extents)
        fields[:], arrays[:], drawn = np.split(saved, [len(fields), len(fields) + len(arrays)])
        self.block.memory[self.patched_bytes] = drawn
