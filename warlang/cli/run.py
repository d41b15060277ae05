"""`warc run`"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from attrs import asdict

from warlang.api.scenario import Scenario
from warlang.cli import options
from warlang.cli.output import DONE, FAILED, complain, print_json
from warlang.compiler.frontend import load_model
from warlang.compiler.limits import MAX_GAMES
from warlang.compiler.model import Overrides
from warlang.compiler.wording import base_unit, plural
from warlang.grammar.errors.characters import visible
from warlang.grammar.errors.problems import WarError
from warlang.runtime.worlds.registry import vocabulary_of

if TYPE_CHECKING:
    from warlang.games.results import Result


def add_arguments(parser: ArgumentParser) -> None:
    options.add_file(parser, many=True)
    one = parser.add_argument_group("one game")
    one.add_argument("--trace", action="store_true", help="log each decision, and count them")
    one.add_argument("--watch", action="store_true", help="show the game in the terminal")
    one.add_argument(
        "--html", type=options.page_path, metavar="OUT", help="write the game as a page"
    )
    many = parser.add_argument_group("many games")
    many.add_argument(
        "--games",
        type=options.whole_number(1, MAX_GAMES),
        metavar="N",
        help="play the N held-out games of the seed, against each opponent",
    )
    many.add_argument("--training", action="store_true", help="play its training games instead")
    parser.add_argument("--control", metavar="NAME", help="put this controller in charge of a side")
    parser.add_argument(
        "--side", help="the side to control, or to count wins for (default: the one that evolves)"
    )
    options.add_seed(parser)
    options.add_workers(parser)
    options.add_set(parser)
    options.add_json(parser)


def run(arguments: Namespace) -> int:
    is_series = arguments.games or arguments.training
    if is_series and (arguments.trace or arguments.watch or arguments.html):
        arguments.parser.error(
            "--trace, --watch and --html show one game, so they cannot go with --games"
        )
    if arguments.html and len(arguments.files) > 1:
        arguments.parser.error("--html writes one page, so it takes one file")
    if arguments.watch and arguments.json:
        arguments.parser.error("--watch and --json cannot share standard output")
    status = DONE
    overrides = Overrides(
        options.constants(arguments), control=arguments.control, side=arguments.side
    )
    for name in arguments.files:
        try:
            scenario = Scenario(load_model(name, overrides))
            (play_series if is_series else play_one)(name, scenario, arguments)
        except WarError as error:
            complain(error)
            status = FAILED
    return status


def play_one(name: str, scenario: Scenario, arguments: Namespace) -> None:
    extras: dict[str, object] = {}
    if arguments.trace or arguments.watch or arguments.html:
        result, extras = show_game(scenario, arguments)
    else:
        result = scenario.play(seed=arguments.seed)
    if arguments.json:
        seed = {} if result.seed is None else {"seed": result.seed}
        record = {
            "ticks": result.ticks,
            "winner": result.winner,
            "units": [asdict(unit) for unit in result.units],
            "fitness": result.fitness,
        }
        print_json({"file": name, **record, **seed, **extras})
    else:
        print(f"{visible(name)}: {summary(scenario, result)}")


def show_game(scenario: Scenario, arguments: Namespace) -> tuple[Result, dict[str, object]]:
    from warlang.games import tracing
    from warlang.games.recording import MOST_EVENTS_SHOWN

    most = None if arguments.trace else MOST_EVENTS_SHOWN
    recording = scenario.record(seed=arguments.seed, most_events=most)
    if arguments.html:
        from warlang.report import write_game_report

        write_game_report(recording, arguments.html)
    if arguments.watch:
        from warlang.report.terminal import watch

        watch(recording)
    if arguments.trace and arguments.json:
        return recording.result, tracing.as_records(recording)
    for line in tracing.as_lines(recording) if arguments.trace else ():
        print(line)
    return recording.result, {}


def summary(scenario: Scenario, result: Result) -> str:
    unit = base_unit(vocabulary_of(scenario.model.setup.world).time)
    time = plural(result.ticks, "tick") if unit == "ticks" else f"{result.ticks:,} {unit}"
    parts = [f"{result.winner} wins after {time}" if result.winner else f"a draw after {time}"]
    for side in scenario.sides:
        left = [each.hp for each in result.units if each.side == side]
        parts.append(
            f"{side} has {plural(len(left), 'unit')}" + f" with {sum(left):,} hp" * bool(left)
        )
    if result.fitness is not None:
        parts.append(f"fitness {result.fitness:.10g}")
    if result.seed is not None:
        parts.append(f"seed {result.seed}")
    return "; ".join(parts)


def play_series(name: str, scenario: Scenario, arguments: Namespace) -> None:
    results = scenario.play_games(
        arguments.games or 1,
        side=arguments.side,
        seed=arguments.seed,
        training=arguments.training,
        workers=arguments.workers,
    )
    side, (low, high) = scenario.sides[results.side], results.win_interval
    if arguments.json:
        counts = {"wins": results.wins, "draws": results.draws, "losses": results.losses}
        ratio = {"win_ratio": results.win_ratio, "win_interval": [low, high]}
        rest = {"fitness": results.mean_fitness, "seed": results.seed}
        print_json({"file": name, "side": side, "games": len(results), **counts, **ratio, **rest})
        return
    parts = [
        f"{side} wins {results.wins:,}, draws {results.draws:,} and loses {results.losses:,} "
        f"of {plural(len(results), 'game')}",
    ]
    if results.seed is None:
        parts.append("nothing is random, so every seed plays alike")
    else:
        interval = f"95% confidence interval {low:.2f} to {high:.2f}"
        parts.append(f"win ratio {results.win_ratio:.2f} ({interval})")
    if results.mean_fitness is not None:
        parts.append(f"mean fitness {results.mean_fitness:.6g}")
    if results.seed is not None:
        parts.append(f"seed {results.seed}")
    print(f"{visible(name)}: {'; '.join(parts)}")
