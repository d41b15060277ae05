"""Finds cells for the units of `place` lines, when they are due."""

import numpy as np

from warlang.runtime.chance import GOLDEN_GAMMA, fraction_of, subkey
from warlang.runtime.native.bits import ONE, bit, int64, lowest, size_of
from warlang.runtime.native.jit import cold, inlined, inner
from warlang.runtime.native.memory import numbers_in, record_in
from warlang.runtime.worlds.grid.state.board import (
    block,
    boxes_of,
    cell_at,
    makes,
    position_of,
    release,
    word_at,
)
from warlang.runtime.worlds.grid.state.layout import EMPTY, IDLE_TICKS, NEVER, NO_REGION
from warlang.runtime.worlds.grid.state.units import place
from warlang.runtime.worlds.grid.state.wheel import schedule, unset_free
from warlang.runtime.worlds.setup import NO_SQUAD

PLACEMENT_PURPOSE, HEADCOUNT_PURPOSE, DELAY_PURPOSE, BEAT_PURPOSE = 2, 3, 4, 5
STAGGER_PURPOSE, IN_STEP_PURPOSE = 8, 9
IN_STEP_ODDS = 4  # with drift, one game in so many still starts in step, as the stated one does
DELAY_TICKS = 20  # for each step of jitter
NO_CELL = -1


@inlined
def admit(state: np.void) -> None:
    """Place every unit that is due and has a free cell. The rest are held back."""
    cells, held, count = numbers_in(state, "cells"), numbers_in(state, "held"), list_due(state)
    if state["jitter"]:
        reserve_stated_cells(state, count)
    state["held_back"], full_region = 0, NO_REGION
    for index in range(count):
        arrival = record_in(state, "arrivals", held[index])
        x, y = int64(arrival["x"]), int64(arrival["y"])
        if arrival["region"] != NO_REGION:
            # A wave that is held back looks at its region once, not once for each unit.
            x, y = (NO_CELL, 0) if arrival["region"] == full_region else draw_cell(state, arrival)
            if x == NO_CELL:
                full_region = int64(arrival["region"])
        elif cells[cell_at(state, x, y)] == arrival["unit"]:
            release(state, cell_at(state, x, y), word_at(state, x, y), x, y)
            if record_in(state, "types", arrival["type"])["move"]:
                x, y = draw_nearby(state, arrival)
        if x != NO_CELL and cells[cell_at(state, x, y)] == EMPTY:
            place(state, arrival, arrival["unit"], x, y)
            numbers_in(state, "coming")[arrival["side"]] -= 1
            if state["jitter"] or state["drift"]:
                delay_start(state, arrival)
        else:
            held[state["held_back"]] = held[index]
            state["held_back"] += 1


@inlined
def ordinal_of(state: np.void, arrival: np.void) -> int:
    """What keys its draws. Unlike its id, it is the same if the ranges are fixed as they fell."""
    return int64(numbers_in(state, "ordinals")[arrival["unit"]])


@inlined
def is_later(first: np.void, second: np.void) -> bool:
    """A unit with a cell of its own goes first, so that no drawn place can take it."""
    one = first["time"], first["region"] != NO_REGION, first["unit"]
    return one > (second["time"], second["region"] != NO_REGION, second["unit"])


@cold
def sort_arrivals(state: np.void) -> None:
    """The last game's timetable is mostly right, so this is an insertion sort."""
    timetable, ordinal = numbers_in(state, "timetable"), 0
    for index in range(state["placed_count"]):
        arrival = record_in(state, "arrivals", index)
        numbers_in(state, "ordinals")[index] = ordinal
        ordinal += arrival["unit"] - arrival["first"] < arrival["most"]
        moved, at = record_in(state, "arrivals", timetable[index]), index
        while at and is_later(record_in(state, "arrivals", timetable[at - 1]), moved):
            timetable[at] = timetable[at - 1]
            at -= 1
        timetable[at] = moved["unit"]


