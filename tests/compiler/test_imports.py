"""Imports, `--set`, and the single file that a scenario is joined into."""

from pathlib import Path

import pytest

import warlang
from warlang.compiler.genetics.writer import scenario_text
from warlang.runtime.program.controller import Kind, Node

DUEL = Path(__file__).with_name("duel.war").read_text("utf-8")
ARENA = (
    '<rts.PhysicalGameState width="4" height="2"><terrain>AB2A5</terrain></rts.PhysicalGameState>'
)


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text, "utf-8")
    return folder / "main.war"


@pytest.fixture
def project(tmp_path):
    main = DUEL.replace("map 4 x 2", 'map "my army/arena.xml"').replace("Light at (0", "Tank at (0")
    return write(
        tmp_path,
        {
            "main.war": 'use "my army/units.war"\nuse "./my army/../my army/units.war"\n' + main,
            "my army/units.war": 'use "stats.war"\nunit Tank { hp Armour, move 9 ticks }',
            "my army/stats.war": 'use "units.war"\nuse "../main.war"\nlet Armour = 30',
            "my army/arena.xml": ARENA,
        },
    )


def test_files_imported_twice_or_in_a_circle_are_read_once(project):
    setup = warlang.load(project).model.setup
    assert setup.placements[0].hp == 30
    assert setup.terrain.walls == bytes([0, 1, 1, 0, 0, 0, 0, 0])


def test_the_joined_file_needs_no_other(project):
    scenario = warlang.load(project, set={"Armour": 7})
    assert '"' not in str(scenario).replace('"""', "")
    assert warlang.loads(str(scenario)).model.setup == scenario.model.setup
    assert scenario.model.setup.placements[0].hp == 7


def test_an_error_in_an_import_is_located_there(project):
    (project.parent / "my army/stats.war").write_text("let Armour = 3 km + 1")
    with pytest.raises(warlang.WarError) as caught:
        warlang.load(project)
    assert [str(each.span).rsplit("/")[-1] for each in caught.value.problems] == ["stats.war:1:21"]


@pytest.mark.parametrize(
    ("constants", "message"),
    [
        ({"Raech": 4}, "did you mean `Reach`"),
        ({"Reach": "true"}, "`Reach` needs a plain number, but this is a condition"),
        ({"Reach": "4 km"}, "`Reach` needs a plain number, but this is a length"),
        ({"Time": 40}, "give the unit, as in `40 ticks`"),
        ({"Reach": "0,5"}, "a number cannot hold a comma"),
        ({"Reach": "1,2,3"}, "hint: to try several values"),
        ({"Reach": "Time"}, "cannot use another constant"),
        ({"Reach": float("nan")}, "unknown name `NaN`"),
        ({"Reach": "CheckForBases"}, "this must be a constant"),
        ({"": 4}, "unknown constant"),
        ({"Rush": 1}, "`Rush` is a tree, not a constant"),
    ],
)
def test_a_bad_new_value_is_one_error(constants, message):
    with pytest.raises(warlang.WarError) as caught:
        warlang.loads(DUEL + "let Reach = 3\nlet Time = 9 ticks\nlimit Time * Reach", set=constants)
    assert len(caught.value.problems) == 1
    assert message in str(caught.value)


def test_a_new_value_reaches_the_constants_that_use_it():
    text = DUEL + "limit Long\nlet Long = Short * 2\nlet Short = 9 ticks"
    assert warlang.loads(text, set={"Short": "4 ticks"}).model.setup.limit == 8


def test_printed_controllers_read_back_the_same():
    text = (
        DUEL
        + """
        point Home = (0, 1)
        target Foe: enemy = closest(enemies)
        condition Far(who: unit, gap: -2.5..2.5 step 0.1, on: bool) = on and who.distance > gap
        condition Third(share: [1 / 3, 2.01]) = share > 1
        condition Long(way: 0..5 km) = way > 1 km
        action Go(spot: point) = approach(spot)
        tree Pace(n: 1..9, who: enemy) { repeat n { Far(who, -n / 10, true), attack(who) } }
        reactive tree Mixed {
          selector { not Third(1 / 3), Long(2.01 km), Long(1 m), Pace(3, Foe), Go(Home), Rush }
        }
        rules Script {
          rule a priority -2 weight 0.25 { when me.hp < 2 or not Far(me, 0, false) then Go((1, 1)) }
          rule b { when (Third(2.01) or true) and CheckForBases and false then Idle }
          fallback rule c { then wait(3 ticks) }
        }
        """
    )
    scenario = warlang.loads(text)
    printed = [str(scenario.controller(name)) for name in ("Mixed", "Script")]
    assert "Long(2.01 km)" in printed[0]
    assert "repeat 3 { Far(Foe, -0.3, true), attack(Foe) }" in printed[0]
    again = warlang.loads(text + "\n".join(printed).replace("Mixed", "A").replace("Script", "B"))
    assert again.controller("A") == again.controller("Mixed")
    assert again.controller("B") == again.controller("Script")


