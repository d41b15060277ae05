"""A side's turn: its free units decide on what it may know, and then their orders meet the rest."""

import numpy as np

from warlang.runtime.chance import below
from warlang.runtime.native.bits import NONE, ONE, lowest
from warlang.runtime.native.hints import rarely
from warlang.runtime.native.jit import callback, cold, inlined
from warlang.runtime.native.memory import call, callback_signature, numbers_in, record_in
from warlang.runtime.worlds.grid.actions.orders import give_order
from warlang.runtime.worlds.grid.events import Event
from warlang.runtime.worlds.grid.outside.recording import note
from warlang.runtime.worlds.grid.state.board import has_claim, mark_claim, unmark_claim
from warlang.runtime.worlds.grid.state.layout import CLAIMED, EMPTY, STATE
from warlang.runtime.worlds.grid.state.units import drop_order
from warlang.runtime.worlds.grid.state.wheel import free_word, reschedule
from warlang.runtime.worlds.setup import CIVILIAN, Clash

LATER, EARLIER = 1, 2  # flags for the orders that a conflict cancels


@inlined
def has_free_units(state: np.void, side: int) -> bool:
    free_units = numbers_in(state, "free_units")
    units = free_units[side]
    if rarely(state["unit_count"] > 64):
        for first in range(64, state["unit_count"], 64):
            units |= free_units[free_word(first, side)]
    return units != NONE


@inlined
def hide_secrets(state: np.void, side: int) -> None:
    """A side must not see the cells that the other chose at this tick, nor what fog covers."""
    for index in range(state["claim_count"]):
        unit = record_in(state, "units", numbers_in(state, "claims")[index])
        if unit["side"] != side and has_claim(unit):
            unmark_claim(state, unit)
    if state["has_fog"]:
        call(state["hide_unseen"], state, side, 0, 0)


@inlined
def decide(state: np.void, side: int) -> bool:
    """Give each of the side's free units an order, in unit order.

    Return whether anything was hidden from them. If not, `apply` has nothing to do.
    """
    state["turn"], state["earlier_claims"] = side, state["claim_count"]
    has_secrets = state["claim_count"] | state["has_fog"] != 0
    if has_secrets:
        hide_secrets(state, side)
    give_orders(state, side)
    return has_secrets


@callback(callback_signature(STATE))
def move_civilians(state: np.void, _first: int, _second: int, _third: int) -> int:
    """They decide last and see the whole board, so they never clash."""
    state["turn"] = CIVILIAN
    give_orders(state, CIVILIAN)
    return 0


@inlined
def give_orders(state: np.void, side: int) -> None:
    free_units, first = numbers_in(state, "free_units"), 0
    while True:
        units, free_units[free_word(first, side)] = free_units[free_word(first, side)], NONE
        while units:
            give_order(state, first + lowest(units))
            units &= units - ONE
        first += 64
        if first >= state["unit_count"]:
            return


@inlined
def apply(state: np.void) -> None:
    """Put back what the side could not see, and settle its conflicts with that."""
    may_clash = False
    for index in range(state["earlier_claims"]):
        who = numbers_in(state, "claims")[index]
        unit = record_in(state, "units", who)
        if has_claim(unit):
            may_clash |= numbers_in(state, "cells")[unit["aim"]] != EMPTY
            mark_claim(state, who, unit)
    if rarely(state["has_fog"] != 0):
        may_clash |= call(state["reveal_unseen"], state, 0, 0, 0) != 0
    if rarely(may_clash):
        settle_clashes(state)


@cold
def settle_clashes(state: np.void) -> None:
    """Wherever two units claim one cell, the older claim is now the one on the board."""
    for index in range(state["earlier_claims"], state["claim_count"]):
        who = numbers_in(state, "claims")[index]
        unit = record_in(state, "units", who)
        rival = CLAIMED - numbers_in(state, "cells")[unit["aim"]]
        if rival == who:
            continue
        other = record_in(state, "units", rival)
        losers, due = verdict(state, other, unit["due"])
        if losers & EARLIER:
            cancel(state, rival, due)
        if losers & LATER:
            cancel(state, who, due)
        if losers == LATER:
            mark_claim(state, rival, other)
        elif losers == EARLIER:
            mark_claim(state, who, unit)


@inlined
def verdict(state: np.void, earlier: np.void, due: int) -> tuple[int, int]:
    """Which orders become waits, and until when. The later one would end at `due`."""
    if earlier["issued"] != state["time"]:
        return LATER, state["time"] + 1
    losers = LATER | EARLIER
    if state["clash"] == Clash.RANDOM.value:
        losers = EARLIER if below(state, 2) else LATER
    elif state["clash"] == Clash.ALTERNATE.value:
        losers = EARLIER if state["clash_turn"] else LATER
        state["clash_turn"] ^= 1
    return losers, min(due, earlier["due"])


@cold
def cancel(state: np.void, who: int, due: int) -> None:
    unit = record_in(state, "units", who)
    drop_order(state, unit)
    unit["clashes"] |= 1
    reschedule(state, who, due)
    if state["event_capacity"]:
        note(state, Event.CLASH.value, unit["id"], unit["aim_x"], unit["aim_y"], due, 0)
