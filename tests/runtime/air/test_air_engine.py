"""The rules of the air world, tested in the language."""

import numpy as np
import pytest
from air.air_games import DART, JET, Flight, evaluator_of, scenario_text

from warlang.compiler.frontend import model_from_text
from warlang.grammar.problems import WarError
from warlang.runtime.evaluation.evaluator import NOBODY
from warlang.runtime.worlds.air.events import Event, Fate, Radar
from warlang.runtime.worlds.game import NO_WINNER

ORIGIN = "(0 km, 0 km) heading 0 deg"
FAR_AWAY = ("Coast", "(0 km, 900 km) heading 90 deg")
PARKED = JET.replace("250 m/s", "0 m/s")
BLUE, RED = 0, 1


def always(actions):
    return f"rules Plan {{ rule act priority 1 {{ then {actions} }} }}"


def signal(test, otherwise="Search"):
    """Rules that send a message at exactly the times at which a test holds."""
    return f"""rules Plan {{
      rule tell priority 1 {{ when {test} then Send(Hello), {otherwise} }}
      fallback rule wait {{ then {otherwise} }}
    }}"""


def test_an_aircraft_flies_straight_until_the_limit_which_is_a_draw():
    flight = Flight(("Look", "(0 km, 0 km) heading 90 deg"), FAR_AWAY, limit=4)
    assert flight.track(0, "y") == [0, 250, 500, 750, 1000]
    assert (flight.ticks, flight.winner) == (4, NO_WINNER)


@pytest.mark.parametrize(("angle", "step"), [(4, 4), (90, 9), (-90, -9), (270, -9), (-715, 5)])
def test_a_turn_goes_the_shorter_way_within_the_turn_rate(angle, step):
    flight = Flight(("Plan", ORIGIN), FAR_AWAY, always(f"Turn({angle} deg)"), limit=2)
    assert flight.track(0, "heading") == pytest.approx([0, step, 2 * step])


@pytest.mark.parametrize("spin", [1, -1])
def test_an_orbit_settles_on_its_circle(spin):
    flight = Flight(("Plan", ORIGIN), FAR_AWAY, always(f"Circle(15 km, {spin})"), limit=300)
    x, y = (np.array(flight.track(0, name))[150:] for name in "xy")
    assert np.hypot(x, y) == pytest.approx(15_000, abs=100)
    assert (np.sign(x[:-1] * y[1:] - y[:-1] * x[1:]) == spin).all()


@pytest.mark.parametrize(
    ("reach", "angle", "is_seen"),
    [
        (99, 0, True),
        (101, 0, False),
        (50, 59, True),
        (50, -59, True),
        (50, 61, False),
        (5, 180, False),
    ],
)
def test_a_radar_sees_its_cone_and_the_enemy_is_warned(reach, angle, is_seen):
    red = ("Plan", f"polar(Origin, {reach} km, {angle} deg)")
    flight = Flight(("Look", ORIGIN), red, signal("Searched", "Silence"), limit=2, jet=PARKED)
    assert flight.times(Event.CONTACT, 0) == [1, 2] * is_seen  # it is off at first
    assert flight.times(Event.MESSAGE, 1) == [1] * is_seen


def test_a_locked_radar_sees_only_its_target():
    red = ("Plan", "(60 km, 0 km)", "(50 km, 0 km)")
    flight = Flight(("Stare", ORIGIN), red, signal("Spiked", "Silence"), limit=3)
    contacts = [(each["time"], each["enemy"]) for each in flight.all(Event.CONTACT, 0)]
    assert contacts == [(1, 1), (1, 2), (2, 2), (3, 2)]
    assert (flight.times(Event.MESSAGE, 1), flight.times(Event.MESSAGE, 2)) == ([], [2])


def test_a_lock_breaks_when_its_target_leaves_the_cone():
    flight = Flight(("Stare", ORIGIN), ("Coast", "(10 km, 15 km) heading 90 deg"), limit=5)
    locked, searching = Radar.LOCKED, Radar.SEARCHING
    assert flight.track(0, "radar") == [Radar.OFF, searching, locked, locked, searching, searching]


def test_bearings_are_from_the_nose_with_left_positive():
    test = "Bears(Foe, 30 deg) and Faces(Foe, 20 deg) and Threat(30 deg)"
    blue = ("Plan", "(0 km, 0 km) heading 100 deg")
    red = ("Look", "polar(Origin, 50 km, 130 deg) heading -30 deg")
    assert Flight(blue, red, signal(test), limit=2, jet=PARKED).times(Event.MESSAGE, 0) == [1]


