"""Every step of random games is the one that the rules give, by a plain breadth-first search."""

import random
from collections import Counter

import pytest
from grid.grid_games import DIRECTIONS, drawn, evaluator_of, events_of, model_of

from warlang.runtime.worlds.grid.events import Event

# The state's fields for each way of guiding a search. A price of 0 builds a table at once.
GUIDES = {
    "true tables": {"table_price": 0},
    "open tables": {"table_price": 2**60},
    "a switch in mid-search": {"table_price": 60},
    "a full cache": {"table_price": 0, "most_tables": 2},
}
# Maps are cut into strips 64 cells wide.
SHAPES = ((1, 40), (40, 1), (12, 12), (63, 5), (64, 6), (65, 7), (128, 5), (140, 6), (7, 90))


def rule_step(start, goals, free):
    """The first step of the shortest path, or None."""
    reached = goals & free
    edge = set(reached)
    while edge:
        for across, down in DIRECTIONS:
            if (start[0] + across, start[1] + down) in edge:
                return start[0] + across, start[1] + down
        edge = {(x + across, y + down) for x, y in edge for across, down in DIRECTIONS}
        edge = (edge & free) - reached
        reached |= edge
    return None


def random_chase(rng, width, height, fences=()):
    """Blue units of several kinds make for a target or a region, past walls and each other."""
    cells = [(x, y) for y in range(height) for x in range(width) if (x, y) not in fences]
    rng.shuffle(cells)
    rows, walls = [["."] * width for _ in range(height)], rng.choice([0, 0.05, 0.15, 0.25])
    for x, y in fences:
        rows[y][x] = "#"
    zone = {cells.pop() for _ in range(3)}
    left, top = rng.randrange(width), rng.randrange(height)
    right, bottom = min(left + 5, width - 1), min(top + 3, height - 1)
    for x, y in zone:
        rows[y][x] = "Z"
    for _ in range(int(walls * len(cells))):
        x, y = cells.pop()
        rows[y][x] = "#"
    free = {*cells, *zone}
    target, point, reach = (
        cells.pop(),
        (rng.randrange(width), rng.randrange(height)),
        rng.randint(2, 6),
    )

    def disc(centre, radius):
        return {(x, y) for x, y in free if (x - centre[0]) ** 2 + (y - centre[1]) ** 2 <= radius**2}

    kinds = {
        "Light": ("Attack(Foe)", disc(target, 1)),
        "Archer": ("Attack(Foe)", disc(target, reach)),
        "Worker": (f"Visit{point}", disc(point, 1)),
        "Heavy": ("Enter(Zone)", zone),
        "Ranged": (
            "Enter(Box)",
            {(x, y) for x, y in free if left <= x <= right and top <= y <= bottom},
        ),
    }
    placed = rng.choices(list(kinds), k=min(len(cells) // 5, 20))
    lines = [f"place {kind} at {cells.pop()}" for kind in placed]
    lines += [f"control {kind} with {kind}Plan" for kind in dict.fromkeys(placed)]
    text = "\n".join(
        [
            drawn(rows),
            f'region Zone on "Z"\nregion Box = ({left}, {top})..({right}, {bottom})',
            f"unit Archer {{ hp 1, damage 1, range {reach}, move 9 ticks, attack 50 ticks }}",
            *(f"tree {kind}Plan {{ {action} }}" for kind, (action, _) in kinds.items()),
            f"side blue {{ {', '.join(lines)} }}",
            f"side red {{ place Post at {target} hp 10000 }}\nlimit 100 ticks",
        ]
    )
    return text, free, [kinds[kind][1] for kind in placed]


def check_steps(events, free, goals_of, seen):
    cells = {}
    for _, kind, who, (x, y, *_) in events:
        if kind in (Event.STEP_ORDER, Event.WAIT_ORDER) and cells[who] not in goals_of[who]:
            step = (x, y) if kind is Event.STEP_ORDER else None
            assert step == rule_step(cells[who], goals_of[who], free)
            seen[kind] += 1
        if kind is Event.MOVE:
            free.add(cells[who])
        if kind in (Event.ARRIVAL, Event.MOVE):
            cells[who] = x, y
        if kind in (Event.ARRIVAL, Event.STEP_ORDER):
            free.remove((x, y))


@pytest.mark.parametrize("shape", SHAPES, ids=str)
def test_each_step_is_the_first_of_the_best_shortest_path(shape):
    rng, seen = random.Random(str(shape)), Counter()
    for _ in range(8):
        text, free, goals_of = random_chase(rng, *shape)
        model = model_of(text)
        events = events_of(evaluator_of(model))
        check_steps(events, free, goals_of, seen)
        assert events_of(evaluator_of(model, shortcuts=False)) == events, "with no shortcut"
        for name, fields in GUIDES.items():
            evaluator = evaluator_of(model, shortcuts=False)
            for field, value in fields.items():
                evaluator.worker().arena.state[field] = value
            assert events_of(evaluator) == events, name
    assert seen[Event.STEP_ORDER] > 20 and seen[Event.WAIT_ORDER] > 0


def round_a_long_wall(width, limit):
    rows = ["." * width, "#" * (width - 1) + ".", "." * width]
    return model_of(f"""{drawn(rows)}
    side blue {{ place Light at (0, 0), control Rush }}
    side red {{ place Post at (0, 2) }}
    limit {limit} ticks""")


def test_a_unit_on_a_winding_way_earns_a_table_as_it_walks():
    model = round_a_long_wall(width=40, limit=160)
    evaluator = evaluator_of(model, shortcuts=False)
    state = evaluator.worker().arena.state
    state["table_price"] = 1000  # more than any one search costs
    events_of(evaluator)
    assert state["table_count"] == 1


@pytest.mark.parametrize("width", [30, 70])
def test_a_borrowed_table_gives_the_same_steps(width):
    rng, borrowed = random.Random(width), 0
    fences = {(x, 4) for x in range(width - 3)} | {(x, 9) for x in range(3, width)}
    for _ in range(12):
        text, free, goals_of = random_chase(rng, width, 14, fences)
        evaluator = evaluator_of(model_of(text), shortcuts=False)
        arena = evaluator.worker().arena
        arena.state["table_price"] = 300
        for _ in range(2):  # The second game meets tables that were lent to other units.
            check_steps(events_of(evaluator), set(free), goals_of, Counter())
        borrowed += arena.block.array("tables")["is_borrowed"].sum()
    assert borrowed > 50
