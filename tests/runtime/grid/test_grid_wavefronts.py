"""Wavefronts give the steps that a guided search does, which other tests hold to the rules."""

import random

import pytest
from grid.grid_games import drawn, evaluator_of, events_of, model_of
from grid.test_grid_ground import on_random_ground
from grid.test_grid_paths import SHAPES, random_chase, round_a_long_wall

from warlang.compiler.frontend import model_from_text
from warlang.runtime.native.jit import callback
from warlang.runtime.native.memory import callback_signature
from warlang.runtime.worlds.grid.events import Event
from warlang.runtime.worlds.grid.paths import finders
from warlang.runtime.worlds.grid.state.layout import BY_GOALS_POCKET, BY_OWN_POCKET, STATE, UNKNOWN

FENCES = (1, 0), (0, 1), (1, 1), (-1, 1)


def check_against_guided(model):
    """Return the number of steps, and whether wavefronts were used."""
    evaluator, guided = evaluator_of(model), evaluator_of(model, shortcuts=False)
    arena = evaluator.worker().arena
    arena.state["winding_steps"] = 2**30  # so that they do not give way
    events = events_of(evaluator)
    assert events == events_of(guided)
    steps = sum(kind is Event.STEP_ORDER for _, kind, *_ in events)
    return steps, arena.block.array("fronts").any()


@pytest.mark.parametrize("shape", [*SHAPES, (64, 64), (63, 64)], ids=str)
def test_on_any_shape_of_map(shape, monkeypatch):
    monkeypatch.setattr(finders, "wavefronts_pay", lambda *_: True)
    rng = random.Random(str(shape))
    seen = [check_against_guided(model_of(random_chase(rng, *shape)[0])) for _ in range(8)]
    assert sum(steps for steps, _ in seen) > 20 and any(
        has_wavefronts for _, has_wavefronts in seen
    )


def fenced_field(rng, width, height):
    """Two armies far apart, with long fences between them."""
    rows = [["."] * width for _ in range(height)]
    for _ in range(12):
        x, y, (across, down) = rng.randrange(width), rng.randrange(height), rng.choice(FENCES)
        for _ in range(rng.randrange(width // 2)):
            if 0 <= x < width and y < height:
                rows[y][x], x, y = "#", x + across, y + down
    free = [(x, y) for y in range(height) for x in range(width) if rows[y][x] == "."]
    corners = {(x, y) for x in (0, width - 1) for y in (0, height - 1)} & set(free)
    cells = list(dict.fromkeys([*sorted(corners), *rng.sample(free, 24)]))
    places = [f"place {rng.choice(['Light', 'Ranged', 'Gun'])} at {cell}" for cell in cells]
    return f"""{drawn(rows)}
    unit Gun {{ hp 1, damage 1, range {rng.choice([2, 9, 30])}, move 9 ticks, attack 9 ticks }}
    side blue {{ {", ".join(places[1:])}, control Rush }}
    side red {{ {places[0]}, control Rush }}
    limit 60 ticks"""


@callback(callback_signature(STATE))
def count_and_give_way(state, _who, _reach, _region):
    state["winding_steps"] += 1
    return UNKNOWN


def searches_too_wide_for(model, windows):
    """How many outgrow the first so many sizes of window."""
    evaluator = evaluator_of(model)
    state = evaluator.worker().arena.state
    state["winding_steps"], state["find_wider"][0, windows - 1] = 2**30, count_and_give_way.address
    events_of(evaluator)
    return state["winding_steps"][0] - 2**30


@pytest.mark.parametrize("tenths", [(), (30,), (15,)], ids=str)
@pytest.mark.parametrize("shape", [(130, 127), (90, 200)], ids=str)
def test_through_wider_windows(shape, tenths):
    rng, widest = random.Random(str(shape)), 0
    for _ in range(4):
        model, _ = on_random_ground(rng, model_of(fenced_field(rng, *shape)), tenths)
        steps, has_wavefronts = check_against_guided(model)
        assert steps > 20 and has_wavefronts
        widest += searches_too_wide_for(model, windows=2)
    assert widest > 0


def test_along_the_longest_lines():
    rng = random.Random(0)
    steps, has_wavefronts = check_against_guided(model_of(fenced_field(rng, 40, 512)))
    assert steps > 20 and has_wavefronts


@pytest.mark.parametrize("pocket", ["goal", "own"])
def test_a_pocket_at_either_end_is_found(pocket):
    ring = [(x, y) for x in range(30, 35) for y in range(30, 35) if {x, y} & {30, 34}]
    inside, outside = ("(32, 32)", "(5, 9)")[:: 1 if pocket == "goal" else -1]
    model = model_of(f"""map 60 x 60
    side blue {{ place Light at {outside}, {", ".join(f"place Post at {at}" for at in ring)}
      control Rush }}
    side red {{ place Post at {inside} }}
    limit 40 ticks""")
    evaluator = evaluator_of(model)
    assert Event.STEP_ORDER not in [kind for _, kind, *_ in events_of(evaluator)]
    blamed = evaluator.worker().arena.block.array("units")["was_cut_off"][0]
    assert blamed == (BY_GOALS_POCKET if pocket == "goal" else BY_OWN_POCKET)


def test_wavefronts_give_way_to_a_guided_search_in_a_maze():
    model = round_a_long_wall(width=70, limit=20)
    evaluator = evaluator_of(model)
    assert events_of(evaluator) == events_of(evaluator_of(model, shortcuts=False))
    assert evaluator.worker().arena.block.array("units")["guided_turns"][0] > 0


@pytest.mark.parametrize("fog", ["", "fog"], ids=["clear", "fog"])
def test_columns_follow_units_that_are_made_hidden_and_killed(fog):
    model = model_from_text(f"""use economy
    map 66 x 5
    side blue {{ place Base at (1, 2), place Worker at (1, 1), stock 9, control WorkerRush }}
    side red {{ place Base at (64, 2), place Worker at (64, 3), stock 9, control RangedRush }}
    resources {{ place Resource at (0, 0) load 20, place Resource at (65, 4) load 20 }}
    clash random
    {fog}""")
    quick, guided = evaluator_of(model), evaluator_of(model, shortcuts=False)
    for seed in range(3):
        events = events_of(quick, seed)
        assert events == events_of(guided, seed)
        assert any(kind is Event.DEATH for _, kind, *_ in events)
    assert quick.worker().arena.block.array("fronts").any()
