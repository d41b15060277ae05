"""One search in several scenarios: `on`, `test on`, and the commands' twins of those."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import warlang
from warlang.compiler.scenarios import joined
from warlang.evolution.task import Task
from warlang.grammar.formatter import format_source
from warlang.grammar.source import Source
from warlang.runs.scenarios import with_others
from warlang.runtime.program.controller import Kind, Node
from warlang.runtime.program.genome import Genomes, decode, encode

PRIMITIVES = """use microrts
action Enter(area: region) = enter(area)
action Go(place: cell) = approach(place)
"""
EAST = (
    PRIMITIVES
    + """map 9 x 3
region Trap = (0, 0)..(0, 2)
region Exit = (8, 0)..(8, 2)
region Copse = (2, 0)..(2, 0)
action Hide = enter(Copse)
tree Still { Idle }
side blue { place Light at (4, 1), control Still }
side red { place Base at (4, 0), control Still }
win blue when any(blue where in Exit)
limit 100 ticks
evolve reactive tree for blue {
  from Enter, Go, Hide, Idle, CheckForEnemies
  test 20
  MORE
}
"""
)
# It numbers its primitives and regions in another way, and lacks `Enter`.
WEST = """use microrts
action Spare = wait(2 ticks)
map 7 x 4
region Exit = (0, 0)..(0, 3)
region Trap = (6, 0)..(6, 3)
side blue { place Light at (3, 1), control Rush }
side red { place Base at (6, 0), control Rush }
win blue when any(blue where in Exit)
limit 100 ticks
"""
NORTH = WEST.replace("(0, 0)..(0, 3)", "(0, 0)..(5, 0)").replace("(3, 1)", "(3, 3)")
SHUT = WEST.replace("win blue when any(blue where in Exit)", "win red when elapsed > 5 ticks")
LINES = 'on "maps/west.war"\n  test on "maps/north.war", "maps/shut.war"'
WALKING = 'on "maps/west.war"\nstart Walk }\ntree Walk { Go((1, 1))'
BUDGET = {"seed": 1, "workers": 1, "report": False}


@pytest.fixture
def east(here):
    Path("maps").mkdir()
    for name, text in {"west": WEST, "north": NORTH, "shut": SHUT}.items():
        Path(f"maps/{name}.war").write_text(text)

    def load(more=LINES, *changes):
        text = EAST.replace("MORE", more)
        Path("east.war").write_text(text.replace(*changes) if changes else text)
        return warlang.load("east.war")

    return load


def figures(summary):
    return [(Path(n["file"]).name, n["trained"], n["win_ratio"]) for n in summary["scenarios"]]


EXPECTED = [
    ("east.war", True, 1),
    ("west.war", True, 1),
    ("north.war", False, 1),
    ("shut.war", False, 0),
]


@pytest.mark.parametrize("more", ["", "jitter 0", "method gp", "method elites", "against self"])
def test_a_region_is_known_by_name_and_each_file_says_who_wins(east, more):
    run = east(f"{LINES}\n{more}").evolve(generations=3, **BUDGET)
    assert figures(run.summary()) == EXPECTED and "Enter(Exit)" in run.best
    assert run.test.win_ratio == 1


def test_what_cannot_go_to_every_map_is_left_out_with_a_note(east):
    model = joined(east().model)
    offered = [model.productions[number] for number in model.plan.primitives]
    assert {each.name for each in offered} == {"Enter", "Idle", "CheckForEnemies"}
    assert str(offered[-1].parameters[0].domain) == "[Trap, Exit]"
    assert model.notes == (
        "Left out `Hide`, as `maps/west.war` has no region `Copse`.",
        "Left out `Go`, as a cell means nothing on another map.",
    )


def test_cells_stay_where_only_the_forces_differ(east):
    Path("more.war").write_text(str(east("")).replace("Base at (4, 0)", "Heavy at (7, 0)"))
    assert joined(east('on "more.war"').model).notes == ()


def test_games_go_round_the_scenarios_and_end_as_they_do_in_each_alone(east):
    task = Task.of(joined(east('on "maps/west.war", "maps/shut.war"').model), 1, 1)
    still = task.model.controllers["Still"]
    enter = warlang.loads(str(east("")) + "tree Out { Enter(Exit) }").controller("Out").node
    teams = [Node(Kind.TEAM, 0.0, (each,)) for each in (still, enter)]
    matches = task.games(task.fresh_seeds("any", 12))
    assert np.bincount((matches["seed"] % 3).astype(int)).tolist() == [4, 4, 4]
    for team in teams:
        genomes = Genomes.of([encode(team)])
        together = task.evaluator.play_matches(genomes, matches).outcomes
        for match, outcome in zip(matches, together, strict=True):
            scenario = int(match["seed"] % 3)
            own = Genomes.encoded([task.team_in(scenario, decode(genomes[0]))])
            alone = task.alone(scenario).evaluator.play_matches(own, np.array([match]))
            assert alone.outcomes[0] == outcome
    assert set(together["winner"].tolist()) == {0, 1}


def test_the_folder_stands_alone_and_resumes(east, warc):
    east("")
    files = "east.war maps/west.war --test-on maps/north.war,maps/shut.war"
    start = f"evolve {files} --seed 1 --workers 1 --json"
    whole = json.loads(warc(f"{start} --generations 4 --out whole").stdout)
    assert figures(whole) == EXPECTED
    assert "Each scenario" in Path("whole/report.html").read_text()
    warc(f"{start} --generations 2 --out half --no-report")
    again = "--resume --out moved --workers 1 --no-report --json"
    shutil.move("half", "moved")
    changed = warc(f"evolve east.war maps/shut.war --test-on maps/north.war {again}")
    assert "have changed" in changed.stderr
    shutil.rmtree("maps")
    assert figures(json.loads(warc(f"evolve east.war {again} --generations 3").stdout)) == EXPECTED
    Path("east.war").unlink()
    resumed = json.loads(warc(f"evolve moved/resolved.war {again} --generations 4").stdout)
    assert Path("moved/history.csv").read_text() == Path("whole/history.csv").read_text()
    assert figures(resumed)[1:] == EXPECTED[1:]
    for name, winner in {"best": "blue", "best/north": "blue", "best/shut": "red"}.items():
        shutil.copy(f"moved/{name}.war", "copy.war")
        assert warlang.load("copy.war").play(seed=1).winner == winner


def test_the_api_takes_paths_and_scenarios_in_place_of_the_lines(east):
    run = east().evolve(
        on=warlang.loads(NORTH, name="n"), test_on=[Path("maps/west.war")], generations=2, **BUDGET
    )
    assert figures(run.summary()) == [("east.war", True, 1), ("n", True, 1), ("west.war", False, 1)]


def test_a_file_that_a_command_names_leaves_the_other_line(east):
    others = with_others(east().model, ["maps/north.war"], []).others
    assert {n.name: n.is_trained for n in others} == {
        "maps/north.war": True,
        "maps/shut.war": False,
    }


def test_a_name_that_the_first_file_takes_from_the_library_is_left_out(east):
    scenario = east(LINES, "tree Still", "action Idle = wait(3 ticks)\ntree Still")
    assert "`Idle` is something else in `maps/west.war`" in "".join(joined(scenario.model).notes)


def test_set_changes_a_constant_in_each_file_that_has_it(east):
    Path("maps/west.war").write_text("let Time = 9 ticks\n" + WEST.replace("100 ticks", "Time"))
    east(LINES, "limit 100 ticks", "let Time = 9 ticks\nlimit Time")
    model = joined(warlang.load("east.war", set={"Time": "70 ticks"}).model)
    assert [each.model.setup.limit for each in model.others] == [70, 100, 100]


def test_units_that_the_first_scenario_lacks_keep_their_own_lines(east):
    Path("maps/west.war").write_text(
        WEST.replace("place Light", "place Heavy at (5, 3), place Light")
    )
    run = east(LINES, "for blue", "for blue per type").evolve(generations=2, out="out", **BUDGET)
    assert "keep their `control` lines" in "".join(run.findings)
    text = Path("out/best/west.war").read_text()
    assert "control Rush\n  control Light with Evolved" in text


def test_rules_that_learn_play_their_episodes_in_every_scenario(east):
    base = "rules Base1 { rule out { then Enter(Exit) } }\nevolve rules"
    more = (
        'on "maps/west.war", "maps/shut.war"\nstart Base1\nmethod eds { episodes 6, encounters 2 }'
    )
    run = east(more, "evolve reactive tree", base).evolve(generations=1, **BUDGET)
    assert [ratio for *_, ratio in figures(run.summary())] == [1, 1, 0]
    assert run.win_ratio == pytest.approx(2 / 3)


@pytest.mark.parametrize(
    ("more", "west", "message"),
    [
        ('on "nowhere.war"', WEST, "east.war:17:6: error: there is no file `nowhere.war`"),
        ('test on "east.war"', WEST, "17:11: error: the search meets `east.war`, so it is no test"),
        (LINES, WEST.replace("red", "green"), "the sides `blue` and then `red`"),
        (LINES, WEST.replace("(3, 1)", "(30, 1)"), "maps/west.war:6:28: error"),
        (f"{LINES}\nfitness count(blue where in Copse)", WEST, "has no region `Copse`"),
        (WALKING, WEST, "`Walk` cannot be used, as `Walk` states a place"),
        (WALKING, WEST + "tree Walk { Idle }", "not every scenario can use"),
    ],
)
def test_check_finds_what_would_stop_the_search(east, warc, more, west, message):
    Path("east.war").write_text(EAST.replace("MORE", more))
    Path("maps/west.war").write_text(west)
    checked = warc("check east.war")
    assert checked.returncode == 1 and message in checked.stderr


def test_the_lines_are_formatted_and_on_is_still_a_name():
    text = "let on = 5\n\nevolve tree for blue {\n"
    text += '  on "a.war", "b.war"\n  test on "c.war"\n  test on\n}\n'
    assert format_source(Source("a", text.replace('", "', '",\n"'))) == text
