"""`engage`: close with a target, and time each step and strike by the enemies' orders.

A strike is quicker than a step, and a unit stays on its old cell until its step ends. So whoever
arrives beside a unit that has just set off strikes it for free, and whoever sets off just after
an enemy does is gone before the blow. Each order that the unit could give is weighed by the blows
that would follow, in what the units cost.
"""

import numpy as np

from warlang.runtime.native.bits import int64
from warlang.runtime.native.jit import callback, inlined, inner
from warlang.runtime.native.memory import callback_signature, numbers_in, record_in
from warlang.runtime.worlds.grid.actions.orders import begin_step
from warlang.runtime.worlds.grid.paths.distance_tables import distances_from
from warlang.runtime.worlds.grid.paths.first_step import first_step
from warlang.runtime.worlds.grid.senses import (
    busy,
    can_harvest,
    known_order,
    living,
    member,
    next_cell,
)
from warlang.runtime.worlds.grid.state.board import aim_at, cell_at, squared_distance, type_of
from warlang.runtime.worlds.grid.state.layout import (
    DIRECTION_COUNT,
    EMPTY,
    HARVESTING,
    IDLE_TICKS,
    NEVER,
    NO_PATH,
    NOBODY,
    STATE,
    STEPPING,
    STRIKING,
    WALL,
)
from warlang.runtime.worlds.setup import NEUTRAL

LOOKOUT = 4  # cells beyond either's range, within which an enemy matters
PROGRESS = 0.05  # the worth of a step towards the target
AMBUSH = 0.8  # of a first strike's worth, for one that is still to be set up
MAYBE = 0.5  # of a fight that the enemy may or may not begin
# A unit waits a tick to see an order that is being chosen. At every third tick it does not, or two
# units could wait on each other for ever.
GLANCE = 3


@callback(callback_signature(STATE))
def engage(state: np.void, who: int, _second: int, _third: int) -> int:
    """Begin the best order, and return how long it lasts."""
    unit, wanted = record_in(state, "units", who), record_in(state, "requests", 0)
    target, caution = record_in(state, "units", wanted["target"]), wanted["arguments"][1]
    count = list_foes(state, unit)
    has_arrived = squared_distance(unit, target["x"], target["y"]) <= unit["range"] ** 2
    victim, strike = best_strike(state, unit, count, caution)
    onward, direction = NO_PATH, NO_PATH
    if unit["move"] and not has_arrived and (victim == NOBODY or strike <= 0):
        onward = way_to(state, who, unit, target)
    if victim == NOBODY and onward == NO_PATH:
        victim = (
            int64(wanted["target"])
            if has_arrived and not target["range"]
            else building_in_range(state, unit)
        )
        strike = PROGRESS + peril(state, unit, count, caution)
    patience, best = best_wait(state, unit, count, caution)
    is_safe = best >= 0
    best -= 2 * PROGRESS * is_in_the_way(state, unit)
    for each in range(NO_PATH * (unit["move"] > 0 and (victim == NOBODY or strike <= PROGRESS))):
        step = record_in(state, "directions", each)
        x, y = unit["x"] + step["x"], unit["y"] + step["y"]
        if numbers_in(state, "cells")[unit["cell"] + step["cell"]] == EMPTY:
            worth = weigh_step(state, unit, x, y, count, caution, each == onward)
            if worth > best:
                direction, best = each, worth
        elif each == onward and is_safe and victim == NOBODY:
            aim_at(state, unit, HARVESTING, x, y)
            return int64(type_of(state, unit)["harvest"])
    if victim != NOBODY and strike >= best:
        other = record_in(state, "units", victim)
        aim_at(state, unit, STRIKING, other["x"], other["y"])
        return int64(unit["attack"])
    return patience if direction == NO_PATH else begin_step(state, who, unit, direction)


@inlined
def building_in_range(state: np.void, unit: np.void) -> int:
    for index in range(living(state, 1 - unit["side"])):
        who = member(state, 1 - unit["side"], index)
        enemy = record_in(state, "units", who)
        if (
            not enemy["move"]
            and squared_distance(unit, enemy["x"], enemy["y"]) <= unit["range"] ** 2
        ):
            return who
    return NOBODY


