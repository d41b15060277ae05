"""How near `choose` comes to the best values, and `--aim` to its share, in fresh games.

The best choice is found by playing every allowed combination. A side that is aimed is set
beside one that wins as often by doing nothing in some of its games.
"""

from statistics import mean

import numpy as np
from harness import EXAMPLES, make_parser, size

import warlang
from warlang.evolution.rounds import Round
from warlang.evolution.scoring import Scorer
from warlang.evolution.task import Task
from warlang.games.recording import Recording
from warlang.runtime.program.controller import Kind, Node
from warlang.runtime.worlds.air.events import Event as AirEvent
from warlang.runtime.worlds.grid.events import Event as GridEvent

JUDGING_SEED = 1_000_000  # no search here uses it
LEVY = """use tactics
let Spears = 2 in 0..7, let Bows = 1 in 0..4, let Knights = 0 in 0..4, let Garrison = 4 in 3..5
let Post = (4, 0) in Field, let Other = (4, 1) in Field
unit Tower { hp 4, damage 1, range 3, attack 5 ticks }
map 12 x 6
region Camp = (0, 0)..(2, 5), region Field = (3, 0)..(7, 5), region Fort = (9, 0)..(11, 5)
side blue {
  place Spears Light in Camp, place Bows Ranged in Camp, place Knights Heavy in Camp
  TOWERS
  control Rush
}
side red { place Garrison Light in Fort, place 2 Ranged in Fort, control Rush }
clash random, limit 600 ticks
evolve for blue { choose CHOSEN, keep 2 * Spears + 2 * Bows + 3 * Knights <= BUDGET }
"""
FORCE = "Spears, Bows, Knights"
CHOICES = {
    "a force": {"TOWERS": "", "CHOSEN": FORCE, "BUDGET": "14"},
    "a force and two posts": {
        "TOWERS": "place Tower at Post, place Tower at Other",
        "CHOSEN": f"{FORCE}, Post, Other",
        "BUDGET": "6",
    },
}
AIMED = size(
    [
        ("kiting.war", None), ("hold.war", "tree"), ("escort.war", "rules"), ("air_tree.war", None),
        ("air.war", None),
    ],
    [("kiting.war", None)],
)  # fmt: skip


def fittest(scenario: warlang.Scenario, games: int) -> warlang.Scenario:
    """Every combination plays. Of thousands, only the best hundred play all the games."""
    task = Task.of(scenario.model, JUDGING_SEED, 1)
    choosing = task.plan.choosing
    numbers = list(choosing.allowed(choosing.combination(choosing.start), 10**7))
    while True:
        count = max(min(games, 200 * games // len(numbers)), 1)
        teams = [Node(Kind.TEAM, each) for each in numbers]
        seeds = task.fresh_seeds("truth", count, len(numbers))
        scores = Scorer(task).score(Round.of(teams, task.games(seeds))).scores
        if count == games:
            return scenario.choosing_as(teams[scores["fitness"].argmax()])
        numbers = [
            numbers[n] for n in np.argsort(-scores["fitness"])[: max(len(numbers) // 8, 100)]
        ]


def show_choices(runs: int, games: int) -> None:
    print("| choice | tried | the best wins | each run's wins | games of a run |")
    print("| --- | --- | --- | --- | --- |")
    for name, parts in list(CHOICES.items())[: size(None, 1)]:
        text = LEVY
        for word, part in parts.items():
            text = text.replace(word, part)
        scenario = warlang.loads(text)
        best = fittest(scenario, games).play_games(games, seed=JUDGING_SEED, workers=1).win_ratio
        found = [scenario.evolve(seed=seed, workers=1) for seed in range(1, runs + 1)]
        wins = [fresh_games(each, games).win_ratio for each in found]
        tried, played = (
            mean(getattr(n, key) for n in found) for key in ("evaluations", "simulated")
        )
        each = ", ".join(f"{each:.2f}" for each in wins)
        print(f"| {name} | {tried:,.0f} | {best:.2f} | {each} | {played:,.0f} |", flush=True)


def fresh_games(run: warlang.Run, games: int) -> warlang.Results:
    """Against the opponents that the search met."""
    scenario, against = warlang.loads(run.source), run.model.plan.opponents
    return scenario.play_games(games // len(against), against=against, seed=JUDGING_SEED, workers=1)


def passive_shares(results: warlang.Results, most: int) -> list[float]:
    """Of the games that the side does not win, those in which it never aims, and never fires."""
    setup, found = results.model.setup, []
    own = [id for id, each in enumerate(setup.placements) if each.side == results.side]
    lost = np.flatnonzero(results.outcomes["winner"] != results.side)
    for place in lost[:: len(lost) // most + 1].tolist():
        events = Recording.of(results.schedule, None, place).events
        events = events[np.isin(events["unit"], own)]
        aims = fires = events["kind"] == GridEvent.STRIKE_ORDER
        if not setup.terrain:
            aims = (events["kind"] == AirEvent.TRACK) & (events["values"][:, 4] >= 0)
            fires = events["kind"] == AirEvent.LAUNCH
        found.append((not aims.any(), not fires.any()))
    return np.mean(found, axis=0).tolist()


def show_aims(aims: list[float], budget: int, games: int) -> None:
    print("| scenario | unhindered | aim | hesitation | wins | no aim | no fire | thrown |")
    print("| --- " * 8 + "|")
    for file, kind in AIMED:
        text = (EXAMPLES / file).read_text("utf-8")
        text = text.replace("evolve reactive tree", f"evolve {kind or 'reactive tree'}")
        for aim in aims:
            run = warlang.loads(text).evolve(seed=1, aim=aim, games=budget, workers=1)
            results, slowed = fresh_games(run, games), run.hesitation
            strongest = (slowed.unhindered if slowed else run.test).win_ratio
            thrown = max(1 - aim / max(strongest, aim), 0) / (1 - aim)
            figures = [strongest, aim, slowed.chance if slowed else 0, results.win_ratio]
            figures += [*passive_shares(results, 200), thrown]
            print(f"| {file} | {' | '.join(f'{each:.2f}' for each in figures)} |", flush=True)


def main() -> None:
    parser = make_parser(__doc__)
    parser.add_argument("--runs", type=int, default=size(5, 1), help="of each choice, or 0")
    parser.add_argument("--aims", type=float, nargs="*", default=size([0.2, 0.5], [0.5]))
    parser.add_argument(
        "--budget", type=int, default=size(20_000, 200), help="games of an aimed run"
    )
    parser.add_argument("--test", type=int, default=size(3_000, 5), help="fresh games")
    options = parser.parse_args()
    if options.runs:
        show_choices(options.runs, options.test)
    if options.aims:
        show_aims(options.aims, options.budget, options.test)


if __name__ == "__main__":
    main()
