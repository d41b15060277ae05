"""What a recording of a grid game holds. Importing this never imports Numba.

Each event has a `time`, the id of a `unit` and the `values` that `VALUES` names. Events are in the
order in which they happened. The DECISION that all worlds share comes just before its order.
"""

from collections.abc import Mapping
from enum import IntEnum


class Event(IntEnum):
    ARRIVAL = 1  # the unit is placed or made. Its side may be `NEUTRAL` or `CIVILIAN`
    WAIT_ORDER = 2  # it stays on (x, y) until the time `due`
    STEP_ORDER = 3  # it sets off for (x, y), and keeps its old cell until `due`
    STRIKE_ORDER = 4  # it aims at (x, y), and the blow lands at `due`
    CLASH = 5  # its order for (x, y) conflicts with another, and becomes a wait until `due`
    MOVE = 6  # its step ends
    STRIKE = 7  # its blow lands. The victim is an id, or -1; `hp` is what is left
    DEATH = 8  # it leaves the board, and its order is dropped. An empty resource does so too
    HARVEST_ORDER = 9
    DELIVER_ORDER = 10
    MAKE_ORDER = 11
    LOAD = 12  # what it carries now, or what is left of a resource
    STOCK = 13  # a side's stock from now on. The unit is -1 at the start
    ABILITY_ORDER = 14  # it aims at the unit that is now on (x, y)
    ABILITY = 15  # it takes effect on the target, which is an id
    HIT_POINTS = 16  # an effect changes them
    VARIABLE = 17  # an effect sets one. Until then it has its type's first value
    LEFT_OUT = 18  # its `place` line has a range, and brings fewer units in this game
    TIMER = 19  # an `every` block begins to run. The unit is -1


# An order's `target` is the id of the unit that its action names, or -1. `type` is what it makes.
VALUES: Mapping[Event, tuple[str, ...]] = {
    Event.ARRIVAL: ("x", "y", "hp", "side", "type", "squad"),
    Event.WAIT_ORDER: ("x", "y", "due", "type", "target"),
    Event.STEP_ORDER: ("x", "y", "due", "type", "target"),
    Event.STRIKE_ORDER: ("x", "y", "due", "type", "target"),
    Event.CLASH: ("x", "y", "due"),
    Event.MOVE: ("x", "y"),
    Event.STRIKE: ("x", "y", "victim", "hp"),
    Event.DEATH: ("x", "y"),
    Event.HARVEST_ORDER: ("x", "y", "due", "type", "target"),
    Event.DELIVER_ORDER: ("x", "y", "due", "type", "target"),
    Event.MAKE_ORDER: ("x", "y", "due", "type", "target"),
    Event.LOAD: ("amount",),
    Event.STOCK: ("side", "amount"),
    Event.ABILITY_ORDER: ("x", "y", "due", "ability", "target"),
    Event.ABILITY: ("x", "y", "target", "ability"),
    Event.HIT_POINTS: ("hp",),
    Event.VARIABLE: ("variable", "value"),
    Event.LEFT_OUT: (),
    Event.TIMER: ("period",),
}
WORDS: Mapping[str, type[IntEnum]] = {}

# By the number of the order.
ORDER_EVENTS = (
    Event.WAIT_ORDER,
    Event.STEP_ORDER,
    Event.HARVEST_ORDER,
    Event.DELIVER_ORDER,
    Event.MAKE_ORDER,
    Event.STRIKE_ORDER,
    Event.ABILITY_ORDER,
)
