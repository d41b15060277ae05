"""Plays an air game: every aircraft decides on the same state, and then all move at once."""

import numpy as np

from warlang.runtime.chance import uniform
from warlang.runtime.native.jit import callback, inlined, inner
from warlang.runtime.native.memory import callback_signature, record_at
from warlang.runtime.worlds.air.events import Radar
from warlang.runtime.worlds.air.geometry import (
    bounded,
    cos_and_sin,
    length,
    turned_along,
    turned_by,
)
from warlang.runtime.worlds.air.missiles import fly_missiles, launch
from warlang.runtime.worlds.air.preparation import prepare
from warlang.runtime.worlds.air.recording import record_message, record_picture
from warlang.runtime.worlds.air.senses import aircraft
from warlang.runtime.worlds.air.sensors import sense
from warlang.runtime.worlds.air.state import NEVER, STATE
from warlang.runtime.worlds.air.vocabulary import Order
from warlang.runtime.worlds.game import (
    ABSENT,
    ADVANCE,
    DECIDE,
    FINISHED,
    LIST_SURVIVORS,
    RESET,
    SURVIVOR,
)
from warlang.runtime.worlds.referee import (
    NOT_HOLDING,
    begin,
    consult,
    entry_of,
    is_cancelled,
    judge,
    judge_survival,
)

__all__ = ["SERVICES", "play", "prepare", "step"]

SERVICES = ()

# An orbiting aircraft aims to be back on its circle after this many steps.
ORBIT_LOOKAHEAD = 10


@inlined
def draw(state: np.void, interval: np.ndarray) -> float:
    return interval[0] + uniform(state) * (interval[1] - interval[0])


@inner
def take_off(state: np.void, own: np.void) -> None:
    own["hp"], start = own["first_hp"], own["start"]
    if not own["hp"]:
        return
    x, y, radius = draw(state, start["x"]), draw(state, start["y"]), draw(state, start["radius"])
    cos, sin = cos_and_sin(draw(state, start["angle"]))
    own["x"], own["y"] = x + radius * cos, y + radius * sin
    own["nose_x"], own["nose_y"] = cos_and_sin(draw(state, start["heading"]))
    own["missiles"], own["loaded_at"] = own["first_missiles"], 0
    own["radar"], own["lock"], own["cursor"] = Radar.OFF.value, ABSENT, FINISHED
    for message in range(state["message_count"]):
        own["heard_at"][message] = NEVER


@inlined
def steer_along(own: np.void, x: float, y: float) -> None:
    own["next_nose_x"], own["next_nose_y"] = turned_along(own, own, x, y)


@inlined
def orbit(own: np.void, x: float, y: float, radius: float, spin: float) -> None:
    """Steer along the tangent, leaning in or out by as much as the aircraft is off the circle."""
    out_x, out_y = own["x"] - x, own["y"] - y
    lean = max(bounded(radius), 0.0) - length(out_x, out_y)
    ahead = ORBIT_LOOKAHEAD * (-own["speed"] if spin < 0 else own["speed"])
    steer_along(own, lean * out_x - ahead * out_y, lean * out_y + ahead * out_x)


@inlined
def intend(state: np.void, own: np.void, request: np.void) -> None:
    """Note one action of a decision. Of two that steer, or set the radar, the later one counts."""
    order, arguments = request["action"], request["arguments"]
    if order == Order.SEARCH.value:
        own["next_radar"], own["next_lock"] = Radar.SEARCHING.value, ABSENT
    elif order == Order.SILENCE.value:
        own["next_radar"], own["next_lock"] = Radar.OFF.value, ABSENT
    elif order == Order.LOCK.value:
        own["next_radar"], own["next_lock"] = Radar.LOCKED.value, int(arguments[0])
    elif order == Order.FIRE.value:
        own["fire_at"] = int(arguments[0])
    elif order == Order.TURN.value:
        own["next_nose_x"], own["next_nose_y"] = turned_by(own, own, arguments[0])
    elif order == Order.APPROACH_POINT.value:
        steer_along(own, arguments[0] - own["x"], arguments[1] - own["y"])
    elif order == Order.APPROACH_UNIT.value:
        other = aircraft(state, int(arguments[0]))
        steer_along(own, other["x"] - own["x"], other["y"] - own["y"])
    elif order == Order.ORBIT.value:
        orbit(own, arguments[0], arguments[1], arguments[2], arguments[3])
    elif order == Order.STRAIGHT.value:
        own["next_nose_x"], own["next_nose_y"] = own["nose_x"], own["nose_y"]
    elif order == Order.SEND.value:
        own["outbox"] |= np.uint64(1) << np.uint64(int(arguments[0]))


