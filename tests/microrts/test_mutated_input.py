"""Traces and states with a few values changed at random are played or refused, and never crash."""

import random
import re
import zipfile
from collections import Counter

import msgspec
from recorded import TRACES
from serving import TABLES

import warlang
from warlang.microrts.bot import Bot
from warlang.microrts.messages import Pending, State
from warlang.microrts.server import Conversation
from warlang.microrts.traces import read_trace

NUMBERS = [0, 0, 1, 1, 2, 3, 4, 5, 5, 6, -1, 511, 1024, 10**7, -(10**7), 2**31]
ROUNDS = 150
SCENARIO = """
use economy
map 6 x 4
side blue { place Base at (1, 1), stock 5, control Every }
side red { place Worker at (5, 2), control WorkerRush }
reactive tree Every {
  selector { Build(Barracks, 2, 1), Gather(1), Train(Light, 3), Assault(Foe, 1), Charge, Scout }
}
"""


def mutated(text, rng):
    for _ in range(rng.randint(1, 3)):
        number = rng.choice(list(re.finditer(r'(?<=[":])-?\d{1,8}(?=[",}])', text)))
        text = f"{text[: number.start()]}{rng.choice(NUMBERS)}{text[number.end() :]}"
    return text


def test_mutated_traces(tmp_path):
    rng, path, outcomes = random.Random(1), tmp_path / "game.xml", Counter()
    for _ in range(ROUNDS):
        name = rng.choice(["custom_types", "wild_with_chance", "killed_at_work"])
        with zipfile.ZipFile(TRACES / f"{name}.zip") as archive:
            entries = archive.read("game.xml").decode().partition("</entries>")[0]
        text = "<rts.TraceEntry ".join(entries.split("<rts.TraceEntry ")[:9])
        path.write_text(mutated(text, rng) + "</entries></rts.Trace>")
        try:
            outcomes[warlang.replay(path, record=True).differs_at is None] += 1
        except warlang.WarError:
            outcomes["refused"] += 1
    assert len(outcomes) == 3


def test_mutated_states():
    rng, bot, outcomes = random.Random(2), Bot.of(warlang.loads(SCENARIO).model), Counter()
    table, states = msgspec.json.encode(TABLES[2]).decode(), []
    for entry in read_trace(TRACES / "wild.zip")[1]:
        pending = [Pending(each.id, entry.time, each.action) for each in entry.orders[1:]]
        states.append(msgspec.json.encode(State(entry.time, entry.board, pending)).decode())
    for _ in range(ROUNDS):
        lines = [mutated(text, rng).encode() for text in (table, *rng.sample(states, 3))]
        conversation = Conversation(bot, iter(lines).__next__, lambda _: None)
        try:
            for request in ("utt", *[f"getAction {rng.randrange(2)}"] * 3):
                outcomes[b"unitID" in conversation.answer(request.encode())] += 1
        except warlang.WarError:
            outcomes["refused"] += 1
    assert min(outcomes[True], outcomes["refused"]) > 10
