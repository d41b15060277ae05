"""Puts units on the board when they are due, and takes them off."""

import numpy as np

from warlang.runtime.chance import below, subkey
from warlang.runtime.native.bits import ONE, bit, lowest, size_of, whole
from warlang.runtime.native.hints import rarely
from warlang.runtime.native.jit import inlined, inner
from warlang.runtime.native.memory import numbers_at, numbers_in, record_at, record_in
from warlang.runtime.worlds.game import FINISHED
from warlang.runtime.worlds.grid.board import block, boxes_of, cell_at, note, release, word_at
from warlang.runtime.worlds.grid.events import Event
from warlang.runtime.worlds.grid.layout import (
    ARRIVAL,
    BOX,
    EMPTY,
    FAR_AWAY,
    NEVER,
    NO_REGION,
    STEPPING,
    WAITING,
)
from warlang.runtime.worlds.grid.nearest import plot
from warlang.runtime.worlds.grid.wheel import set_free
from warlang.runtime.worlds.setup import NO_SQUAD

PLACEMENT_PURPOSE = 2
NO_CELL = -1
ARRIVED = Event.ARRIVAL.value


@inner
def admit(state: np.void) -> None:
    """Place every unit that is due and has a free cell. The rest are held back."""
    held, count = numbers_in(state, "held"), state["held_back"]
    state["next_arrival"] = NEVER
    for index in range(state["arrived"], state["unit_count"]):
        due = record_at(state["arrivals"], index, ARRIVAL)["time"]
        if due > state["time"]:
            state["next_arrival"] = due
            break
        held[count] = index
        count += 1
        state["arrived"], state["has_changed"] = index + 1, True
    state["held_back"], full_region, stream = 0, NO_REGION, state["stream"]
    for index in range(count if state["jitter"] else 0):
        # No moved unit may take the stated cell of another.
        arrival = record_at(state["arrivals"], held[index], ARRIVAL)
        x, y = whole(arrival["x"]), whole(arrival["y"])
        cell = cell_at(state, x, y)
        if arrival["region"] == NO_REGION and numbers_in(state, "cells")[cell] == EMPTY:
            block(state, cell, word_at(state, x, y), x, arrival["unit"])
    for index in range(count):
        arrival = record_at(state["arrivals"], held[index], ARRIVAL)
        x, y = whole(arrival["x"]), whole(arrival["y"])
        if arrival["region"] != NO_REGION:
            # A wave that is held back looks at its region once, not once for each unit.
            x, y = (NO_CELL, 0) if arrival["region"] == full_region else draw_cell(state, arrival)
            if x == NO_CELL:
                full_region = whole(arrival["region"])
        elif numbers_in(state, "cells")[cell_at(state, x, y)] == arrival["unit"]:
            release(state, cell_at(state, x, y), word_at(state, x, y), x)
            if record_in(state, "units", arrival["unit"])["move"]:
                x, y = draw_nearby(state, arrival)
        if x != NO_CELL and numbers_in(state, "cells")[cell_at(state, x, y)] == EMPTY:
            place(state, arrival["unit"], x, y, arrival["hp"])
        else:
            held[state["held_back"]] = held[index]
            state["held_back"] += 1
    state["stream"] = stream


@inner
def draw_nearby(state: np.void, arrival: np.void) -> tuple[int, int]:
    """Any free cell within `jitter` steps of the stated one, each as likely as the next."""
    cells, stride = numbers_in(state, "cells"), state["stride"]
    queue, areas = numbers_at(state["queue"], np.int32), numbers_at(state["areas"], np.int32)
    queue[0], done, count, free = cell_at(state, arrival["x"], arrival["y"]), 0, 1, 0
    areas[queue[0]] *= -1
    for _ in range(state["jitter"]):
        end = count
        while done < end:
            cell = queue[done]
            done += 1
            for beside in (cell - stride, cell + 1, cell + stride, cell - 1):
                if areas[beside] > 0:
                    queue[count] = beside
                    areas[beside] *= -1
                    count += 1
    for index in range(count):
        cell = queue[index]
        areas[cell] *= -1
        queue[free] = cell
        free += cells[cell] == EMPTY
    state["stream"] = subkey(subkey(state["seed"], PLACEMENT_PURPOSE), arrival["unit"])
    cell = queue[below(state, free)]
    return cell % stride - 1, cell // stride - 1


