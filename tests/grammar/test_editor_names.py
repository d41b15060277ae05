"""What the editor offers and explains at a `|` in half-typed text."""

from pathlib import Path

import pytest

from warlang.grammar.source import Source
from warlang.lsp.document import Document
from warlang.lsp.entries import markdown

DECLARED = """\
use microrts
let Reach = 3
point Gap = (1, 1)
region Depot = (0, 0)..(1, 1)
target Weakest: enemy = lowest(enemies, hp)
target Buddy: ally = closest(allies)
condition Near(who: unit, cells: 1..8) = who.distance <= cells
action Attack(who: enemy) = attack(who)
rules Plan { rule go { then Idle } }
map 4 x 4
side blue { place Light at (0, 0) as scout, control Rush }
side red { place Light at (3, 3), control Rush }
"""
PICKERS = {"closest", "lowest", "highest"}
PLACES = {"barrier", "far_corner", "last_building", "nearest_unexplored", "next_step", "origin"}
CELL_SETS = {"cells_near", "free_neighbours", "last_seen"}
TYPES = {"Base", "Barracks", "Worker", "Light", "Heavy", "Ranged"}


def at_cursor(text):
    text = f"{DECLARED}{text}\nlimit 100 ticks\n"
    return Document.of(Source("f.war", text.replace("|", "")), Path()), text.index("|")


def offered(text):
    document, offset = at_cursor(text)
    return {entry.name for entry in document.completions(offset)}


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("tree T { Attack(|", {"Weakest", *PICKERS}),
        ("tree T { Attack(|) }", {"Weakest", *PICKERS}),
        ("tree T {\n  selector {\n    Attack(We|ak\n  }\n}", {"Weakest", *PICKERS}),
        ("rules R { rule a { when Near(|", {"Weakest", "Buddy", "me", "barrier", *PICKERS}),
        ("action A(foe: enemy, pal: ally) = attack(|", {"foe", "Weakest", *PICKERS}),
        ("action A = attack(closest(|", {"enemies"}),
        ("action A = enter(|", {"Depot"}),
        ("action A = approach(|", {"Gap", "Weakest", "Buddy", "me", *PLACES, *PICKERS}),
        ("target T: ally = |", {"Buddy", "me", *PICKERS}),
        ("condition C = any(|", {"enemies", "allies", "neutrals", "resources", *CELL_SETS}),
        ("win blue when count(|", {"blue", "red", "scout", "neutrals", "resources"}),
        ("condition C = any(enemies where is |", {*TYPES, "scout", "not", "in"}),
        ("ability Rest { takes 1 tick }\nunit U { hp 1, can |", {"Rest"}),
        ("terrain Hill = (2, 2) { blocks |", {"movement", "sight"}),
        ("terrain Hill = (2, 2) { |", {"blocks", "slows"}),
        ("on |", {"strike"}),
        ("on strike(who) { for each in |", {"enemies", "allies", "neutrals", "resources"}),
        ("value Foes = enemies where fighter\naction A = attack(closest(|", {"enemies", "Foes"}),
        ("action A {\n  let foe = Weakest\n  attack(|", {"foe", "Weakest", *PICKERS}),
        ("win blue when any(each in |", {"blue", "red", "scout", "neutrals", "resources"}),
        ("win |", {"blue", "red"}),
        ("win blue |", {"when"}),
        (
            "unit U { hp 1, |",
            {
                "can",
                "hp",
                "damage",
                "range",
                "move",
                "attack",
                "sight",
                "cost",
                "made_in",
                "harvest",
                "carry",
                "stores",
                "makes",
            },
        ),
        ("side green { |", {"place", "control", "always", "stock"}),
        ("side green { place 2 |", TYPES),
        ("side green { place Light in |", {"Depot"}),
        ("side green { control learning |", {"Plan"}),
        ("evolve tree for blue { start |", {"Rush"}),
        ("evolve tree for blue per |", {"type", "role"}),
        ("evolve tree for blue { nodes |", {"selector", "sequence", "not", "repeat", "until"}),
        ("evolve tree for blue { method |", {"racing", "gp", "elites"}),
        (
            "condition C(a: |",
            {
                "bool",
                "number",
                "enemy",
                "ally",
                "unit",
                "point",
                "region",
                "cell",
                "resource",
                "type",
                "Reach",
                "UnitTable",
            },
        ),
        ("tree |", set()),
        ("# Attack(|", set()),
        ('use "arm|', set()),
        ('use "arm|y.war"', set()),
    ],
)
def test_exactly_these_are_offered(text, names):
    assert offered(text) == names


