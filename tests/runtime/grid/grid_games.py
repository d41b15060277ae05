"""Plays and records grid scenarios for tests."""

import re
from pathlib import Path

from hosting import peer_script

from warlang.compiler.frontend import model_from_text
from warlang.runtime.evaluation.evaluator import NOBODY, Evaluator
from warlang.runtime.evaluation.matches import every_match
from warlang.runtime.worlds.grid.events import Event

HERE = Path(__file__).parent
PEER = HERE.parents[3] / "shared" / "peer" / "microrts.py"
DIRECTIONS = {(0, -1): "up", (1, 0): "right", (0, 1): "down", (-1, 0): "left"}


def model_of(text):
    if picture := re.search(r'"""(.*?)"""', text, re.DOTALL):
        width, height = len(picture[1].split()[0]), len(picture[1].split())
    else:
        width, height = map(int, re.search(r"map (\d+) x (\d+)", text).groups())
    uses = (
        f"region Everywhere = (0, 0)..({width - 1}, {height - 1})\ntree Uses = UsesAll(Everywhere)"
    )
    return model_from_text(f'use "kit.war"\n{text}\n{uses}', folder=HERE)


def evaluator_of(model, shortcuts=True):
    return Evaluator(model.setup, model.code, [model.lineup], workers=1, shortcuts=shortcuts)


def ending(evaluator, seed=0):
    """The ticks, the winner's index, and each survivor's (x, y, hp) by id."""
    played = evaluator.play(NOBODY, [seed], survivors=True)
    outcome, units = played.outcomes[0, 0, 0], played.survivors[0, 0, 0].tolist()
    survivors = {who: tuple(map(int, unit[:3])) for who, unit in enumerate(units) if unit[2]}
    return int(outcome["ticks"]), int(outcome["winner"]), survivors


def events_of(evaluator, seed=0):
    """Each of the grid's own events, as (time, kind, unit, four whole values)."""
    events = evaluator.record_match(NOBODY, every_match([0], 1, [seed]).ravel(), None)[0]
    events = events[events["kind"] > 0]
    values = events["values"][:, :4].astype(int).tolist()
    kinds = map(Event, events["kind"].tolist())
    return list(zip(events["time"].tolist(), kinds, events["unit"].tolist(), values, strict=True))


def orders_of(events):
    """Each order as [time, unit, words], in the words of the MicroRTS referee."""
    orders, cells = [], {}
    for time, kind, who, (x, y, *_) in events:
        if kind in (Event.ARRIVAL, Event.MOVE):
            cells[who] = x, y
        elif kind is Event.STEP_ORDER:
            orders.append([time, who, DIRECTIONS[x - cells[who][0], y - cells[who][1]]])
        elif kind in (Event.WAIT_ORDER, Event.STRIKE_ORDER):
            orders.append([time, who, "wait" if kind is Event.WAIT_ORDER else f"attack {x} {y}"])
    return orders


def drawn(rows):
    return 'map """\n' + "\n".join(map("".join, rows)) + '\n"""\n'


def peer():
    return peer_script(PEER)