def test_missiles_need_a_held_lock_and_a_reload_and_run_out():
    flight = Flight(("Hunt", ORIGIN), ("Coast", "(90 km, 0 km) heading 0 deg"))
    assert flight.times(Event.LAUNCH, 0) == [2, 22]
    bursts = [(each["time"], each["fate"]) for each in flight.all(Event.BURST, 0)]
    assert bursts == [(42, Fate.SPENT), (62, Fate.SPENT)]


def test_a_missile_kills_in_mid_step_after_a_warning_within_10_km():
    red = ("Plan", "(30.5 km, 0 km) heading 180 deg")
    flight = Flight(("Hunt", ORIGIN), red, signal("Threat(0 deg) and Chased(Pal)"))
    # The gap is 29.5 km at launch, and closes by 1,150 m a step: it is never under 250 m at one.
    assert (flight.ticks, flight.winner) == (28, BLUE)
    assert flight.all(Event.KILL, 1)[0]["shooter"] == 0
    red = (*red, "(-50 km, 0 km) heading 180 deg")
    flight = Flight(("Hunt", ORIGIN), red, signal("Chased(Pal)", "Silence"), limit=40)
    assert flight.times(Event.MESSAGE, 2) == list(range(19, 28))


def test_the_chance_to_kill_falls_with_flight_time():
    red = ("Coast", "(9 km, 0 km)")
    jet, dart = PARKED.replace("missiles 2", "missiles 1"), f"{DART}, kill_near 0.9, kill_far 0.1"
    text = scenario_text(("Hunt", ORIGIN), red, jet=jet, dart=f"{dart}, fuse 1 m", limit=20)
    winners = evaluator_of(text).play(NOBODY, range(10_000)).outcomes["winner"]
    assert (winners == BLUE).mean() == pytest.approx(0.9 - 0.8 * 10 / 40, abs=0.015)


def test_two_kills_at_once_are_a_draw():
    flight = Flight(("Hunt", ORIGIN), ("Hunt", "(30 km, 0 km) heading 180 deg"))
    assert flight.times(Event.KILL, 0) == flight.times(Event.KILL, 1) == [flight.ticks]
    assert flight.winner == NO_WINNER


def test_a_message_is_heard_by_teammates_from_the_next_step_for_as_long_as_they_ask():
    rules = """rules Plan {
      rule tell priority 2 { when At(3 s) and not Sees(0) then Send(Hello) }
      rule echo priority 1 { when Heard(Hello, 2 s) then Send(Unsaid) }
      fallback rule look { then Search }
    }"""
    blue = ("Plan", "(0 km, 0 km) heading 180 deg", ORIGIN, "(0 km, 0 km) heading 180 deg")
    flight = Flight(blue, ("Plan", "(50 km, 0 km) heading 0 deg"), rules, limit=9)
    assert [flight.times(Event.MESSAGE, unit) for unit in range(4)] == [[4, 5], [3], [4, 5], []]


def test_an_enemy_that_is_not_sensed_changes_nothing():
    rules = """rules Plan {
      rule a priority 5 { when Near(Foe, 1000 km) or Chased(Foe) or not Sees(0) then Turn(9 deg) }
      rule b priority 4 { when Searched or Spiked or not Threat(0 deg) then Turn(5 deg) }
      rule c priority 3 { then Chase(Foe) }
      rule d priority 2 { then Lock(Foe), Turn(2 deg) }
      fallback rule look { then Search }
    }"""

    def headings(red):
        return set(Flight(("Plan", ORIGIN), red, rules, limit=30).track(0, "heading"))

    assert headings(("Look", "(-1 km, 0 km) heading 180 deg")) == {0}  # right behind it
    assert headings(("Hunt", "(120 km, 0 km) heading 180 deg")) == {0}
    assert headings(("Look", "(-1 km, 0 km) heading 0 deg")) != {0}
    assert headings(("Coast", "(50 km, 0 km)")) != {0}


@pytest.mark.parametrize(
    "primitive",
    [
        "condition Peek = count(red) > 0",
        "condition Peek = any(red where distance < 5 km)",
        "condition Peek(who: enemy) = who.missiles > 0",
        "condition Peek(who: unit) = who.spiked",
        "condition Peek = any(enemies where loaded)",
        "condition Peek = Foe.threat_bearing > 0 deg",
        "action Peek = fire(Pal)",
    ],
)
def test_the_compiler_refuses_to_read_what_cannot_be_sensed(primitive):
    model_from_text(scenario_text(("Look", ORIGIN), FAR_AWAY))
    with pytest.raises(WarError) as raised:
        model_from_text(scenario_text(("Look", ORIGIN), FAR_AWAY, primitive))
    errors = [each for each in raised.value.problems if each.severity == "error"]
    assert len(errors) == 1 and primitive in str(errors[0])


