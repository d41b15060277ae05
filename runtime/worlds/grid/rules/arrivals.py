"""Finds cells for the units of `place` lines, when they are due."""

import numpy as np

from warlang.runtime.chance import below, subkey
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

PLACEMENT_PURPOSE, HEADCOUNT_PURPOSE, DELAY_PURPOSE, BEAT_PURPOSE = 2, 3, 4, 5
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
            if state["jitter"]:
                delay_building(state, arrival)
        else:
            held[state["held_back"]] = held[index]
            state["held_back"] += 1


@inlined
def delay_building(state: np.void, arrival: np.void) -> None:
    """Jitter cannot move a building that makes units, so it starts late instead."""
    stats, who = record_in(state, "types", arrival["type"]), int64(arrival["unit"])
    is_maker = False
    for product in range(state["type_count"]):
        is_maker |= makes(state, record_in(state, "units", who), product)
    if stats["move"] or not is_maker:
        return
    delay = draw_for(state, DELAY_PURPOSE, who, DELAY_TICKS * state["jitter"] + 1)
    # In a game as stated, both sides act on the same ticks. So they do in half of the others.
    if draw_for(state, BEAT_PURPOSE, 0, 2):
        delay -= delay % IDLE_TICKS
    if delay:
        unset_free(state, who, arrival["side"])
        schedule(state, who, state["time"] + delay)


@inlined
def list_due(state: np.void) -> int:
    """Add the arrivals that fall due to those that are held back, and return their number."""
    count, state["next_arrival"] = state["held_back"], NEVER
    for index in range(state["arrived"], state["placed_count"]):
        arrival = record_in(state, "arrivals", index)
        if arrival["time"] > state["time"]:
            state["next_arrival"] = arrival["time"]
            break
        numbers_in(state, "held")[count] = index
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
def draw_for(state: np.void, purpose: int, unit_id: int, bound: int) -> int:
    """Each unit has streams of its own, so it does not matter when or how often it is asked."""
    stream = state["stream"]
    state["stream"] = subkey(subkey(state["seed"], purpose), unit_id)
    drawn = below(state, bound)
    state["stream"] = stream
    return drawn


@inlined
def takes_part(state: np.void, arrival: np.void) -> bool:
    """Whether it is among those that its `place` line brings in this game."""
    spare = arrival["unit"] - arrival["first"] - arrival["least"]
    choices = arrival["most"] - arrival["least"] + 1
    return spare < 0 or spare < draw_for(state, HEADCOUNT_PURPOSE, arrival["first"], choices)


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
    return position_of(state, queue[draw_for(state, PLACEMENT_PURPOSE, arrival["unit"], free)])


@inlined
def draw_cell(state: np.void, arrival: np.void) -> tuple[int, int]:
    """Any free cell of the region, each as likely as the next, or an x of NO_CELL."""
    count = nth_free_cell(state, arrival["region"], NEVER)[1]
    drawn = draw_for(state, PLACEMENT_PURPOSE, arrival["unit"], count)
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
