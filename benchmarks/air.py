"""The speed of the air world, dynamic scripting and its evolution, on one core.

Times are processor time, with the kernels already loaded.
"""

import time
from collections.abc import Callable
from importlib.resources import files

import warlang

AIR = "use air_starter\n" + files("warlang.examples").joinpath("air.war").read_text("utf-8")
CROWDS = (1, 8, 128)  # aircraft a side


def seconds_of(work: Callable[[], object]) -> float:
    began = time.process_time()
    work()
    return time.process_time() - began


def learning_speed(air: warlang.Scenario, kind: str, tactic: str) -> float:
    bases = {role: air.controller(role.title() + kind) for role in ("lead", "wingman")}
    options = {"controllers": bases, "against": air.controller(tactic), "seed": 1, "workers": 1}
    return 20 * 250 / seconds_of(lambda: air.learn(episodes=20, encounters=250, **options))


def decision_time(aircraft: int) -> float:
    """Seconds for each aircraft and step, when two crowds that cannot hit each other meet."""
    sides = (("blue", "0..50 km", 0), ("red", "150..200 km", 180))
    text = (
        "use air_tactics\nunit Glider { speed 250 m/s, turn 9 deg/s, radar 100 km, cone 120 deg }"
    )
    for side, x, heading in sides:
        place = f"place Glider at (random({x}), random(-50..50 km)) heading {heading} deg\n"
        text += f"\nside {side} {{\n{place * aircraft}control Default\n}}"
    crowd, games = warlang.loads(text), 1024 // aircraft
    crowd.play_games(1, workers=1)
    return seconds_of(lambda: crowd.play_games(games, seed=1, workers=1)) / (1024 * 2 * 600)


def main() -> None:
    air = warlang.loads(AIR)
    air.evolve(seed=1, generations=2, workers=1)
    print("dynamic scripting          encounters/s")
    for kind in ("Weakened", "Starter"):
        for tactic in ("Default", "Evasive", "CloseRange"):
            print(f"{kind:9} v {tactic:14} {learning_speed(air, kind, tactic):12,.0f}")
    print(f"\nmethod eds: {seconds_of(lambda: air.evolve(seed=1, workers=1)):.2f} s a run\n")
    for aircraft in CROWDS:
        print(f"{aircraft:3} a side: {decision_time(aircraft) * 1e9:.0f} ns an aircraft and step")


if __name__ == "__main__":
    main()