def test_mirrored_sides_win_equally_often():
    place = "(random({}), random(-20..20 km)) heading random({})"
    blue = ("Hunt", place.format("-30..-10 km", "-45..45 deg"))
    red = ("Hunt", place.format("10..30 km", "135..225 deg"))
    text = scenario_text(blue, red, dart=f"{DART}, kill_near 0.9, kill_far 0", limit=200)
    winners = evaluator_of(text).play(NOBODY, range(20_000)).outcomes["winner"]
    blue_wins, red_wins = (winners == BLUE).sum(), (winners == RED).sum()
    assert blue_wins > 2_000
    assert abs(blue_wins - red_wins) < 3 * np.sqrt(blue_wins + red_wins)


@pytest.mark.parametrize(
    "wins",
    [
        "win blue when count(red) < 2 for 15 s\nwin red when count(blue) < 2",
        "win blue when any(blue where x > 5 km)",
    ],
)
def test_asking_the_referee_only_after_kills_changes_no_result(wins):
    blue = ("Hunt", *["(random(-30..-5 km), random(-9..9 km))"] * 2)
    red = ("Hunt", *["(random(5..30 km), random(-9..9 km)) heading 180 deg"] * 2)
    text = scenario_text(blue, red, wins, dart=f"{DART}, kill_near 0.7, kill_far 0")
    quick, slow = (
        evaluator_of(text, shortcuts=shortcuts).play(NOBODY, range(300)).outcomes
        for shortcuts in (True, False)
    )
    assert len(set(quick["winner"].ravel())) > 1
    assert (quick == slow).all()


@pytest.mark.parametrize(
    "actions", ["Spin", "Home", "Chase(Pal)", "Circle(1000000 km, 1)", "Circle(0 km, -1)"]
)
@pytest.mark.parametrize(
    ("jet", "dart"),
    [
        ("speed 0 m/s, turn 0 deg/s, radar 0 m, cone 0 deg", "speed 0 m/s, turn 0 deg/s, fuse 0 m"),
        (
            "speed 100000 m/s, turn 180 deg/s, radar 1000000 km, cone 360 deg",
            "speed 100000 m/s, turn 180 deg/s, kill_near 0, kill_far 0",
        ),
    ],
)
def test_extreme_numbers_give_finite_games(actions, jet, dart):
    here = "(0 km, 0 km) heading 33 deg"
    flight = Flight(
        ("Plan", here, here), ("Hunt", here), always(actions), limit=150,
        jet=f"{jet}, missiles 100, reload 1 s", dart=f"{dart}, fuel 10000000 s",
    )  # fmt: skip
    assert flight.ticks == 150 and flight.times(Event.LAUNCH, 2)
    assert np.isfinite(flight.events["values"]).all()


@pytest.mark.parametrize(
    ("stats", "message"),
    [
        ({"jet": "turn 9 deg/s, missiles 1, reload 1 s"}, "needs `speed`"),
        ({"jet": JET.replace("cone 120 deg, ", "")}, "`radar` needs `cone`"),
        ({"jet": f"{JET}, kill_near 1"}, "`kill_near` is for missiles"),
        ({"dart": f"{DART}, warning 1 km"}, "`warning` is for aircraft"),
        ({"dart": "speed 1 m/s, turn 1 deg/s"}, "its `weapon` is an aircraft"),
    ],
)
def test_stats_that_make_no_aircraft_or_missile_are_refused(stats, message):
    with pytest.raises(WarError, match=message):
        model_from_text(scenario_text(("Look", ORIGIN), FAR_AWAY, **stats))


def test_the_series_for_small_angles_agree_with_trigonometry():
    plan = "action Aim = turn(Foe.bearing)\n" + always("Search, Aim")
    plan = plan[:-1] + "\nfallback rule look { then Search } }"
    for angle in (0.0001, 0.5, -0.89, 0.9, 8):
        red = ("Coast", f"polar(Origin, 50 km, {angle} deg)")
        flight = Flight(("Plan", ORIGIN), red, plan, limit=2, jet=PARKED)
        assert flight.track(0, "heading")[-1] == pytest.approx(angle, rel=1e-13)
