"""A briefing says what recordings show. The plans here are written, so the truth is known."""

import re
from collections import defaultdict
from statistics import mean, median
from xml.etree import ElementTree

import pytest

import warlang
import warlang.examples
from warlang.report import write_report

GAMES = 40
RIVER = '''
use tactics
unit Tank { hp 12, damage 2, range 3, move 7 ticks, attack 10 ticks }
unit Rifle { hp 3, damage 1, range 2, move 10 ticks, attack 10 ticks }
unit Gun { hp 8, damage 2, range 2, attack 20 ticks }
unit Post { hp 6, damage 3, range 2, attack 10 ticks }
map """
  ....................
  .........##.........
  .........##....g....
  .........##.........
  .T.......##.........
  R...................
  R........##.......p.
  .........##.........
  .........##.........
  .........##.........
  ....................
"""
point NorthFord = (10, 0)
point Bridge = (10, 5)
action Cross(at: cell) = approach(at) where me.x < 9
target Prey(what: type): enemy = closest(enemies where is what)
reactive tree Hunt(first: type) { selector { Attack(Prey(first)), Attack(Nearest) } }
reactive tree North { selector { Cross((10, 0)), Attack(Prey(Gun)), Idle } }
reactive tree Follow { selector { sequence { EnemiesLeft(1), Attack(Nearest) }, Idle } }
reactive tree Direct = Hunt(Gun)
reactive tree Reversed = Hunt(Post)
reactive tree South { selector { Cross((10, 10)), Direct } }
reactive tree Late { selector { sequence { After(400 ticks), Direct }, Idle } }
side blue { place Tank on "T", place Rifle on "R", control North, control Rifle with Follow }
side red { place Gun on "g", place Post on "p", control Direct }
limit 900 ticks
evolve reactive tree for blue { from Attack, Nearest }
'''


@pytest.fixture(scope="module")
def river():
    return warlang.loads(RIVER, name="<b>river</b>.war")


def recorded(scenario, briefing):
    """By game, its rows."""
    return [scenario.record(seed=each.seed).rows() for each in briefing.results]


def firsts(games, test):
    """The time of each unit's first row that passes, in every game."""
    times = defaultdict(dict)
    for number, rows in enumerate(games):
        for row in filter(test, rows):
            times[number].setdefault(row["unit"], row["time"])
    return [time for game in times.values() for time in game.values()]


def said(briefing, pattern):
    return [float(each) for each in re.search(pattern, " ".join(briefing.sentences)).groups()]


def test_each_sentence_agrees_with_the_recordings(river):
    briefing = river.brief(GAMES, seed=1, workers=1)
    games, tanks, rifles = recorded(river, briefing), *briefing.sentences[:2]

    def of(type, event, test=lambda row: True):
        return firsts(games, lambda r: (r["type"], r["event"]) == (type, event) and test(r))

    tanks, rifles = sorted((tanks, rifles), key=lambda each: "Tank" not in each[:9])
    assert tanks.startswith("The Tank crosses NorthFord at about tick")
    crossings = of("Tank", "move", lambda row: (row["x"], row["y"]) == (9, 0))
    assert len(crossings) == GAMES
    assert said(briefing, r"NorthFord at about tick (\d+)") == [
        pytest.approx(median(crossings), abs=12)
    ]
    attack = median(of("Tank", "strike_order"))
    assert said(briefing, r"fights the Gun near \(.*?\) from about tick (\d+)") == [
        pytest.approx(attack, abs=15)
    ]

    assert re.match(r"Rifles wait near \([01], [56]\) until 1 enemy is left, cross Bridge", rifles)
    fall = median(of("Gun", "death"))
    assert 0 < median(of("Rifle", "move")) - fall < 25
    assert said(briefing, r"It destroys the Gun by about tick (\d+)") == [
        pytest.approx(fall, abs=6)
    ]

    deaths = [sum(r["event"] == "death" and r["side"] == "blue" for r in rows) for rows in games]
    assert said(briefing, r"It loses ([\d.]+) of its (\d+) units") == [round(mean(deaths), 1), 3]
    assert "mostly Rifles" in str(briefing)
    failures = sum(each.winner != "blue" for each in briefing.results)
    assert said(briefing, r"the (\d+) games that it does not win") == [failures]
    assert briefing.lost.winner != "blue"
    assert {(row["group"], row["does"]) for row in briefing.rows()} >= {("Rifle", "wait")}


def test_plans_differ_only_in_what_they_do_differently(river):
    direct, *others = (
        river.brief(GAMES, controller=name, seed=seed, workers=1)
        for seed, name in enumerate(("Direct", "Direct", "South", "Late", "Reversed"))
    )
    same, south, late, reverse = (each.apart_from([direct])[0] for each in others)
    assert same == "It plays much like Direct."
    assert south.startswith("Unlike Direct, it goes by the south pass")
    assert re.fullmatch(r"Unlike Direct, it attacks late, at about tick [45]\d0\.", late)
    assert reverse == "Unlike Direct, it destroys the Post before the Gun."


def test_in_the_air():
    scenario = warlang.load(warlang.examples.__path__[0] + "/air_tree.war")
    briefing = scenario.brief(GAMES, seed=1, workers=1)
    games = recorded(scenario, briefing)
    locks = firsts(games, lambda r: r["event"] == "track" and r["side"] == "blue" and r["lock"])
    assert said(briefing, r"fights the Guard .*?from about (\d+) s") == [
        pytest.approx(median(locks), abs=15)
    ]
    kills = firsts(games, lambda row: row["event"] == "kill" and row["side"] == "blue")
    assert said(briefing, r"It loses ([\d.]+) of its 1 unit") == [round(len(kills) / GAMES, 1)]


def test_a_side_that_cannot_move_is_briefed_too(river):
    briefing = river.brief(4, side="red", seed=1, workers=1)
    assert briefing.headline == "staying put"
    assert briefing._repr_html_()


def test_the_page_of_a_study_briefs_each_plan(river, tmp_path, browser):
    study = river.study(games=64, control=["Direct", "South"], seed=1, workers=1)
    write_report(study, path := tmp_path / "study.html")
    page = browser.new_page(viewport={"width": 360, "height": 700})
    page.goto(path.as_uri())
    page.wait_for_selector("#replay[data-game]")
    cards = page.locator(".briefing")
    assert cards.locator("h2").all_inner_texts()[1].startswith("South: by the south pass")
    assert study.briefings[1].sentences[0] in cards.nth(1).inner_text()
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    with page.expect_download() as saving:
        cards.nth(1).locator('[data-save="svg"]').first.click()
    assert "NorthFord" in "".join(ElementTree.parse(saving.value.path()).getroot().itertext())
    button = cards.nth(1).get_by_text("Watch a typical game")
    button.click()
    page.wait_for_selector(f'#replay[data-game="{button.get_attribute("data-game")}"]')
    page.emulate_media(media="print")
    assert cards.nth(1).locator("svg").first.is_visible() and not button.is_visible()
    page.close()
