import json
import shutil
import subprocess
from itertools import combinations
from pathlib import Path
from xml.etree import ElementTree

import pytest

import warlang
from warlang.cli import main
from warlang.export import btcpp, to_btcpp, to_dot, to_svg
from warlang.games.controllers import team_of
from warlang.games.foreign import adopt

CASES = Path(__file__).with_name("cases")
SOURCE = CASES / "controllers.war"
SVG = "{http://www.w3.org/2000/svg}"
needs_graphviz = pytest.mark.skipif(not shutil.which("dot"), reason="Graphviz is not installed")


@pytest.fixture(scope="module")
def controllers():
    return warlang.load(SOURCE).controllers


def drawn_by_graphviz(exported):
    dot = to_dot(exported).encode()
    done = subprocess.run(["dot", "-Tjson"], input=dot, capture_output=True, check=True)
    assert not done.stderr
    return json.loads(done.stdout)


@pytest.mark.parametrize("case", sorted(CASES.glob("*.*.expected")), ids=lambda case: case.stem)
def test_the_command_prints_the_snapshot(case, capsys):
    name, format = case.stem.split(".")
    assert main(["export", str(SOURCE), name, "--to", format]) == 0
    assert capsys.readouterr().out == case.read_text("utf-8")


@pytest.mark.parametrize(
    ("words", "message"),
    [(["red", "--to", "btcpp"], "`Skirmish` is a rule base"), (["kite"], "did you mean `Kite`")],
)
def test_what_cannot_be_exported_is_explained(words, message, capsys):
    assert main(["export", str(SOURCE), *words]) == 1
    printed = capsys.readouterr()
    assert message in printed.err
    assert not printed.out


@pytest.mark.parametrize("name", ["Kite", "Feint", "Phases", "Awkward", "Rush"])
def test_btcpp_declares_all_that_it_uses(controllers, name):
    root = ElementTree.fromstring(to_btcpp(controllers[name]))
    trees = {tree.get("ID"): tree for tree in root.findall("BehaviorTree")}
    (model,) = root.findall("TreeNodesModel")
    ports = {leaf.get("ID"): {port.get("name") for port in leaf} for leaf in model}
    assert root.attrib == {"BTCPP_format": "4", "main_tree_to_execute": name}
    assert len(ports) == len(model)
    assert not {"name", "ID"} & set().union(*ports.values())
    assert not {"Sequence", "Sleep"} & set(ports)
    for tree in trees.values():
        (top,) = tree
        for element in top.iter():
            if element.tag == "SubTree":
                assert element.get("ID") in trees
            elif element.tag in ("Inverter", "Repeat"):
                assert len(element) == 1
            elif not len(element) and element.tag not in btcpp.BUILT_IN_TAGS:
                assert set(element.attrib) - {"_onSuccess"} == ports[element.tag]


def test_a_reactive_tree_has_copies_in_place_of_repeat():
    _, (tree,) = adopt(warlang.load(SOURCE).model, ["reactive tree T { repeat 2 { Hurt, Rush } }"])
    (top,) = ElementTree.fromstring(to_btcpp(tree)).find("BehaviorTree")
    assert top.tag == "ReactiveSequence"
    assert [child.tag for child in top] == ["Hurt", "SubTree", "Hurt", "SubTree"]


@pytest.mark.parametrize("words", [[], ["blue"], ["Kite", "Feint", "Kite"]])
def test_a_team_is_one_document_in_which_each_tree_keeps_its_kind(words, capsys):
    assert main(["export", str(SOURCE), *words, "--to", "btcpp"]) == 0
    root = ElementTree.fromstring(capsys.readouterr().out)
    tops = {tree.get("ID"): tree[0].tag for tree in root.findall("BehaviorTree")}
    assert (tops["Kite"], tops["Feint"]) == ("ReactiveFallback", "Sequence")
    assert len(tops) == len(root.findall("BehaviorTree"))
    assert {each.get("ID") for each in root.iter("SubTree")} == set(tops) - {"Kite", "Feint"}
    leaves = [leaf.get("ID") for leaf in root.find("TreeNodesModel")]
    assert len(leaves) == len(set(leaves))


def test_the_picture_of_a_team_says_whom_each_controller_serves(controllers):
    team = {"Heavy": controllers["Kite"], "a": controllers["Skirmish"], "b": controllers["Kite"]}
    texts = set(ElementTree.fromstring(to_svg(team)).itertext())
    assert {"reactive tree Kite, for Heavy, b", "rules Skirmish, for a"} <= texts


@needs_graphviz
def test_graphviz_draws_a_cluster_for_each_member(controllers):
    graph = drawn_by_graphviz(team_of(controllers["Kite"].model, 1))
    clusters = {each["label"]: len(each["nodes"]) for each in graph["objects"] if "nodes" in each}
    assert clusters == {"rules Skirmish, for red": 4, "tree Awkward, for Worker": 11}


def test_btcpp_gives_numbers_in_base_units():
    scenario = warlang.load(Path(__file__).parents[2] / "examples" / "air.war")
    _, (tree,) = adopt(
        scenario.model, ["tree Shoot { sequence { Within(Bandit, 45 km), Search } }"]
    )
    root = ElementTree.fromstring(to_btcpp(tree))
    assert root.find(".//Within").attrib == {"who": "Bandit", "reach": "45000"}
    assert root.find(".//input_port[@name='reach']").text == "in m"


@needs_graphviz
@pytest.mark.parametrize("name", ["Kite", "Feint", "Phases", "Awkward", "Skirmish"])
def test_graphviz_draws_the_same_words_as_our_picture(controllers, name):
    graph = drawn_by_graphviz(controllers[name])
    drawn = {op["text"] for node in graph["objects"] for op in node["_ldraw_"] if op["op"] == "T"}
    ours = {
        text.text for text in ElementTree.fromstring(to_svg(controllers[name])).iter(f"{SVG}text")
    }
    assert len(graph["edges"]) == len(graph["objects"]) - 1
    assert drawn - {name} <= ours
    assert len(drawn) > 3


@pytest.mark.parametrize("name", ["Kite", "Feint", "Phases", "Awkward", "Skirmish", "Rush"])
def test_no_box_of_a_picture_covers_another_or_leaves_the_sheet(controllers, name):
    picture = ElementTree.fromstring(to_svg(controllers[name]))
    boxes = [
        [float(rectangle.get(each)) for each in ("x", "y", "width", "height")]
        for rectangle in picture.iter(f"{SVG}rect")
        if rectangle.get("x")
    ]
    assert boxes
    for x, y, width, height in boxes:
        assert 0 < x < x + width < float(picture.get("width"))
        assert 0 < y < y + height < float(picture.get("height"))
    for one, other in combinations(boxes, 2):
        assert any(
            one[n] + one[n + 2] < other[n] or other[n] + other[n + 2] < one[n] for n in (0, 1)
        )


def test_the_deepest_tree_exports():
    deep = "Idle"
    for level in range(97):
        deep = f"{('selector', 'sequence')[level % 2]} {{ Idle, {deep} }}"
    tree = warlang.loads(f"{SOURCE.read_text('utf-8')}\ntree Deep {{ {deep} }}").trees["Deep"]
    assert to_svg(tree).count(">Idle<") == to_dot(tree).count('"Idle"') == 98
    assert to_btcpp(tree).count("<Idle />") == 98
