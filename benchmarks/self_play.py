"""How well a counter-search does against a league's result, and against a fixed opponent's.

Every search has the same budget. A counter meets only its victim, and is judged on fresh games.
"""

from statistics import mean

from harness import EXAMPLES, make_parser, size

import warlang

FILE, OPPONENT = size(("bases.war", "WorkerRush"), ("kiting.war", "Rush"))
JUDGING_SEED = 1_000_000  # no search here uses it


def margin(scenario: warlang.Scenario, team: object, against: object, games: int) -> float:
    """Wins less losses, from both sides."""
    sides, total = scenario.model.setup.sides, 0
    for side in sides:
        results = scenario.play_games(
            games, controller=team, against=against, side=side, seed=JUDGING_SEED
        )
        total += sum(1 if game.winner == side else -1 for game in results if game.winner)
    return total / (len(sides) * games)


def main() -> None:
    parser = make_parser(__doc__)
    parser.add_argument("file", nargs="?", default=EXAMPLES / FILE, help="whose sides are alike")
    parser.add_argument("--opponent", default=OPPONENT)
    parser.add_argument("--runs", type=int, default=size(3, 1))
    parser.add_argument("--budget", type=int, default=size(100_000, 1), help="games of each search")
    parser.add_argument("--test", type=int, default=size(250, 1), help="fresh games from each side")
    parser.add_argument("--workers", type=int)
    options = parser.parse_args()
    scenario = warlang.load(options.file)
    limits = {"games": options.budget, "workers": options.workers}
    print("| evolved against | the counter's wins less losses | in each run |")
    print("| --- | --- | --- |")
    for against in ([options.opponent], ["self", options.opponent]):
        margins = []
        for seed in range(1, options.runs + 1):
            run = scenario.evolve(seed=seed, against=against, **limits)
            counter = scenario.evolve(seed=100 + seed, against=[run.controllers], **limits)
            margins.append(margin(scenario, counter.controllers, run.controllers, options.test))
        each = ", ".join(f"{each:.2f}" for each in margins)
        print(f"| {', '.join(against)} | {mean(margins):.2f} | {each} |", flush=True)


if __name__ == "__main__":
    main()
