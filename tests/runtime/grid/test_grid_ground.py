"""Slow ground and lines of sight, against plain versions of their rules."""

import heapq
import random
from fractions import Fraction
from itertools import pairwise
from math import ceil, dist

import pytest
from attrs import evolve
from grid.grid_games import DIRECTIONS, drawn, evaluator_of, events_of, model_of, orders_of
from grid.test_grid_paths import random_chase

from warlang.runtime.worlds.grid.events import Event
from warlang.runtime.worlds.grid.paths import finders
from warlang.runtime.worlds.setup import Ground


def quickest_step(start, goals, free, slowness):
    costs, edge = {}, [(slowness[goal], goal) for goal in goals & free]
    heapq.heapify(edge)
    while edge:
        cost, (x, y) = heapq.heappop(edge)
        if (x, y) not in costs:
            costs[x, y] = cost
            for cell in {(x + across, y + down) for across, down in DIRECTIONS} & free:
                heapq.heappush(edge, (cost + slowness[cell], cell))
    steps = [(start[0] + across, start[1] + down) for across, down in DIRECTIONS]
    return min((step for step in steps if step in costs), key=costs.get, default=None)


def on_random_ground(rng, model, slowness):
    """The model with these kinds of ground strewn over its map, and each cell's slowness."""
    terrain, kinds = model.setup.terrain, (10, *slowness)
    cells = [(x, y) for y in range(terrain.height) for x in range(terrain.width)]
    strewn = bytes(rng.choices(range(len(kinds)), [6, 1, 2, 1][: len(kinds)], k=len(cells)))
    grounds = tuple(Ground(f"Slows{each}", each) for each in slowness)
    setup = evolve(model.setup, terrain=evolve(terrain, grounds=grounds, ground_of_cell=strewn))
    return evolve(model, setup=setup), {
        cell: kinds[kind] for cell, kind in zip(cells, strewn, strict=True)
    }


@pytest.mark.parametrize(
    "tenths", [(12, 20, 70), (15, 20, 160), (30,), (20, 100), (30, 50, 70)], ids=str
)
@pytest.mark.parametrize("shape", [(2, 30), (12, 12), (70, 6)], ids=str)
def test_each_step_is_the_first_of_the_quickest_path_and_takes_its_time(shape, tenths, monkeypatch):
    monkeypatch.setattr(finders, "wavefronts_pay", lambda *_: True)
    rng, steps = random.Random(str(shape)), 0
    for _ in range(8):
        text, free, goals_of = random_chase(rng, *shape)
        model = model_of(text.replace("limit 100", "limit 250"))
        model, slowness = on_random_ground(rng, model, tenths)
        evaluator, cells, setup = evaluator_of(model), {}, model.setup
        events = events_of(evaluator)
        has_wavefronts = evaluator.worker().arena.state["ground_count"] > 0
        assert has_wavefronts == (12 not in tenths)
        for time, kind, who, (x, y, due, _) in events:
            if kind in (Event.STEP_ORDER, Event.WAIT_ORDER) and cells[who] not in goals_of[who]:
                step = (x, y) if kind is Event.STEP_ORDER else None
                assert step == quickest_step(cells[who], goals_of[who], free, slowness)
            if kind is Event.STEP_ORDER:
                move = setup.types[setup.placements[who].type].stats["move"]
                assert due - time == ceil(move * slowness[x, y] / 10)
                steps += 1
            if kind is Event.MOVE:
                free.add(cells[who])
            if kind in (Event.ARRIVAL, Event.MOVE):
                cells[who] = x, y
            if kind in (Event.ARRIVAL, Event.STEP_ORDER):
                free.remove((x, y))
        assert events_of(evaluator) == events, "with the guides of the first game"
        assert events_of(evaluator_of(model, shortcuts=False)) == events, "with no wavefronts"
    assert steps > 20


@pytest.mark.parametrize("tenths", [(), (30,), (12, 70)], ids=str)
def test_a_unit_that_sneaks_takes_the_quickest_path_out_of_range(tenths):
    rng, detours = random.Random(1), 0
    cells = {(x, y) for x in range(16) for y in range(16)}
    for _ in range(40):
        start, other, point, *turrets = rng.sample(sorted(cells), 9)
        model = model_of(f"""map 16 x 16
        tree Plan {{ Sneak{point} }}
        side blue {{ place Walker at {start}, place Walker at {other}, control Plan }}
        side red {{ {", ".join(f"place Turret at {cell}" for cell in turrets)}, control Stand }}
        limit 1 tick""")
        model, slowness = on_random_ground(rng, model, tenths)
        fire = {cell for cell in cells if any(dist(cell, turret) <= 2 for turret in turrets)}
        free = cells - {start, other, *turrets}
        goals = {cell for cell in cells if dist(cell, point) <= 1}
        events = events_of(evaluator_of(model))
        steps = {who: tuple(at[:2]) for _, kind, who, at in events if kind is Event.STEP_ORDER}
        for who, cell in enumerate((start, other)):
            plain, safe = (quickest_step(cell, goals, way, slowness) for way in (free, free - fire))
            assert steps.get(who) == (None if cell in goals else safe or plain)
            detours += safe not in (None, plain)
            free.discard(steps.get(who))
    assert detours > 5


def test_a_path_may_cost_more_than_16_bits_hold():
    bog = "terrain Bog = (1, 0)..(89, 1) { slows 100 }\nterrain Ford = (0, 2)..(79, 2) { slows 70 }"
    model = model_of(f"""map 90 x 3\n{bog}\nterrain Mire = (80, 2)..(89, 2) {{ slows 100 }}
    side blue {{ place Light at (0, 0), control Rush }}
    side red {{ place Base at (89, 0) }}
    limit 3000 ticks""")
    evaluator = evaluator_of(model)
    for _ in range(3):  # A guide is built after the first searches.
        steps = [words for _, _, words in orders_of(events_of(evaluator))]
        assert steps[:4] == ["down", "down", "right", "right"]


def is_in_sight(one, other, walls):
    """Just before and just after each point where the line could cross an edge."""
    parts = 2 * max(abs(one[0] - other[0]), 1) * max(abs(one[1] - other[1]), 1)
    points = [Fraction(2 * index + 1, 2 * parts) for index in range(parts)]
    crossed = [one] + [
        tuple(round(a + (b - a) * part) for a, b in zip(one, other, strict=True)) for part in points
    ]
    corners = [{(a[0], b[1]), (b[0], a[1])} for a, b in pairwise(crossed)]
    return not walls & set(crossed) and not any(corner <= walls for corner in corners)


def test_a_line_of_sight_is_blocked_by_what_it_crosses():
    rng, answers = random.Random(3), set()
    for _ in range(120):
        mine, other, *walls = rng.sample([(x, y) for x in range(7) for y in range(7)], 12)
        rows = [["#" if (x, y) in walls else "." for x in range(7)] for y in range(7)]
        model = model_of(f"""{drawn(rows)}
        tree Ask {{ sequence {{ Foe.in_sight, Pause(1 tick) }} }}
        side blue {{ place Turret at {mine}, control Ask }}
        side red {{ place Post at {other} }}
        limit 1 tick""")
        events = events_of(evaluator_of(model))
        (due,) = [values[2] for _, kind, _, values in events if kind is Event.WAIT_ORDER]
        assert (due == 1) == is_in_sight(mine, other, set(walls)), (mine, other, walls)
        answers.add(due)
    assert len(answers) == 2
