"""What a recording of a grid game holds. Importing this never imports Numba.

Each event has a `time`, a `unit` and the `values` listed here. Events are in the order in which
they happened. The DECISION that all worlds share comes just before the order that it led to.
"""

from enum import IntEnum


class Event(IntEnum):
    ARRIVAL = 1  # x, y, hp: the unit is put on the board. Most arrive at time 0
    WAIT_ORDER = 2  # x, y, due: it stays on (x, y) until the time `due`
    STEP_ORDER = 3  # x, y, due: it sets off for (x, y), and keeps its old cell until `due`
    STRIKE_ORDER = 4  # x, y, due: it aims at (x, y), and the blow lands at `due`
    CLASH = 5  # x, y, due: an enemy chose (x, y) too, so its step becomes a wait until `due`
    MOVE = 6  # x, y: its step ends there
    STRIKE = 7  # x, y, victim, hp: its blow lands. The victim is an id, or -1; `hp` is what is left
    DEATH = 8  # x, y: it leaves the board, and its order is dropped
