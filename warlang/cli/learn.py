"""`warc learn`"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from math import ceil
from typing import TYPE_CHECKING, Any

from warlang.cli import options
from warlang.cli.output import DONE, print_json
from warlang.compiler.limits import MAX_ALL_ENCOUNTERS, MAX_ENCOUNTERS, MAX_EPISODES
from warlang.compiler.wording import plural

if TYPE_CHECKING:
    from warlang.games.learning import Learning

CURVE_ROWS = 10
BAR_WIDTH = 40


def add_arguments(parser: ArgumentParser) -> None:
    options.add_file(parser)
    options.add_count(parser, "--episodes", MAX_EPISODES, "times to learn afresh", 100)
    options.add_count(parser, "--encounters", MAX_ENCOUNTERS, "games in each episode", 250)
    options.add_against(parser, many=False)
    parser.add_argument(
        "--html", type=options.page_path, metavar="OUT", help="write the plots as a page"
    )
    options.add_playing(parser)


def run(arguments: Namespace) -> int:
    if arguments.episodes * arguments.encounters > MAX_ALL_ENCOUNTERS:
        arguments.parser.error(f"episodes times encounters must be at most {MAX_ALL_ENCOUNTERS:,}")
    scenario = options.scenario_of(arguments)
    learning = scenario.learn(
        episodes=arguments.episodes,
        encounters=arguments.encounters,
        against=arguments.against,
        seed=arguments.seed,
        workers=arguments.workers,
    )
    if arguments.json:
        print_json(record_of(learning))
    else:
        print("\n".join([*curve_lines(learning), *rule_lines(learning), "", summary(learning)]))
    if arguments.html:
        from warlang.report import write_report

        write_report(learning, arguments.html)
    return DONE


def record_of(learning: Learning) -> dict[str, Any]:
    return {
        "win_ratio": learning.win_ratio,
        "encounters": learning.encounters,
        "seconds": round(learning.seconds, 3),
        "seed": learning.seed,
        "side": learning.side,
        "episodes": len(learning.wins),
        "curve": learning.curve.round(4).tolist(),
        "weights": learning.weights,
    }


def curve_lines(learning: Learning) -> list[str]:
    curve = learning.curve
    shown = sorted({1, *(ceil(len(curve) * row / CURVE_ROWS) for row in range(1, CURVE_ROWS + 1))})
    return [
        f"encounter  win ratio over the last {learning.window}",
        *(
            f"{n:9,}  {curve[n - 1]:.2f}  {'#' * round(BAR_WIDTH * curve[n - 1])}".rstrip()
            for n in shown
        ),
    ]


def rule_lines(learning: Learning) -> list[str]:
    lines = []
    for role, rules in learning.rules.items():
        lines += ["", f"   weight  drawn  fired  rule of {role}"]
        lines += [
            f"{rule.weight:9,.1f}  {rule.drawn:5.0%}  {rule.fired:5.0%}  {rule.name}"
            for rule in sorted(rules, key=lambda rule: -rule.weight)
        ]
    return lines


def summary(learning: Learning) -> str:
    episodes, encounters = learning.wins.shape
    return (
        f"{learning.side} wins {learning.win_ratio:.2f} of its last "
        f"{plural(learning.window, 'encounter')}; "
        f"{plural(episodes, 'episode')} of {encounters:,} in {learning.seconds:.1f} s; "
        f"seed {learning.seed}"
    )