@inlined
def is_in_the_way(state: np.void, unit: np.void) -> bool:
    """Whether it stands beside a building of its own side, which needs room to work."""
    for each in range(DIRECTION_COUNT):
        content = numbers_in(state, "cells")[
            unit["cell"] + record_in(state, "directions", each)["cell"]
        ]
        if content >= 0:
            other = record_in(state, "units", content)
            if other["side"] == unit["side"] and not other["move"]:
                return True
    return False


@inlined
def way_to(state: np.void, who: int, unit: np.void, target: np.void) -> int:
    """Round the other units or, if they bar every way, as far along the shortest as they allow.

    A harvester makes for a resource that bars it, and the rest leave room for that.
    """
    direction = first_step(state, who, int64(target["x"]), int64(target["y"]), int64(unit["range"]))
    if direction != NO_PATH:
        return direction
    distances, start = numbers_in(state, "distances"), distances_from(state, target["cell"])
    here = distances[start + unit["cell"]]
    barrier = first_barrier(state, unit["cell"], start) if here != NEVER else NOBODY
    room = NEVER
    if barrier != NOBODY:
        resource = record_in(state, "units", barrier)
        room = here - distances[start + resource["cell"]]
        if can_harvest(state, who) and room > 1:
            return first_step(state, who, int64(resource["x"]), int64(resource["y"]), 1)
    for each in range(DIRECTION_COUNT):
        cell = unit["cell"] + record_in(state, "directions", each)["cell"]
        content, is_closer = numbers_in(state, "cells")[cell], distances[start + cell] < here
        if barrier != NOBODY and content == barrier and can_harvest(state, who):
            return each
        if content == EMPTY and (room > 2 * LOOKOUT if is_closer else room <= LOOKOUT):
            direction = each
    return direction


@inlined
def first_barrier(state: np.void, cell: int, start: int) -> int:
    """The first resource on a shortest way down these `distances`, or NOBODY."""
    distances, cells = numbers_in(state, "distances"), numbers_in(state, "cells")
    while distances[start + cell] > 0:
        onward, barrier = cell, NOBODY
        for each in range(DIRECTION_COUNT):
            beside = cell + record_in(state, "directions", each)["cell"]
            if cells[beside] != WALL and distances[start + beside] < distances[start + cell]:
                if (
                    cells[beside] >= 0
                    and record_in(state, "units", cells[beside])["side"] == NEUTRAL
                ):
                    barrier = int64(cells[beside])
                else:
                    onward = beside
        if onward == cell:
            return barrier
        cell = onward
    return NOBODY


@inlined
def blow(unit: np.void) -> float:
    return max((unit["damage"] + unit["max_damage"]) / 2, 0.5)


@inlined
def worth_of(state: np.void, unit: np.void) -> float:
    return float(max(type_of(state, unit)["cost"], 1))


@inlined
def gap(across: int, down: int, reach: int) -> int:
    """The steps over open ground that bring a cell within reach, up to LOOKOUT."""
    across, down, steps = abs(across), abs(down), 0
    while steps < LOOKOUT and across * across + down * down > reach * reach:
        across, down = max(across, down) - 1, min(across, down)
        steps += 1
    return steps


@inner
def list_foes(state: np.void, unit: np.void) -> int:
    """Fill `foes` with the fighters nearby that the strikes under way will not kill."""
    count, side = 0, int64(unit["side"])
    for index in range(living(state, 1 - side)):
        who = member(state, 1 - side, index)
        enemy = record_in(state, "units", who)
        far = max(enemy["range"], unit["range"]) + LOOKOUT
        if not enemy["range"] or squared_distance(unit, enemy["x"], enemy["y"]) > far * far:
            continue
        foe = record_in(state, "foes", count)
        foe["unit"], foe["busy"], foe["hp"] = who, busy(state, who), enemy["hp"]
        foe["x"], foe["y"] = next_cell(state, who)
        foe["is_stepping"], foe["fire"] = known_order(state, enemy) == STEPPING, 0
        for other in range(living(state, side)):
            ally = record_in(state, "units", member(state, side, other))
            if ally["order"] == STRIKING and ally["aim"] == enemy["cell"]:
                lands = not foe["is_stepping"] or ally["due"] < enemy["due"]
                foe["hp"] -= ally["damage"] * lands
            if squared_distance(ally, foe["x"], foe["y"]) <= (ally["range"] + 1) ** 2:
                foe["fire"] += blow(ally) * (ally["range"] > 0 and ally["cell"] != unit["cell"])
        count += foe["hp"] > 0
    return count


