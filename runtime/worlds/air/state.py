"""The records that hold an air game. Lengths are in metres, angles in degrees, and a step is 1 s.

Directions are unit vectors, so that most steps need no trigonometry.
"""

from typing import Any

import numpy as np

from warlang.runtime.native.block import array_of
from warlang.runtime.worlds.air.vocabulary import MAX_AIRCRAFT
from warlang.runtime.worlds.game import GAME_FIELDS
from warlang.runtime.worlds.setup import MAX_MESSAGES

NEVER = -1  # in place of a time

# What a warning receiver can sense, from the least to the most urgent.
NO_THREAT, SEARCH_THREAT, LOCK_THREAT, MISSILE_THREAT = range(4)

# How fast something flies and turns. `turn_cos` and `turn_sin` are those of `turn`.
AIRFRAME_FIELDS: list[Any] = [
    (name, np.float64) for name in ("speed", "turn", "turn_cos", "turn_sin")
]
POSE_FIELDS: list[Any] = [(name, np.float64) for name in ("x", "y", "nose_x", "nose_y")]

WEAPON = np.dtype(
    [
        *AIRFRAME_FIELDS,
        ("fuel", np.int64),
        ("fuse", np.float64),
        ("kill_near", np.float64),
        ("kill_far", np.float64),
    ]
)

# Each is a low and a high value.
START = np.dtype([(name, np.float64, (2,)) for name in ("x", "y", "radius", "angle", "heading")])

AIRCRAFT = np.dtype(
    [
        *POSE_FIELDS,
        ("hp", np.float64),
        ("missiles", np.float64),
        ("loaded_at", np.int64),
        ("radar", np.int64),  # a `Radar`
        ("lock", np.int64),  # an enemy, or ABSENT
        ("cursor", np.int64),
        # What it senses
        ("contact_count", np.int64),
        ("pursuers", np.int64),  # missiles flying at it, which the side that launched them knows
        ("warnings", np.int64),  # those of them that it has noticed
        ("threat", np.int64),  # the most urgent, which is (threat_x, threat_y) away
        ("threat_x", np.float64),
        ("threat_y", np.float64),
        ("searched", np.bool_),
        ("spiked", np.bool_),
        # What it has decided. Nobody can read these, so all decide on the same state.
        ("next_nose_x", np.float64),
        ("next_nose_y", np.float64),
        ("next_radar", np.int64),
        ("next_lock", np.int64),
        ("fire_at", np.int64),
        ("outbox", np.uint64),  # a bit for each message
        # Fixed
        *AIRFRAME_FIELDS,
        ("side", np.int64),
        ("type", np.int64),
        ("role", np.int64),
        ("squad", np.int64),
        ("radar_range", np.float64),  # negative without a radar
        ("cone", np.float64),
        ("cone_edge", np.float64),  # the cosine of half the cone, squared but keeping its sign
        ("warning_range", np.float64),
        ("first_hp", np.int64),  # 0 if the game's ranges leave it out
        ("first_missiles", np.int64),
        ("reload", np.int64),
        ("weapon", WEAPON),
        ("start", START),
        # Long arrays come last, so that the fields of each step share few cache lines.
        ("contacts", np.uint8, (MAX_AIRCRAFT,)),
        ("heard_at", np.int32, (MAX_MESSAGES,)),  # when a teammate last sent each, or NEVER
    ],
    align=True,
)

MISSILE = np.dtype(
    [
        *POSE_FIELDS,
        ("number", np.int64),
        ("shooter", np.int64),
        ("target", np.int64),
        ("age", np.int64),
    ]
)

STATE = np.dtype(
    [
        *GAME_FIELDS,
        ("in_flight", np.int64),
        ("launched", np.int64),
        ("may_be_over", np.int64),  # the referee must be asked before the next step
        ("aircraft", array_of(AIRCRAFT)),
        ("missiles", array_of(MISSILE)),  # those in flight come first
        # The scenario. Nothing from here on differs between one game and another.
        ("side_starts", np.int64, (3,)),  # the first id of each side, and the number of aircraft
        ("message_count", np.int64),
        ("wins_follow_kills", np.bool_),  # nothing but a kill can change what a `win` line reads
    ],
    align=True,
)