@inlined
def choose(state: np.void, me: int) -> None:
    own = aircraft(state, me)
    own["next_nose_x"], own["next_nose_y"] = own["nose_x"], own["nose_y"]
    own["next_radar"], own["next_lock"] = own["radar"], own["lock"]
    own["fire_at"], own["outbox"] = ABSENT, 0
    entry = entry_of(state, own["squad"])
    own["cursor"] = consult(state, me, me, own["squad"], entry, own["cursor"])
    for index in range(state["request_count"]):
        intend(state, own, state["requests"][np.uint64(index)])


@inner
def broadcast(state: np.void, me: int) -> None:
    own = aircraft(state, me)
    first, last = state["side_starts"][own["side"]], state["side_starts"][own["side"] + 1]
    for message in range(state["message_count"]):
        if own["outbox"] >> np.uint64(message) & np.uint64(1):
            for teammate in range(first, last):
                if teammate != me:
                    aircraft(state, teammate)["heard_at"][np.uint64(message)] = state["time"]
            if state["event_capacity"]:
                record_message(state, me, message)


@inlined
def act(state: np.void, me: int) -> None:
    own = aircraft(state, me)
    if own["fire_at"] != ABSENT:
        launch(state, me)
    if own["outbox"]:
        broadcast(state, me)
    own["radar"], own["lock"] = own["next_radar"], own["next_lock"]
    own["nose_x"], own["nose_y"] = own["next_nose_x"], own["next_nose_y"]
    own["x"] += own["speed"] * own["nose_x"]
    own["y"] += own["speed"] * own["nose_y"]


@inner
def is_over(state: np.void) -> bool:
    """Set the winner, if a `win` line or else the loss of a whole side ends the game."""
    if judge(state):
        return True
    flying = 0  # a bit for each side
    for unit in range(state["side_starts"][2]):
        if aircraft(state, unit)["hp"] > 0:
            flying |= 1 << aircraft(state, unit)["side"]
    return judge_survival(state, flying & 1 != 0, flying & 2 != 0)


@inner
def can_wait_for_a_kill(state: np.void) -> bool:
    """Whether the game is sure to go on, so that the referee need not be asked in each step."""
    for line in range(state["win_count"]):
        if state["win_due"][line] != NOT_HOLDING:
            return False
    return state["wins_follow_kills"] and state["shortcuts"] != 0


@inlined
def sense_and_judge(state: np.void) -> bool:
    """Work out what each aircraft senses, and return whether the game is over."""
    sense(state)
    if state["event_capacity"]:
        record_picture(state)
    if state["may_be_over"]:
        if is_over(state):
            return True
        state["may_be_over"] = not can_wait_for_a_kill(state)
    return state["time"] >= state["limit"] or is_cancelled(state)


@inner
def reset(state: np.void) -> bool:
    """Return whether the game is over before it begins."""
    begin(state)
    state["in_flight"], state["launched"], state["may_be_over"] = 0, 0, True
    for unit in range(state["side_starts"][2]):
        take_off(state, aircraft(state, unit))
    return sense_and_judge(state)


@inlined
def decide(state: np.void, first: int, end: int) -> None:
    for me in range(first, end):
        if aircraft(state, me)["hp"] > 0:
            choose(state, me)


@inlined
def apply(state: np.void) -> None:
    for me in range(state["side_starts"][2]):
        if aircraft(state, me)["hp"] > 0:
            act(state, me)


@inlined
def advance(state: np.void) -> bool:
    """Finish the second, and return whether it is the last."""
    state["time"] += 1
    if state["in_flight"] > 0 and fly_missiles(state):
        state["may_be_over"] = True
    return sense_and_judge(state)


@inlined
def list_survivors(state: np.void) -> None:
    for unit in range(state["side_starts"][2]):
        own, survivor = aircraft(state, unit), record_at(state["survivors"], unit, SURVIVOR)
        survivor["x"], survivor["y"], survivor["hp"] = own["x"], own["y"], own["hp"]
        survivor["id"], survivor["side"], survivor["type"] = unit, own["side"], own["type"]


@callback(callback_signature(STATE))
def play(state: np.void, _first: int, _second: int, _third: int) -> int:
    has_ended = reset(state)
    while not has_ended:
        decide(state, 0, state["side_starts"][2])
        apply(state)
        has_ended = advance(state)
    if state["survivors"]:
        list_survivors(state)
    return 0


@callback(callback_signature(STATE))
def step(state: np.void, phase: int, side: int, _third: int) -> int:
    """No decision takes effect until the second side's are applied."""
    if phase == RESET:
        return reset(state)
    if phase == ADVANCE:
        return advance(state)
    if phase == DECIDE:
        decide(state, state["side_starts"][side], state["side_starts"][side + 1])
    elif phase == LIST_SURVIVORS:
        list_survivors(state)
    elif side == 1:
        apply(state)
    return False