@pytest.mark.parametrize(
    ("text", "present", "absent"),
    [
        ("|", {"tree", "side"}, {"Rush", "place"}),
        ("tr|", {"tree"}, {"Rush"}),
        ("use |", {"microrts", "air"}, {"Rush"}),
        ("tree T { |", {"Idle", "Near", "Rush", "selector", "not"}, {"Weakest", "Plan", "Reach"}),
        ("rules R { rule a { then |", {"Idle", "Attack"}, {"Near", "Rush"}),
        ("condition C = me.|", {"hp", "in_range"}, {"Idle", "me"}),
        ("condition C = |", {"me", "any", "Near", "not"}, {"Idle", "fighter", "blue", "won"}),
        ("condition C = any(enemies where |", {"fighter", "is", "distance"}, {"Idle"}),
        ("target T = lowest(enemies, |", {"hp", "Reach"}, {"fighter"}),
        ("evolve tree for blue { fitness |", {"size", "won", "hp", "blue"}, {"me", "Near"}),
        ("evolve tree for blue { from Idle, |", {"Attack", "method"}, {"Idle", "Rush"}),
        ("evolve tree for blue { method gp { |", {"population", "depth"}, {"episodes"}),
        ("evolve tree for blue { measure m = |", {"count"}, {"me"}),
        ("var ammo = 0\ncondition C = me.|", {"ammo", "hp"}, {"Reach"}),
        ("stat armour = 0\nunit U { hp 1, |", {"armour", "move"}, {"Reach"}),
        ("var ammo = 0\ncondition C = any(allies where |", {"ammo", "chance"}, set()),
        ("ability Rest { takes 1 tick }\ntree T { |", {"Rest"}, set()),
        ("ability A(who: ally) { |", {"range", "needs", "if", "for", "who", "me"}, {"Idle"}),
        ("on strike(who) { let n = 1, for a in allies { a.hp += |", {"n", "a", "who"}, {"Idle"}),
        ("on strike(who) { for a in allies { let n = 1 }, who.hp += |", {"who"}, {"a", "n"}),
        ("let A = |", {"Reach", "max"}, {"me", "elapsed", "count"}),
        ("side green { place |", TYPES, {"Idle"}),
        ("side green { place Light at (1, 1) |", {"after", "as"}, {"Idle"}),
        ("tree T { selector { @, |", {"Idle"}, set()),
    ],
)
def test_offers_depend_on_the_place(text, present, absent):
    names = offered(text)
    assert present <= names
    assert not absent & names


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("tree T { Id|le }", "```war\naction Idle = wait(10 ticks)\n```\n\nWait 10 ticks."),
        (
            "tree T { selector { Id|le",
            "```war\naction Idle = wait(10 ticks)\n```\n\nWait 10 ticks.",
        ),
        ("condition C(Reach: 1..3) = Re|ach > 1", "```war\nReach: 1..3\n```"),
        (
            "condition C = any(enemies where h|p > 1)",
            "```war\nhp\n```\n\nHit points left. It is a plain number.",
        ),
        (
            "win red when any(red where h|p(red) > 1)",
            "```war\nhp(set)\n```\n\nThe hit points that the set has left.",
        ),
        (
            "var ammo = 0 # Shells.\ncondition C = me.am|mo > 0",
            "```war\nvar ammo = 0\n```\n\nShells.",
        ),
        ("on strike(who) { let n = me.hp, who.hp -= |n }", "```war\nlet n = me.hp\n```"),
        ("unit U { h|p 1 }", "```war\nhp\n```\n\nHit points at the start."),
        (
            "let B = 1 # Not this.\n# One,\n# ![two](x)\nlet |A = 1 # <b>three",
            "```war\nlet A = 1\n```\n\nOne, !\\[two](x) \\<b>three",
        ),
    ],
)
def test_explanation(text, shown):
    document, offset = at_cursor(text)
    _, entry = document.meaning(offset)
    assert markdown(entry) == shown


@pytest.mark.parametrize("text", ["let A = 1|0", "# Id|le", "rules R { rule Id|le { then Idle } }"])
def test_nothing_to_explain(text):
    document, offset = at_cursor(text)
    assert document.meaning(offset) is None


def test_a_named_candidate_and_a_let_are_explained():
    query = "value V {\n  let far = 3\n  sum(foe in enemies where %s.hp > 1, %s)\n}"
    for text, code in (
        (query % ("f|oe", "far"), "foe in enemies"),
        (query % ("foe", "f|ar"), "let far"),
    ):
        document, offset = at_cursor(text)
        assert document.meaning(offset)[1].code.startswith(code)
    assert {"foe", "far", "hp"} <= offered(query % ("foe", "|"))
