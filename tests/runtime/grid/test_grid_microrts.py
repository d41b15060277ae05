"""Games that must end as they do in MicroRTS.

Those in `games/` were drawn at random, and `expected.jsonl` has MicroRTS's own results for them.
"""

import json
import random

import pytest
from grid.grid_games import HERE, evaluator_of, events_of, orders_of, peer

import warlang

GAMES = HERE / "games"
EXPECTED = [json.loads(line) for line in (GAMES / "expected.jsonl").read_text().splitlines()]


def summary(scenario):
    result = scenario.play()
    alive = [[unit.id, unit.x, unit.y, unit.hp] for unit in result.units]
    return result.ticks, result.winner, alive


@pytest.mark.parametrize("game", EXPECTED, ids=lambda game: game["name"])
def test_a_kept_game_ends_as_in_microrts(game):
    scenario = warlang.load(GAMES / f"{game['name']}.war")
    assert summary(scenario) == (game["ticks"], game["winner"], game["alive"])


def test_fresh_games_have_the_orders_and_the_end_of_microrts(tmp_path):
    microrts, rng = peer(), random.Random(20)
    games = [microrts.random_game(rng, f"game{n}", 24 if n % 6 else 100) for n in range(120)]
    for game in microrts.write_games(tmp_path, games, orders=True):
        scenario = warlang.load(tmp_path / f"{game['name']}.war")
        assert orders_of(events_of(evaluator_of(scenario.model))) == game["orders"], game["name"]
        assert summary(scenario) == (game["ticks"], game["winner"], game["alive"]), game["name"]
