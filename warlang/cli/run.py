"""`warc run`"""

from __future__ import annotations

import json
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from attrs import asdict

from warlang.api.scenario import Scenario
from warlang.cli import options, watching
from warlang.cli.output import DONE, for_each_file, print_all, print_json, print_table
from warlang.compiler.limits import MAX_GAMES
from warlang.compiler.wording import base_unit, plural
from warlang.games.seeds import chosen
from warlang.games.values import split_list
from warlang.grammar.characters import visible
from warlang.runtime.worlds.registry import vocabulary_of

if TYPE_CHECKING:
    from warlang.games.results import Result, Results
    from warlang.games.tracing import Trace

HIGHEST_SEED = 2**110  # A result's seed also says which game of a series it is.
ENDINGS = {
    "win_line": "by a `win` line",
    "one_side_left": "with one side left",
    "limit": "at the time limit",
    "standoff": "in a standoff",
}


def add_arguments(parser: ArgumentParser) -> None:
    options.add_file(parser, many=True)
    one = parser.add_argument_group("one game")
    one.add_argument("--trace", action="store_true", help="log each decision, and count them")
    watching.add_arguments(one)
    many = parser.add_argument_group("many games")
    help = "play the N held-out games of the seed, against each opponent"
    options.add_count(many, "--games", MAX_GAMES, help)
    many.add_argument("--training", action="store_true", help="play its training games instead")
    help = f"put this in charge of a side: {options.ENTRANT}"
    parser.add_argument("--control", metavar="NAME", help=help)
    options.add_against(parser, many=True)
    parser.add_argument(
        "--side", help="the side to control, or to count wins for (default: the one that evolves)"
    )
    options.add_jitter(parser, "0 for one game, and the `evolve` block's for many")
    options.add_playing(parser, HIGHEST_SEED)


def run(arguments: Namespace) -> int:
    is_series = arguments.games or arguments.training
    if is_series and (arguments.trace or arguments.watch or arguments.html):
        arguments.parser.error(
            "--trace, --watch and --html show one game, so they cannot go with --games"
        )
    watching.check_arguments(arguments)
    play = play_series if is_series else play_one

    def run_on(name: str) -> int:
        play(name, options.scenario_of(arguments, name), arguments)
        return DONE

    return for_each_file(arguments.files, run_on)


def game_options(arguments: Namespace) -> dict[str, Any]:
    return {
        "seed": chosen(arguments.seed),
        "controller": arguments.control,
        "against": split_list(arguments.against or ""),
        "side": arguments.side,
        "jitter": arguments.jitter,
    }


def play_one(name: str, scenario: Scenario, arguments: Namespace) -> None:
    asked = game_options(arguments)
    is_shown = arguments.watch or arguments.html
    trace = scenario.trace(**asked) if arguments.trace else None
    result = show_game(scenario, asked, arguments) if is_shown else None
    if trace and not arguments.json and not print_all(trace.lines()):
        return
    result = result or scenario.play(**asked)
    if not arguments.json:
        print(f"{visible(name)}: {summary(scenario, result)}")
    elif trace:
        print_all(traced_json({"file": name, **record_of(scenario, result)}, trace))
    else:
        print_json({"file": name, **record_of(scenario, result)})


def show_game(scenario: Scenario, asked: dict[str, Any], arguments: Namespace) -> Result:
    from warlang.games.recording import MOST_EVENTS_SHOWN

    recording = scenario.record(**asked, most_events=MOST_EVENTS_SHOWN)
    watching.show(recording, arguments)
    return recording.result


def record_of(scenario: Scenario, result: Result) -> dict[str, Any]:
    has_economy = scenario.model.setup.has_economy
    units = [
        asdict(unit, filter=lambda key, _: has_economy or key.name != "load")
        for unit in result.units
    ]
    record: dict[str, Any] = {
        "ticks": result.ticks,
        "winner": result.winner,
        "reason": result.reason,
        "units": units,
        "fitness": result.fitness,
    }
    if has_economy:
        record["stock"] = result.stock
    if result.values:
        record["values"] = result.values
    if result.seed is not None:
        record["seed"] = result.seed
    return record


