"""Directions on the plane, for anything with a pose and an airframe."""

import math

import numpy as np

from warlang.runtime.native.jit import inlined

# No length or angle that a controller computes is taken as larger, so squares cannot overflow.
LARGEST = 1e15

# Systems differ in the last bit of `sin`, `cos` and `atan2`, and one bit can change a game. These
# series use only arithmetic, which is the same everywhere. Their highest terms come first.
SINE_TERMS = tuple((-1) ** n / math.factorial(2 * n + 1) for n in range(8, -1, -1))
COSINE_TERMS = tuple((-1) ** n / math.factorial(2 * n) for n in range(8, -1, -1))
ARCTANGENT_TERMS = tuple((-1) ** n / (2 * n + 1) for n in range(8, -1, -1))
TANGENTS = (0.0, 2 - math.sqrt(3), 1 / math.sqrt(3), 1.0)  # of 0, 15, 30 and 45 degrees
# Pursuit and flight keep most angles within this many radians of the nose or the tail. There the
# first few terms are exact to rounding.
SMALL = 1 / 64


def cos_and_sin_of(degrees: float) -> tuple[float, float]:
    """For Python. Kernels call it as `cos_and_sin`."""
    rest = degrees * (math.pi / 180)
    if abs(rest) < SMALL:
        square = rest * rest
        cos = 1 - square * (1 / 2 - square * (1 / 24 - square * (1 / 720)))
        return cos, rest - rest * square * (1 / 6 - square * (1 / 120 - square * (1 / 5040)))
    quarters = math.floor(degrees * (1 / 90) + 0.5)
    rest, cos, sin = (degrees - 90 * quarters) * (math.pi / 180), 0.0, 0.0
    for index in range(len(SINE_TERMS)):
        cos = cos * (rest * rest) + COSINE_TERMS[index]
        sin = sin * (rest * rest) + SINE_TERMS[index]
    cos, sin = (-sin * rest, cos) if quarters & 1 else (cos, sin * rest)
    return (-cos, -sin) if quarters & 2 else (cos, sin)


cos_and_sin = inlined(cos_and_sin_of)


@inlined
def direction_of(x: float, y: float) -> float:
    """In degrees from -180 to 180. It is 0 for the vector (0, 0)."""
    if abs(y) < SMALL * abs(x):
        slope = y / x
        square = slope * slope
        angle = slope - slope * square * (1 / 3 - square * (1 / 5 - square * (1 / 7)))
        return angle * (180 / math.pi) + (0 if x > 0 else -180 if y < 0 else 180)
    low, high = min(abs(x), abs(y)), max(abs(x), abs(y))
    if high == 0:
        return 0.0
    # The series is short for what is left after the nearest multiple of 15 degrees.
    nearest = (low > 0.13 * high) + (low > 0.41 * high) + (low > 0.77 * high)
    rest, angle = (low - TANGENTS[nearest] * high) / (high + TANGENTS[nearest] * low), 0.0
    for index in range(len(ARCTANGENT_TERMS)):
        angle = angle * (rest * rest) + ARCTANGENT_TERMS[index]
    angle = 15 * nearest + angle * rest * (180 / math.pi)
    angle = 90 - angle if abs(y) > abs(x) else angle
    angle = 180 - angle if x < 0 else angle
    return -angle if y < 0 else angle


@inlined
def bounded(number: float) -> float:
    return min(max(number, -LARGEST), LARGEST)


@inlined
def length(x: float, y: float) -> float:
    return math.sqrt(x * x + y * y)


@inlined
def angle_from_nose(body: np.void, x: float, y: float) -> float:
    """From -180 to 180, with left positive."""
    nose_x, nose_y = body["nose_x"], body["nose_y"]
    return direction_of(nose_x * x + nose_y * y, nose_x * y - nose_y * x)


@inlined
def heading_of(body: np.void) -> float:
    return direction_of(body["nose_x"], body["nose_y"])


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
    return rotated(body, *cos_and_sin(angle))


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