@inner
def duel(state: np.void, unit: np.void, foe: np.void, lead: int) -> tuple[float, float]:
    """What the unit gains and loses in a fight to the end, in which it is `lead` blows ahead."""
    enemy = record_in(state, "units", foe["unit"])
    rounds = np.ceil(foe["hp"] / (blow(unit) + foe["fire"]))
    endurance = np.ceil(unit["hp"] / blow(enemy))
    dealt, taken = min(max(endurance + lead, 0), rounds), min(max(rounds - lead, 0), endurance)
    return worth_of(state, enemy) * dealt / rounds, taken * wound(state, unit, enemy)


@inlined
def wound(state: np.void, unit: np.void, enemy: np.void) -> float:
    return worth_of(state, unit) * min(blow(enemy), unit["hp"]) / type_of(state, unit)["hp"]


@inlined
def free_hit(state: np.void, unit: np.void, foe: np.void) -> float:
    return worth_of(state, record_in(state, "units", foe["unit"])) * min(blow(unit) / foe["hp"], 1)


@inlined
def balance(state: np.void, unit: np.void, gain: float, loss: float, caution: float) -> float:
    """A unit can die only once."""
    return gain - caution * min(
        loss, worth_of(state, unit) * unit["hp"] / type_of(state, unit)["hp"]
    )


@inlined
def can_hit(unit: np.void, x: int, y: int, at: int, enemy: np.void, foe: np.void) -> bool:
    """Whether a strike from (x, y), begun so many ticks from now, finds it on its present cell."""
    stays = not foe["is_stepping"] or foe["busy"] > at + unit["attack"]
    return stays and squared_distance(enemy, x, y) <= unit["range"] ** 2


@inlined
def is_inescapable(unit: np.void, free_in: int, enemy: np.void, ready_in: int) -> bool:
    """Whether a blow begun in `ready_in` ticks lands before a step begun in `free_in` ends."""
    return ready_in + enemy["attack"] < free_in + unit["move"]


@inner
def peril(state: np.void, unit: np.void, count: int, caution: float) -> float:
    """What it costs to stand for one strike, among enemies that it could then no longer evade."""
    loss = 0.0
    for index in range(count):
        foe = record_in(state, "foes", index)
        enemy = record_in(state, "units", foe["unit"])
        is_caught = is_inescapable(unit, unit["attack"], enemy, foe["busy"])
        if is_caught and squared_distance(unit, foe["x"], foe["y"]) <= enemy["range"] ** 2:
            loss += wound(state, unit, enemy)
    return balance(state, unit, 0.0, loss, caution)


@inlined
def best_strike(state: np.void, unit: np.void, count: int, caution: float) -> tuple[int, float]:
    victim, most, is_pinned = NOBODY, 0.0, unit["move"] == 0
    for index in range(count):
        foe = record_in(state, "foes", index)
        enemy = record_in(state, "units", foe["unit"])
        if squared_distance(unit, foe["x"], foe["y"]) <= enemy["range"] ** 2:
            is_pinned |= (
                is_inescapable(unit, 0, enemy, foe["busy"]) or unit["range"] <= enemy["range"]
            )
        gain = free_hit(state, unit, foe)
        if gain > most and can_hit(unit, unit["x"], unit["y"], 0, enemy, foe):
            victim, most = int64(foe["unit"]), gain
    if victim == NOBODY or is_pinned or record_in(state, "units", victim)["hp"] <= unit["damage"]:
        return victim, most + worth_of(state, unit) * LOOKOUT
    return victim, most + peril(state, unit, count, caution)


