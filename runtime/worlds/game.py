"""The part of a game's state that every world shares. Importing it never imports Numba."""

from typing import Any

import numpy as np
from attrs import frozen

from warlang.runtime.worlds.scores import SCORE_NUMBERS, SCORES
from warlang.runtime.worlds.setup import MAX_WIN_LINES

NO_WINNER = -1
NO_LINE = -1
ABSENT = -1  # the id of a target that does not exist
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

# A unit at the end of a game. Its hit points are 0 if it is dead or never arrived.
SURVIVOR = np.dtype([("x", np.float64), ("y", np.float64), ("hp", np.float64)])

# An entry of a recording. Kind DECISION has the row's `node` (-1 for no order), and the
# index of the first requested action (or -1) as its first two values. Worlds number their own
# kinds from 1.
EVENT = np.dtype(
    [("time", np.int32), ("kind", np.int16), ("unit", np.int16), ("values", np.float64, (6,))]
)
DECISION = 0

GAME_FIELDS: list[Any] = [
    # Callbacks
    ("play", np.int64),  # the engine's (state, _, _, _)
    ("decide", np.int64),  # the scenario's (state, me, entry, cursor) -> row
    ("referee", np.int64),  # the scenario's (state, question, _, _) -> 0 or 1
    # Addresses of arrays
    ("rows", np.int64),  # ROW
    ("operands", np.int64),  # float64
    ("entries", np.int64),  # int32: the first row of each squad's controller
    ("survivors", np.int64),  # SURVIVOR for each unit, or 0 if they are not wanted
    ("events", np.int64),  # EVENT
    ("event_capacity", np.int64),  # 0 while nothing is recorded
    ("event_count", np.int64),  # goes on counting when the array is full
    # Given to each game
    ("seed", np.uint64),
    ("limit", np.int64),
    ("jitter", np.int64),  # how many steps a mobile unit may start from its stated cell
    ("shortcuts", np.int64),  # 0 makes the engine play every step, for tests of its shortcuts
    ("cancelled", np.int64),  # set from another thread to abandon the game
    ("size", np.int64),  # of the candidate, for `fitness`
    ("score_numbers", np.float64, (SCORE_NUMBERS,)),
    ("win_count", np.int64),
    ("win_side", np.int8, (MAX_WIN_LINES,)),
    ("win_hold", np.int32, (MAX_WIN_LINES,)),
    # Changed by the game
    ("stream", np.uint64),
    ("time", np.int64),
    ("winner", np.int64),
    ("reason", np.int64),  # a `Reason`, once the game is over
    ("win_line", np.int64),  # the first line that ended it, or NO_LINE
    ("decisions", np.int64),  # a measure of work that is the same on every machine
    ("win_due", np.int32, (MAX_WIN_LINES,)),  # when the line wins if it goes on holding, or -1
    ("scores", np.float64, (SCORES,)),
    ("request_count", np.int64),
    ("requests", REQUEST, (MAX_REQUESTS,)),
]
GAME = np.dtype(GAME_FIELDS, align=True)


@frozen(eq=False)
class Arena:
    """One worker's private place to play a scenario, as an engine's `prepare` makes it.

    The caller fills in the callbacks, the addresses and what is given to each game. `play` resets
    everything else, and leaves `time`, `winner`, the survivors if wanted, and a final state that
    the referee can read.
    """

    state: np.ndarray  # one of the world's STATE records
    owned: tuple[np.ndarray, ...] = ()  # the arrays whose addresses it holds

    @property
    def game(self) -> np.ndarray:
        """The start of the state, as an array of one GAME."""
        return self.state.view(np.uint8)[: GAME.itemsize].view(GAME)