@inlined
def delay_start(state: np.void, arrival: np.void) -> None:
    """Jitter cannot move a building that makes units, so it starts late instead.

    Drift puts every unit out of step.
    """
    who, ordinal, is_maker, delay = int64(arrival["unit"]), ordinal_of(state, arrival), False, 0
    for product in range(state["type_count"]):
        is_maker |= makes(state, record_in(state, "units", who), product)
    if is_maker and not record_in(state, "types", arrival["type"])["move"]:
        delay = draw_for(state, DELAY_PURPOSE, ordinal, DELAY_TICKS * state["jitter"] + 1)
        # In a game as stated, both sides act on the same ticks. So they do in half of the others.
        if draw_for(state, BEAT_PURPOSE, 0, 2):
            delay -= delay % IDLE_TICKS
    decides = arrival["squad"] != NO_SQUAD
    if state["drift"] and decides and draw_for(state, IN_STEP_PURPOSE, 0, IN_STEP_ODDS):
        delay += draw_for(state, STAGGER_PURPOSE, ordinal, IDLE_TICKS)
    if delay:
        unset_free(state, who, arrival["side"])
        schedule(state, who, state["time"] + delay)


@inlined
def list_due(state: np.void) -> int:
    """Add the arrivals that fall due to those that are held back, and return their number."""
    count, state["next_arrival"] = state["held_back"], NEVER
    for index in range(state["arrived"], state["placed_count"]):
        arrival = record_in(state, "arrivals", numbers_in(state, "timetable")[index])
        if arrival["time"] > state["time"]:
            state["next_arrival"] = arrival["time"]
            break
        numbers_in(state, "held")[count] = arrival["unit"]
        count += takes_part(state, arrival)
        state["arrived"], state["has_changed"] = index + 1, True
    return count


@inlined
def reserve_stated_cells(state: np.void, count: int) -> None:
    """Otherwise a unit that is moved could take the cell of one that comes after it."""
    for index in range(count):
        arrival = record_in(state, "arrivals", numbers_in(state, "held")[index])
        x, y = arrival["x"], arrival["y"]
        cell = cell_at(state, x, y)
        if arrival["region"] == NO_REGION and numbers_in(state, "cells")[cell] == EMPTY:
            block(state, cell, word_at(state, x, y), x, y, arrival["unit"])


@inner
def draw_for(state: np.void, purpose: int, ordinal: int, bound: int) -> int:
    """Each unit has streams of its own, so it does not matter when or how often it is asked."""
    return int(fraction_of(subkey(subkey(state["seed"], purpose), ordinal) + GOLDEN_GAMMA) * bound)


@inlined
def takes_part(state: np.void, arrival: np.void) -> bool:
    """Whether it is among those that its `place` line brings in this game."""
    spare = arrival["unit"] - arrival["first"] - arrival["least"]
    choices = arrival["most"] - arrival["least"] + 1
    line = int64(numbers_in(state, "ordinals")[arrival["first"]])
    return spare < 0 or spare < draw_for(state, HEADCOUNT_PURPOSE, line, choices)


@inlined
def draw_nearby(state: np.void, arrival: np.void) -> tuple[int, int]:
    """Any free cell within `jitter` steps of the stated one, each as likely as the next."""
    queue, areas, stride = numbers_in(state, "queue"), numbers_in(state, "areas"), state["stride"]
    queue[0], done, count, free = cell_at(state, arrival["x"], arrival["y"]), 0, 1, 0
    # A cell's area is negative while it is in the queue.
    areas[queue[0]] *= -1
    for _ in range(min(state["jitter"], state["cell_count"])):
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
        free += numbers_in(state, "cells")[cell] == EMPTY
    drawn = draw_for(state, PLACEMENT_PURPOSE, ordinal_of(state, arrival), free)
    return position_of(state, queue[drawn])


@inlined
def draw_cell(state: np.void, arrival: np.void) -> tuple[int, int]:
    """Any free cell of the region, each as likely as the next, or an x of NO_CELL."""
    count = nth_free_cell(state, arrival["region"], NEVER)[1]
    drawn = draw_for(state, PLACEMENT_PURPOSE, ordinal_of(state, arrival), count)
    return nth_free_cell(state, arrival["region"], drawn)


@cold
def nth_free_cell(state: np.void, region: int, wanted: int) -> tuple[int, int]:
    """Its x and y, or NO_CELL and the number of free cells if there are too few."""
    count = 0
    for index in boxes_of(state, region):
        box = record_in(state, "boxes", index)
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