@inlined
def best_wait(state: np.void, unit: np.void, count: int, caution: float) -> tuple[int, float]:
    """Until something new can be known or done, and what it is worth to stand there."""
    patience, gain, loss = IDLE_TICKS, 0.0, 0.0
    for index in range(count):
        foe = record_in(state, "foes", index)
        enemy = record_in(state, "units", foe["unit"])
        across, down, left = foe["x"] - unit["x"], foe["y"] - unit["y"], int64(foe["busy"])
        mine, theirs = gap(across, down, unit["range"]), gap(across, down, enemy["range"])
        # An enemy that stands still needs a whole step to do harm, so it can be left a while.
        won, lost, until = 0.0, 0.0, left + 1 if foe["is_stepping"] else max(left + 1, GLANCE)
        if theirs == 0 and mine == 0:
            (won, lost), until = duel(state, unit, foe, 0), left
        elif theirs == 0:
            lost = unit["hp"] * wound(state, unit, enemy)
        elif mine == 0:
            won, until = free_hit(state, unit, foe), left
        elif mine <= theirs and enemy["move"]:
            ambush = balance(state, unit, *duel(state, unit, foe, 1), caution) * AMBUSH
            is_charging = across * across + down * down < squared_distance(
                unit, enemy["x"], enemy["y"]
            )
            if mine == 1 and is_charging and left >= unit["move"]:
                won, until = ambush, left - unit["move"] + 1
            elif mine in (2, 3) and is_charging:
                won = ambush
            elif left == 0 and state["time"] % GLANCE:
                won, until = 2 * PROGRESS if mine > 1 else ambush, 1
        patience, gain, loss = min(patience, max(until, 1)), max(gain, won), loss + lost
    return patience, balance(state, unit, gain, loss, caution)


@inner
def weigh_step(
    state: np.void, unit: np.void, x: int, y: int, count: int, caution: float, is_onward: bool
) -> float:
    arrival, gain, loss, room = int64(unit["move"]), 0.0, 0.0, 0.0
    for index in range(count):
        foe = record_in(state, "foes", index)
        enemy = record_in(state, "units", foe["unit"])
        across, down, left = foe["x"] - x, foe["y"] - y, int64(foe["busy"])
        mine, theirs = gap(across, down, unit["range"]), gap(across, down, enemy["range"])
        is_exposed = squared_distance(unit, foe["x"], foe["y"]) <= enemy["range"] ** 2
        if is_exposed and left + enemy["attack"] < arrival:
            loss += wound(state, unit, enemy)
        # One that is on the move, or strikes at the cell that the unit leaves, will be caught busy.
        next_order = enemy["attack"] if is_exposed else enemy["move"] * foe["is_stepping"]
        is_caught_busy = left < arrival < left + next_order - unit["attack"] * (not is_exposed)
        won, lost = 0.0, 0.0
        if left > arrival and can_hit(unit, x, y, arrival, enemy, foe):
            won = free_hit(state, unit, foe)
            if theirs == 0:
                won, lost = duel(state, unit, foe, 1)
        elif mine == 0 and theirs == 0:
            won, lost = duel(state, unit, foe, int(is_caught_busy))
        elif theirs == 0:
            won, lost = duel(state, unit, foe, -mine)
            won *= AMBUSH**mine * is_onward
        elif (
            theirs == 1
            and enemy["move"]
            and is_inescapable(unit, arrival, enemy, left + enemy["move"])
        ):
            won, lost = duel(state, unit, foe, -max(mine - 1, 0))
            won, lost = min(won, caution * lost) * MAYBE, lost * MAYBE
        elif mine == 0:
            won = free_hit(state, unit, foe) * AMBUSH
        gain, loss, room = max(gain, won), loss + lost, room + theirs / LOOKOUT / count
    # Of two ways back, it takes the one that is farther off and less of a corner.
    for direction in range(NO_PATH * (count > 0)):
        beside = cell_at(state, x, y) + record_in(state, "directions", direction)["cell"]
        room += (numbers_in(state, "cells")[beside] == EMPTY) / LOOKOUT**2
    progress = room / 2 + (1 if is_onward else -1)
    return balance(state, unit, gain, loss, caution) + progress * PROGRESS
