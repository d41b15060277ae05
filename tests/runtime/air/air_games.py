"""Small air scenarios for tests. They share one set of primitives, so little is compiled."""

from warlang.compiler.frontend import model_from_text
from warlang.runtime.evaluation.evaluator import NOBODY, Evaluator
from warlang.runtime.evaluation.matches import every_match
from warlang.runtime.worlds.air.events import VALUES, Event

PRIMITIVES = """
use air
point Origin = (0 km, 0 km)
message Hello, Unsaid

target Foe: enemy = closest(enemies)
target Pal: ally = closest(allies)
condition Sees(many: 0..3) = count(enemies) == many
condition Near(who: unit, reach: 0..1000 km step 1) = who.distance <= reach
condition Bears(who: unit, angle: -180..180 deg step 1) = abs(who.bearing - angle) < 0.5 deg
condition Faces(who: unit, angle: 0..180 deg step 1) = abs(who.aspect - angle) < 0.5 deg
condition Threat(angle: -180..180 deg step 1) = abs(me.threat_bearing - angle) < 0.5 deg
condition Chased(who: unit) = who.incoming > 0
condition Searched = me.searched
condition Spiked = me.spiked
condition Heard(what: message, span: 0..100 s step 1) = heard(what, span)
condition At(moment: 0..600 s step 1) = elapsed == moment
action Search = search()
action Silence = silence()
action Lock(who: enemy) = lock(who)
action Fire(who: enemy) = fire(who)
action Turn(angle: -720..720 deg step 1) = turn(angle)
action Spin = turn(me.heading * 1000000000000 * 1000000000000)
action Chase(who: unit) = approach(who)
action Home = approach(Origin)
action Circle(radius: 0..1000000 km step 1, spin: [-1, 1]) = orbit(Origin, radius, spin)
action Straight = straight()
action Send(what: message) = send(what)

rules Coast { rule coast priority 1 { then Straight } }
rules Look { rule look priority 1 { then Search } }
rules Stare {
  rule lock priority 1 { then Lock(Foe) }
  fallback rule look { then Search }
}
rules Hunt {
  rule shoot priority 2 { then Fire(Foe) }
  rule chase priority 1 { then Lock(Foe), Chase(Foe) }
  fallback rule look { then Search }
}
rules Everything {
  rule sense priority 2 {
    when Sees(1) and Near(Pal, 1 km) and Bears(Foe, 0 deg) and Faces(Foe, 0 deg) and Threat(0 deg)
    then Silence, Turn(1 deg), Spin, Home
  }
  rule recall priority 1 {
    when Chased(Foe) and Searched and Spiked and Heard(Hello, 1 s) and At(1 s)
    then Circle(1 km, 1), Send(Unsaid)
  }
}
"""
JET = "speed 250 m/s, turn 9 deg/s, radar 100 km, cone 120 deg, missiles 2, reload 20 s"
DART = "speed 900 m/s, turn 20 deg/s, fuel 40 s"


def scenario_text(blue, red, rest="", *, limit=100, jet=JET, dart=DART):
    """Each side is its controller, followed by a place for each of its aircraft."""
    text = f"{PRIMITIVES}\nunit Jet {{ {jet}, weapon Dart }}\nunit Dart {{ {dart} }}\n"
    for name, (controller, *places) in (("blue", blue), ("red", red)):
        lines = "".join(f"  place Jet at {place}\n" for place in places)
        text += f"side {name} {{\n{lines}  control {controller}\n}}\n"
    return f"{text}limit {limit} s\n{rest}\n"


def evaluator_of(text, **options):
    model = model_from_text(text)
    return Evaluator(model.setup, model.code, [model.lineup], workers=1, **options)


class Flight:
    """One recorded game."""

    def __init__(self, *arguments, seed=1, **options):
        self.evaluator = evaluator_of(scenario_text(*arguments, **options))
        self.events = self.evaluator.record_match(
            NOBODY, every_match([0], 1, [seed]).ravel(), None
        )[0]
        outcome = self.evaluator.play(NOBODY, [seed]).outcomes[0, 0, 0]
        self.ticks, self.winner = int(outcome["ticks"]), int(outcome["winner"])

    def all(self, kind, unit):
        chosen = self.events[(self.events["kind"] == kind) & (self.events["unit"] == unit)]
        return [
            {"time": int(each["time"]), **dict(zip(VALUES[kind], each["values"], strict=False))}
            for each in chosen
        ]

    def times(self, kind, unit):
        return [each["time"] for each in self.all(kind, unit)]

    def track(self, unit, name):
        return [each[name] for each in self.all(Event.TRACK, unit)]