@inner
def draw_cell(state: np.void, arrival: np.void) -> tuple[int, int]:
    """Any free cell of the region, each as likely as the next, or an x of NO_CELL."""
    count = nth_free_cell(state, arrival["region"], NEVER)[1]
    # Each unit has a stream of its own, so it does not matter how often it was held back.
    state["stream"] = subkey(subkey(state["seed"], PLACEMENT_PURPOSE), arrival["unit"])
    return nth_free_cell(state, arrival["region"], below(state, count))


@inner
def nth_free_cell(state: np.void, region: int, wanted: int) -> tuple[int, int]:
    """Its x and y, or NO_CELL and the number of free cells if there are too few."""
    count = 0
    for index in boxes_of(state, region):
        box = record_at(state["boxes"], index, BOX)
        for y in range(box["top"], box["bottom"] + 1):
            for left in range(box["left"] & -64, box["right"] + 1, 64):
                free = numbers_in(state, "unblocked")[word_at(state, left, y)]
                free &= ~(bit(max(box["left"], left)) - ONE)
                free &= (bit(min(box["right"], left + 63)) << ONE) - ONE
                if count + size_of(free) > wanted:
                    for _ in range(wanted - count):
                        free &= free - ONE
                    return left + lowest(free), y
                count += size_of(free)
    return NO_CELL, count


@inlined
def place(state: np.void, who: int, x: int, y: int, hp: int) -> None:
    unit, cell = record_in(state, "units", who), cell_at(state, x, y)
    unit["x"], unit["y"], unit["cell"], unit["hp"] = x, y, cell, hp
    unit["cursor"], unit["order"], unit["due"] = FINISHED, WAITING, state["time"]
    unit["issued"], unit["direct_reach"] = -1, 1 if unit["move"] and state["shortcuts"] else -1
    unit["clashes"] = 0
    unit["area"] = numbers_at(state["areas"], np.int32)[cell]
    unit["word"] = word_at(state, x, y)
    block(state, cell, unit["word"], x, who)
    plot(state, who, unit["side"], x, y)
    roster, side = numbers_in(state, "roster"), unit["side"]
    start = numbers_in(state, "roster_start")[side]
    at = start + numbers_in(state, "living")[side]
    while at > start and roster[at - 1] > who:
        roster[at] = roster[at - 1]
        at -= 1
    roster[at] = who
    numbers_in(state, "living")[side] += 1
    numbers_in(state, "coming")[side] -= 1
    state["has_changed"] = True
    if unit["squad"] != NO_SQUAD:
        set_free(state, who)
    if rarely(state["event_capacity"] != 0):
        note(state, ARRIVED, who, x, y, hp, 0)


@inlined
def lift(state: np.void, who: int) -> None:
    """Release the cells that a unit blocks."""
    unit = record_in(state, "units", who)
    plot(state, who, unit["side"], FAR_AWAY, FAR_AWAY)
    release(state, unit["cell"], unit["word"], unit["x"])
    if unit["order"] == STEPPING:
        release(state, unit["aim"], unit["aim_word"], unit["aim_x"])
        unit["order"] = WAITING
    unit["hp"] = 0


@inlined
def strike_off(state: np.void, who: int, side: int) -> None:
    """Take a unit out of its side's roster, which stays in unit order."""
    roster, start = numbers_in(state, "roster"), numbers_in(state, "roster_start")[side]
    numbers_in(state, "living")[side] -= 1
    at = start + numbers_in(state, "living")[side]
    moved = roster[at]
    while moved != who:
        at -= 1
        moved, roster[at] = roster[at], moved