@pytest.mark.parametrize(
    ("heading", "evolved"),
    [
        ("blue", {"Light", "Heavy", "Light scout", "Heavy scout"}),
        ("blue per type", {"Light", "Heavy", "Light scout", "Heavy scout"}),
        ("blue per role", {"Light", "Heavy", "Light scout", "Heavy scout"}),
        ("blue.scout", {"Light scout", "Heavy scout"}),
        ("blue.Heavy", {"Heavy"}),
    ],
)
def test_the_written_scenario_assigns_a_team_where_evolution_did(heading, evolved):
    places = """place Light at (0, 0), place Heavy at (1, 0), control scout with Rush
      place Light at (0, 1) as scout, place Heavy at (1, 1) as scout"""
    text = DUEL.replace("place Light at (0, 0)", places) + "tree Still { Idle }\n"
    model = warlang.loads(text + f"evolve tree for {heading} {{ against Still, Rush }}").model
    idle = model.controllers["Still"].children[0]
    team = [
        Node(Kind.TREE, 0, (Node(Kind.REPEAT, 2 + n, (idle,)),))
        for n in range(len(model.plan.members))
    ]
    planned = model.plan.lineups[0]
    written = warlang.loads(scenario_text(model, Node(Kind.TEAM, 0, tuple(team)))).model.lineup
    found = set()
    for number, squad in enumerate(model.setup.squads):
        wanted = planned.assignments[planned.assignment_of_squad[number]].controller
        if isinstance(wanted, int):
            wanted = team[wanted]
            found.add(model.setup.types[squad.type].name + " scout" * (squad.role == 0))
        assert written.assignments[written.assignment_of_squad[number]].controller == wanted
    assert found == evolved


def test_a_name_hides_an_attribute_in_every_file_that_will_be_joined(tmp_path):
    far = "condition Far = any(enemies where range > 2)"
    main = write(tmp_path, {"main.war": f'use "far.war"\n{DUEL}let range = 3', "far.war": far})
    assert "not the built-in `range`" in warlang.load(main).model.warnings[0].message


def test_a_name_may_be_an_attribute_that_only_the_standard_library_reads():
    scenario = warlang.loads(DUEL.replace("at (0, 0)", "at (0, 0) as fighter"))
    assert warlang.loads(str(scenario)).model.setup.roles == ("fighter",)


def test_a_new_value_may_name_a_point_that_is_declared_later():
    text = DUEL.replace("at (0, 0)", "at Home") + "let Home = A\npoint A = (0, 0)\npoint B = (1, 1)"
    place = warlang.loads(text, set={"Home": "B"}).model.setup.placements[0].place
    assert (place.x.low, place.y.low) == (1, 1)


@pytest.mark.parametrize(
    "declarations",
    [
        "condition C(n: 1..n) = me.hp > n\nlet n = 5",
        "condition C(D: 1..3) = D(D)\ncondition D(k: 1..3) = me.hp > k",
        "target enemy: enemy = closest(enemies)",
        "target ally(of: ally) = closest(allies where distance(of) < 3)",
    ],
)
def test_a_parameter_or_a_type_may_share_its_name_with_a_declaration(declarations):
    assert warlang.loads(DUEL + declarations).sides == ("blue", "red")


def test_an_argument_measures_from_me_even_when_it_is_used_in_a_query():
    text = """
        target Foe = closest(enemies)
        tree Near(who: unit) { any(allies where distance(who) < 2) }
        tree Top = Near(if distance(Foe) < 3 then lowest(allies, distance(Foe)) else me)
    """
    printed = str(warlang.loads(DUEL + text).controller("Top"))
    assert "if distance(Foe, me) < 3 then lowest(allies, distance(Foe)) else me" in printed


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('map "m.png"', "`warc import FILE` prints a picture"),
        ('map "m.txt"', "not a map in MicroRTS's XML"),
        ('use "m.png"', "a `.png` file cannot be read here"),
    ],
)
def test_a_file_of_another_kind_is_named_as_such(tmp_path, line, message):
    (tmp_path / "m.png").write_bytes(b"\x89PNG\r\n\x1a\n")
    (tmp_path / "m.txt").write_text("..#\n...\n")
    with pytest.raises(warlang.WarError, match=message) as caught:
        warlang.loads(f"{line}\nside blue {{}}\nside red {{}}", folder=tmp_path)
    assert "UTF-8" not in str(caught.value)


def test_control_takes_one_controller():
    with pytest.raises(warlang.WarError, match="takes one controller, not `Rush,Rush`"):
        warlang.loads(DUEL).play(controller="Rush,Rush")
