"""The kinds of event in a recording of an air game. Importing it never imports Numba.

An event has a `time`, a `kind`, a `unit` and six `values`. Lengths are in metres, with x to the
east and y to the north. Headings are in degrees, counter-clockwise from the east.

The picture at a time is exactly its TRACK, CONTACT and MISSILE events: what has none is gone.
Every time from 0 to the game's last has one. DECISION (kind 0), LAUNCH and MESSAGE follow the
picture on which they were decided. BURST and KILL come just before the first picture that shows
their effect, and have its time.
"""

from collections.abc import Mapping
from enum import IntEnum


class Event(IntEnum):
    RADAR = 1  # once for each aircraft, at time 0
    TRACK = 2  # a flying aircraft
    CONTACT = 3  # `unit`'s radar sees `enemy`
    MISSILE = 4  # a missile in flight, which `unit` launched
    LAUNCH = 5
    BURST = 6  # the end of one of `unit`'s missiles
    KILL = 7  # `unit` is shot down
    MESSAGE = 8  # `unit` sends one; `message` is an index into `Setup.messages`


class Radar(IntEnum):
    """A TRACK's `radar`. Its `lock` is the enemy's id while it is LOCKED, else -1."""

    OFF = 0
    SEARCHING = 1
    LOCKED = 2


class Fate(IntEnum):
    """A BURST's `fate`."""

    KILLED = 0
    MISSED = 1  # it arrived, and the draw went against it
    SPENT = 2  # its fuel ran out, or its target was already down


# The names of each kind's values. `missile` numbers the missiles of a game from 0.
VALUES: Mapping[Event, tuple[str, ...]] = {
    # The cone is its whole width. It and the range are 0 without a radar.
    Event.RADAR: ("range", "cone", "side", "type", "squad"),
    Event.TRACK: ("x", "y", "heading", "radar", "lock", "missiles"),
    Event.CONTACT: ("enemy",),
    Event.MISSILE: ("x", "y", "heading", "missile", "target"),
    Event.LAUNCH: ("x", "y", "missile", "target"),
    Event.BURST: ("x", "y", "missile", "target", "fate"),
    Event.KILL: ("x", "y", "shooter"),
    Event.MESSAGE: ("message",),
}
WORDS: Mapping[str, type[IntEnum]] = {"radar": Radar, "fate": Fate}
