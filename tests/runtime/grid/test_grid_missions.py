"""Seeded placement, recordings, and the largest games."""

import random
from collections import Counter

from grid.grid_games import drawn, ending, evaluator_of, events_of, model_of
from grid.random_missions import mission

from warlang.runtime.evaluation.evaluator import NOBODY
from warlang.runtime.evaluation.lineup import Variation
from warlang.runtime.worlds.grid.events import Event


def test_each_free_cell_of_a_region_is_drawn_as_often():
    evaluator = evaluator_of(
        model_of(f"""{drawn(["....", ".#..", "...."])}
        region Camp = (0, 0)..(2, 1)
        side blue {{ place Post in Camp }}
        side red {{ place Post at (2, 0) }}""")
    )
    drawn_cells = Counter(ending(evaluator, seed)[2][0][:2] for seed in range(2000))
    assert set(drawn_cells) == {(0, 0), (1, 0), (0, 1), (2, 1)}
    assert all(430 < count < 570 for count in drawn_cells.values())


def test_a_wide_region_is_filled_to_its_edges_and_no_farther():
    model = model_of("""
    map 200 x 2
    region Line = (63, 1)..(128, 1)
    side blue { place 70 Post in Line }
    side red { place Post at (0, 0) }""")
    cells = {(x, y) for x, y, _ in ending(evaluator_of(model))[2].values()}
    assert cells == {(0, 0), *((x, 1) for x in range(63, 129))}


def test_a_recording_replays_to_the_end_without_any_rule():
    rng, kinds = random.Random(8), set()
    for seed in range(60):
        evaluator, units, dues = evaluator_of(model_of(mission(rng))), {}, {}
        for time, kind, who, (x, y, third, fourth) in events_of(evaluator, seed):
            kinds.add(kind)
            if kind in (Event.MOVE, Event.STRIKE):
                assert dues[who] == (x, y, time)
            match kind:
                case Event.ARRIVAL:
                    units[who] = x, y, third
                case Event.MOVE:
                    units[who] = x, y, units[who][2]
                case Event.STRIKE if third >= 0:
                    units[third] = *units[third][:2], fourth
                case Event.DEATH:
                    assert units.pop(who) == (x, y, 0)
                case Event.STEP_ORDER | Event.STRIKE_ORDER:
                    dues[who] = x, y, third
        assert units == ending(evaluator, seed)[2]
    assert kinds == {kind for kind in Event if kind <= Event.DEATH}


def test_the_longest_path_on_the_largest_map():
    gaps = ("#" * 511 + ".", "." + "#" * 511)
    rows = [gaps[y // 2 % 2] if y % 2 else "." * 512 for y in range(512)]
    model = model_of(f"""{drawn(rows)}
    side blue {{ place Light at (0, 0), control Rush }}
    side red {{ place Post at (0, 510) }}
    limit 80 ticks""")
    assert ending(evaluator_of(model))[2][0] == (10, 0, 4)


def test_the_most_units_on_the_largest_map():
    model = model_of("""
    map 512 x 512
    region West = (508, 0)..(509, 511)
    region East = (510, 0)..(511, 511)
    region Rest = (0, 0)..(500, 511)
    side blue { place 1024 Heavy in West, place 1024 Base in Rest, control Rush }
    side red { place 1024 Base in Rest, place 1024 Barracks in East }
    limit 5 ticks""")
    _, _, survivors = ending(evaluator_of(model))
    assert len(survivors) == 4096 - 512
    assert not any(x == 510 for x, _, _ in survivors.values())


def test_the_largest_stats_and_limit():
    model = model_of("""
    map 512 x 512
    unit Gun { hp 1, damage 10000000, range 10000000, attack 10000000 ticks }
    side blue { place Gun at (0, 0), control Rush }
    side red { place Post at (511, 511) hp 10000000 }
    limit 10000000 ticks""")
    assert ending(evaluator_of(model)) == (10_000_000, 0, {0: (0, 0, 1)})


def test_jitter_moves_mobile_units_by_so_many_steps_and_never_past_a_wall():
    evaluator = evaluator_of(
        model_of('''map """
          .#...
          .#...
          .....
        """
        side blue { place Light at (0, 0), place Post at (4, 0), control Stand }
        side red { place Light at (3, 0), control Stand }
        limit 1 tick''')
    )
    starts = evaluator.play(NOBODY, range(200), variation=Variation(2), survivors=True).survivors[
        0, 0
    ]
    cells = [set(starts[["x", "y"]][:, who].tolist()) for who in range(3)]
    assert cells[0] == {(0, 0), (0, 1), (0, 2)}
    assert cells[1] == {(4, 0)}
    assert cells[2] == {(3, 0), (2, 0), (3, 1), (2, 1), (4, 1), (3, 2)}
