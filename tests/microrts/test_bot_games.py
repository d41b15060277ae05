"""Two of our bots play each other through MicroRTS's own `SocketAI`, as they do in our engine."""

from contextlib import ExitStack

import pytest
from hosting import Match, arena, host, map_text
from serving import serving

import warlang
from warlang.api.importer import import_map

# It resumes, so each unit's place in it must last from one request to the next.
PATIENT = """
tree Patient {
  selector {
    Build(Barracks, 1, 2)
    Gather(2)
    sequence { Train(Worker, 4), wait(7 ticks) }
    sequence { Train(Ranged, 20), Train(Light, 20) }
    sequence { Repel(3), Assault(Foe, 1), wait(3 ticks), Assault(Foe, 0.5) }
    Assault(Foe, 1)
    Scout
  }
}
"""
LIMIT = 900
GAMES = [
    ("8x8/basesWorkers8x8A", "Patient", "WorkerRush"),
    ("16x16/TwoBasesBarracks16x16", "LightRush", "Patient"),
    ("NoWhereToRun9x8", "Patient", "Patient"),
]


def scenario_of(name, blue, red, fog):
    text = import_map(arena().stock_map(name), 2, fog).text.partition("\nlimit ")[0]
    first, second, rest = text.split("control WorkerRush")
    rules = f"\nlimit {LIMIT} ticks\n" + "fog\n" * fog
    return warlang.loads(f"{first}control {blue}{second}control {red}{rest}{rules}{PATIENT}")


def story(game):
    """Every effect, with units known by side and type, since their numbers differ."""
    kept = ("time", "event", "side", "type", "x", "y", "hp", "amount")
    effects = [row for row in game.rows() if row["event"] in ("move", "strike", "death", "stock")]
    return [[row.get(key) for key in kept] for row in effects]


@pytest.mark.parametrize("fog", [False, True])
def test_a_game_through_microrts_is_the_engines_game(tmp_path, fog):
    scenarios, matches = [scenario_of(*game, fog) for game in GAMES], []
    with ExitStack() as stack:
        for number, ((name, *_), scenario) in enumerate(zip(GAMES, scenarios, strict=True)):
            servers = [stack.enter_context(serving(scenario, side=s)) for s in ("blue", "red")]
            (blue, said), (red, _) = servers
            # The second game is on the same two connections.
            for again in range(2):
                trace = tmp_path / f"{number}-{again}.zip"
                players = f"xml:{blue}", f"json:{red}"
                matches.append(Match(arena().stock_map(name), *players, trace, "2:1", fog, LIMIT))
        assert host(matches) == [0] * len(matches)
        assert not [line for line in said if "hung up" not in line]
    for number, match in enumerate(matches):
        ours, theirs = scenarios[number // 2].record(), warlang.replay(match.trace, record=True)
        assert theirs.differs_at is None
        assert story(theirs.recording) == story(ours) and len(story(ours)) >= 100
        assert (theirs.ticks, theirs.winner) == (ours.result.ticks, ours.result.winner)


COUNTER = """
let UnitTable = 2
tree Counter {
  sequence { wait((1 + count(enemies) + 10 * count(resources)) * 1 ticks), approach((11, 2)) }
}
"""


def test_fog_hides_from_sets_and_paths_what_microrts_hides(tmp_path):
    # A Worker counts what it sees at each step, past a wall and then round a hedge of resources.
    hedge = [f"-1 Resource 8 {y} 1" for y in range(1, 6)]
    units = ["0 Worker 0 2", "1 Barracks 2 4", "1 Barracks 3 0", "1 Barracks 5 5", *hedge]
    text, board = map_text(";".join(units), size=(12, 6)), tmp_path / "hedge.xml"
    board.write_text(text.replace("0" * 72, "0" * 36 + "011111000000" + "0" * 24))
    orders = {}
    for fog in (False, True):
        imported = import_map(board, 2, fog).text.partition("\nlimit ")[0]
        imported = imported.replace("let UnitTable = 2", COUNTER).replace("WorkerRush", "Counter")
        scenario = warlang.loads(f"{imported}\nlimit 700 ticks\n" + "fog" * fog)
        match = Match(board, "", "ai.PassiveAI", tmp_path / "game.zip", fog=fog, limit=700)
        with serving(scenario) as (port, _):
            host([match._replace(first=f"xml:{port}")])
        ours, theirs = (
            [(row["time"], row["x"], row["y"]) for row in game.rows() if row["event"] == "move"]
            for game in (scenario.record(), warlang.replay(match.trace).recording)
        )
        assert ours == theirs
        orders[fog] = [cell for _, *cell in ours]
    # Without fog it makes for the gap in the hedge at once.
    assert [4, 1] in orders[False] and [5, 2] in orders[True]