def traced_json(record: dict[str, Any], trace: Trace) -> Iterator[str]:
    """One JSON object, in pieces, since a trace may not fit in memory."""
    yield json.dumps(record).removesuffix("}") + ', "trace": ['
    for number, decision in enumerate(trace.decisions()):
        yield ", " * bool(number) + json.dumps(decision)
    yield f'], "fired": {json.dumps(list(trace.counts()))}}}\n'


def summary(scenario: Scenario, result: Result) -> str:
    setup = scenario.model.setup
    unit = base_unit(vocabulary_of(setup.world).time)
    time = plural(result.ticks, "tick") if unit == "ticks" else f"{result.ticks:,} {unit}"
    parts = [f"{result.verdict} after {time}: {visible(result.explanation)}"]
    for side in scenario.sides:
        left = [each.hp for each in result.units if each.side == side]
        parts.append(
            f"{side} has {plural(len(left), 'unit')}"
            + f" with {sum(left):,} hp" * bool(left)
            + f" and a stock of {result.stock[side]:,}" * setup.has_economy
        )
    if result.fitness is not None:
        parts.append(f"{scenario.sides[scenario.side_index(None)]}'s fitness {result.fitness:.10g}")
    if setup.ranges:
        drawn = zip(setup.ranges, result.choices, strict=True)
        parts.append(", ".join(f"{each.name} = {each.text(choice)}" for each, choice in drawn))
    if result.seed is not None:
        parts.append(f"seed {result.seed}")
    return "; ".join(parts)


def play_series(name: str, scenario: Scenario, arguments: Namespace) -> None:
    results = scenario.play_games(
        arguments.games or 1,
        **game_options(arguments),
        training=arguments.training,
        workers=arguments.workers,
    )
    side, opponents = scenario.sides[results.side], results.by_opponent()
    if arguments.json:
        rows = [{"against": opponent, **each.summary()} for opponent, each in opponents.items()]
        about = {key: getattr(results, key) for key in ("fitness_side", "seed", "jitter", "drift")}
        print_json({"file": name, "side": side, **results.summary(), **about, "opponents": rows})
        return
    print(f"{visible(name)}: {'; '.join(series_summary(results, side))}")
    if len(opponents) > 1:
        print_opponents(opponents, results.fitness_side)


def series_summary(results: Results, side: str) -> Iterator[str]:
    yield (
        f"{side} wins {results.wins:,}, draws {results.draws:,} and loses {results.losses:,} "
        f"of {plural(len(results), 'game')}"
    )
    if results.seed is None:
        yield "nothing is random, so every seed plays alike"
    else:
        low, high = results.win_interval
        yield f"win ratio {results.win_ratio:.2f} (95% confidence interval {low:.2f} to {high:.2f})"
    yield f"ended {endings(results)}"
    if results.mean_fitness is not None:
        yield f"{results.fitness_side}'s mean fitness {results.mean_fitness:.6g}"
    if results.jitter:
        yield f"jitter {results.jitter}"
    if results.drift:
        yield f"drift {results.drift:g}"
    if ranges := [each for each in results.model.setup.ranges if not each.is_chosen]:
        yield f"each game draws {', '.join(each.name for each in ranges)}"
    if results.seed is not None:
        yield f"seed {results.seed}"


def endings(results: Results) -> str:
    return ", ".join(
        f"{count:,} {ENDINGS[name]}" for name, count in results.reasons.items() if count
    )


def print_opponents(opponents: dict[str, Results], fitness_side: str | None) -> None:
    fitness = [f"{fitness_side}'s fitness"] if fitness_side else []
    print_table(
        ["against", "win ratio", "95% interval", "wins", "draws", "losses", *fitness, "ended"],
        [
            [
                name,
                f"{each.win_ratio:.2f}",
                "{:.2f} to {:.2f}".format(*each.win_interval),
                *(f"{count:,}" for count in (each.wins, each.draws, each.losses)),
                *(f"{each.mean_fitness:.6g}" for _ in fitness),
                endings(each),
            ]
            for name, each in opponents.items()
        ],
    )
