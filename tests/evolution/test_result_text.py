"""A run's files can be evolved again, and then hold only the new result's figures."""

import warlang

NOTE = "# Training fitness is not all that matters here.\n\n"
SCENARIO = """use tactics
let Spears = 2 in 1..3
map 8 x 4
side blue { place Spears Light in West, control Rush }
side red { place 2 Light in East, control Rush }
region West = (0, 0)..(1, 3)
region East = (6, 0)..(7, 3)
clash random
limit 300 ticks
evolve reactive tree for blue { choose Spears, test 40 }
"""


def test_an_earlier_results_figures_go_and_the_authors_comment_stays(tmp_path):
    warlang.loads(NOTE + SCENARIO).evolve(seed=1, games=2000, plans=2, out=tmp_path, report=False)
    for pattern in ("best.war", "plans/*", "tactics/*", "choices/*"):
        run = warlang.load(min(tmp_path.glob(pattern))).evolve(seed=2, evaluations=5)
        assert run.source.partition("\n\n")[2].startswith(NOTE + "use tactics"), pattern
