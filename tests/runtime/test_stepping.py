"""A game that is stepped from outside, and copied halfway, ends as `play` ends it."""

import random
from importlib.resources import files

import pytest
from grid.economy_games import economy_model, random_game
from grid.grid_games import evaluator_of, model_of
from grid.random_missions import mission

from warlang.compiler.frontend import model_from_text
from warlang.runtime.evaluation.evaluator import NOBODY
from warlang.runtime.evaluation.lineup import Variation
from warlang.runtime.evaluation.stepping import SteppedGame

ENDING = ["ticks", "winner", "reason", "win_line"]


def grid_games():
    rng = random.Random(11)
    for _ in range(40):
        policy = rng.choice(["both", "random", "alternate"])
        yield model_of(f"{mission(rng)}\nclash {policy}"), rng.randrange(2**32), rng.randrange(3)


def economy_games():
    rng = random.Random(12)
    for _ in range(30):
        yield economy_model(random_game(rng)), rng.randrange(2**32), rng.randrange(2)


def air_games():
    model = model_from_text((files("warlang.examples") / "air.war").read_text("utf-8"))
    return [(model, seed, 0) for seed in range(20)]


def living(survivors):
    return survivors[survivors["hp"] > 0].tolist()


@pytest.mark.parametrize("games", [grid_games, economy_games, air_games])
def test_stepping_and_copying_end_as_play_does(games):
    winners = set()
    for model, seed, jitter in games():
        evaluator = evaluator_of(model)
        played = evaluator.play(NOBODY, [seed], variation=Variation(jitter), survivors=True)
        outcome = played.outcomes[0, 0, 0]
        first, second = SteppedGame(evaluator), SteppedGame(evaluator)
        is_over = first.reset(seed, Variation(jitter))
        while not is_over and first.game["time"] < outcome["ticks"] // 2:
            is_over = first.play_tick()
        # The second is somewhere else in its own game when it takes the copy.
        second.reset(seed, Variation())
        second.play_tick()
        second.arena.load(first.arena.save())
        for game in (first, second):
            has_ended = is_over
            while not has_ended:
                has_ended = game.play_tick()
            ending = game.game[["time", *ENDING[1:]]]
            assert ending.tolist() == outcome[ENDING].tolist()
            assert living(game.survivors()) == living(played.survivors[0, 0, 0])
        winners.add(int(outcome["winner"]))
    assert len(winners) > 1
