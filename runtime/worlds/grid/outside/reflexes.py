"""Binds a side whose orders come from outside by its `always` lines."""

import numpy as np

from warlang.runtime.native.jit import callback
from warlang.runtime.native.memory import callback_signature, record_in
from warlang.runtime.worlds.grid.actions.orders import follow_request, stamp
from warlang.runtime.worlds.grid.rules.turns import apply, hide_secrets
from warlang.runtime.worlds.grid.senses import living, member
from warlang.runtime.worlds.grid.state.layout import STATE
from warlang.runtime.worlds.grid.state.wheel import set_free, unset_free
from warlang.runtime.worlds.referee import consult_reflexes


@callback(callback_signature(STATE))
def take_reflexes(state: np.void, side: int, _second: int, _third: int) -> int:
    """As `decide` and `apply`, but a unit that no reflex gives an order stays free.

    Call it once a tick, before the side is given COMMANDs for the units that are still free.
    """
    state["turn"], state["earlier_claims"] = side, state["claim_count"]
    hide_secrets(state, side)
    for index in range(living(state, side)):
        who = member(state, side, index)
        unit = record_in(state, "units", who)
        if not unset_free(state, who, side):
            continue
        if consult_reflexes(state, who, unit["id"], unit["squad"]):
            stamp(state, unit)
            state["decisions"] += 1
            follow_request(state, who, unit)
        else:
            set_free(state, who, side)
    apply(state)
    return 0
