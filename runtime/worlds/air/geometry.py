"""Directions on the plane, for anything with a pose and an airframe."""

import math

import numpy as np

from warlang.runtime.native.jit import inlined

# No length or angle that a controller computes is taken as larger, so squares cannot overflow.
LARGEST = 1e15
# Pursuit and flight keep most angles within this many radians of the nose or the tail. There a few
# terms of a series are exact to rounding, and far quicker than the library's functions.
SMALL = 1 / 64


@inlined
def bounded(number: float) -> float:
    return min(max(number, -LARGEST), LARGEST)


@inlined
def length(x: float, y: float) -> float:
    return math.sqrt(x * x + y * y)


@inlined
def angle_from_nose(body: np.void, x: float, y: float) -> float:
    """From -180 to 180, with left positive. It is 0 for the vector (0, 0)."""
    # Adding 0 turns -0.0 into 0.0, which `atan2` would take for the opposite direction.
    along = body["nose_x"] * x + body["nose_y"] * y + 0.0
    across = body["nose_x"] * y - body["nose_y"] * x + 0.0
    if abs(across) >= SMALL * abs(along):
        return math.degrees(math.atan2(across, along))
    slope = across / along
    square = slope * slope
    angle = slope - slope * square * (1 / 3 - square * (1 / 5 - square * (1 / 7)))
    return math.degrees(angle) + (0.0 if along > 0 else math.copysign(180.0, across))


@inlined
def heading_of(body: np.void) -> float:
    return math.degrees(math.atan2(body["nose_y"], body["nose_x"]))


@inlined
def rotated(body: np.void, cos: float, sin: float) -> tuple[float, float]:
    x, y = body["nose_x"], body["nose_y"]
    return x * cos - y * sin, x * sin + y * cos


@inlined
def turned_by(body: np.void, airframe: np.void, angle: float) -> tuple[float, float]:
    """The nose after a step of turning, the shorter way, towards a bearing."""
    if abs(angle) > 180:
        angle = bounded(angle)
        angle -= 360 * np.floor((angle + 180) * (1 / 360))
    if abs(angle) >= airframe["turn"]:
        return rotated(body, airframe["turn_cos"], math.copysign(airframe["turn_sin"], angle))
    radians = math.radians(angle)
    if abs(radians) >= SMALL:
        return rotated(body, math.cos(radians), math.sin(radians))
    square = radians * radians
    cos = 1 - square * (1 / 2 - square * (1 / 24 - square * (1 / 720)))
    sin = radians - radians * square * (1 / 6 - square * (1 / 120 - square * (1 / 5040)))
    return rotated(body, cos, sin)


@inlined
def turned_along(body: np.void, airframe: np.void, x: float, y: float) -> tuple[float, float]:
    """The nose after a step of turning towards the direction (x, y), which may be no direction."""
    size = length(x, y)
    if size < 1e-9:
        return body["nose_x"], body["nose_y"]
    if body["nose_x"] * x + body["nose_y"] * y >= airframe["turn_cos"] * size:
        return x / size, y / size
    is_left = body["nose_x"] * y >= body["nose_y"] * x
    sin = airframe["turn_sin"]
    return rotated(body, airframe["turn_cos"], sin if is_left else -sin)


@inlined
def closest_approach(x: float, y: float, drift_x: float, drift_y: float) -> tuple[float, float]:
    """When in a step, from 0 to 1, the drifting gap (x, y) is smallest, and its size then."""
    closing, pace = -(x * drift_x + y * drift_y), drift_x * drift_x + drift_y * drift_y
    when = 0.0 if closing <= 0 else 1.0 if closing >= pace else closing / pace
    return when, length(x + when * drift_x, y + when * drift_y)
