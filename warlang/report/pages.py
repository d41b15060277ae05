"""What goes on each kind of page. Matplotlib loads only for those that have plots."""

from __future__ import annotations

from os import PathLike
from pathlib import PurePath
from typing import TYPE_CHECKING

from warlang.api.scenario import Scenario
from warlang.compiler.genetics.writer import scenario_text
from warlang.compiler.model import Model
from warlang.compiler.wording import plural
from warlang.export.outline import node_count
from warlang.games.recording import MOST_EVENTS_SHOWN, Recording
from warlang.ownership import write_output
from warlang.report import casting
from warlang.report.listing import highlighted
from warlang.report.page import Fact, Grid, Page
from warlang.report.replay import game_of, packed, scene_of
from warlang.report.tactics import FEWEST_TACTICS, MOST_TACTICS, atlases_of
from warlang.runtime.program.controller import Node

if TYPE_CHECKING:
    from warlang.games.learning import Learning
    from warlang.runs.run import Run
    from warlang.sweeps.outcome import Sweep

MOST_SOURCE = 50_000  # characters
# All the tactics of a page share these, which bounds both its size and the time to write it.
TACTIC_EVENTS, TACTIC_NODES = 2_400_000, 160_000
MOST_SETTINGS_LISTED = 2_000


def write_game_report(recording: Recording, path: str | PathLike[str]) -> None:
    write_output(path, game_page(recording).html())


def write_run_report(run: Run, path: str | PathLike[str]) -> None:
    write_output(path, run_page(run).html())


def write_sweep_report(sweep: Sweep, path: str | PathLike[str]) -> None:
    write_output(path, sweep_page(sweep).html())


def write_learning_report(learning: Learning, path: str | PathLike[str]) -> None:
    write_output(path, learning_page(learning).html())


def number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"


def title_of(model: Model) -> str:
    return PurePath(model.name).name


def source_of(model: Model) -> str:
    text = scenario_text(model)
    if len(text) > MOST_SOURCE:
        rest = len(text) - MOST_SOURCE
        text = f"{text[:MOST_SOURCE]}\n\n# The other {rest:,} characters are left out."
    return text


def game_page(recording: Recording) -> Page:
    model, setup, result = recording.model, recording.model.setup, recording.result
    facts = [
        Fact("Winner", result.winner or "a draw", f"after {casting.duration(setup, result.ticks)}")
    ]
    for index, side in enumerate(setup.sides):
        left = [unit.hp for unit in result.units if unit.side == side]
        began = sum(unit.side == index for unit in setup.placements)
        facts.append(
            Fact(f"Left of {side}", f"{len(left):,} of {began:,}", f"with {sum(left):,} hp")
        )
    if result.fitness is not None:
        facts.append(Fact("Fitness", number(result.fitness)))
    return Page(
        title_of(model),
        "One game" + f", with seed {result.seed}" * (result.seed is not None),
        facts,
        packed(scene_of(setup, recording.lineup)),
        [packed(game_of(recording, "Replay", {}))],
        source=highlighted(source_of(model)),
    )


def run_facts(run: Run) -> list[Fact]:
    assert run.model.plan is not None
    side, games = run.model.setup.sides[run.model.plan.side], plural(run.simulated, "game")
    facts = [Fact("Fitness", number(run.fitness), "of the result")]
    if is_one_game(run):
        facts.append(Fact("Winner", run.winner or "a draw", "of its game"))
    else:
        facts.append(Fact("Win ratio", f"{run.win_ratio:.2f}", f"of {side}"))
    if test := run.test:
        low, high = test.interval
        remark = f"{low:.2f} to {high:.2f} at 95%, in {plural(test.games, 'game')}"
        facts.append(Fact("Held-out win ratio", f"{test.win_ratio:.2f}", remark))
    if run.first_win:
        facts.append(Fact("First win", f"{run.first_win:,}", "evaluations in"))
    facts.append(Fact("Evaluations", f"{run.evaluations:,}", f"{games} simulated"))
    return [
        *facts,
        Fact("Search time", f"{run.seconds:,.1f} s", plural(run.generations, "generation")),
    ]


def run_page(run: Run) -> Page:
    from warlang.report import captions

    model, plan = run.model, run.model.plan
    assert plan is not None
    scenario, evolved = Scenario(model), casting.evolved_seats(model)

    def record(team: Node, most_events: int = MOST_EVENTS_SHOWN) -> Recording:
        most = min(most_events, MOST_EVENTS_SHOWN)
        return scenario.record(seed=run.seed, team=team, most_events=most)

    named = {"The result": record(run.team)}
    if run.fittest_winner:
        named["The fittest winner"] = record(run.fittest_winner.team)
    games = [packed(game_of(recording, title, evolved)) for title, recording in named.items()]
    atlases = atlases_of(run.archive, affordable_tactics(named["The result"]))
    tactics = dict.fromkeys(cell.tactic for atlas in atlases for cell in atlas.cells)
    numbers = {tactic: number for number, tactic in enumerate(tactics, start=len(games))}
    for tactic in tactics:
        recording = record(tactic.team, TACTIC_EVENTS // len(tactics))
        games.append(packed(game_of(recording, tactic.title, evolved)))
    return Page(
        title_of(model),
        f"Evolved for {model.setup.sides[plan.side]} by method {run.method}, with seed {run.seed}",
        run_facts(run),
        packed(scene_of(model.setup, named["The result"].lineup)),
        games,
        list(named),
        captions.run_plots(run, atlases, numbers, is_one_game(run)),
        notices=[] if is_one_game(run) else [several_games_notice(plan.opponents)],
        source=highlighted(source_of(model)),
    )


def is_one_game(run: Run) -> bool:
    """Whether a candidate's fitness comes from a single game."""
    assert run.model.plan is not None
    lineups = run.model.plan.lineups
    learns = any(seat.learning for seat in lineups[0].assignments)
    return len(run.seeds) * len(lineups) == 1 and not learns


def affordable_tactics(typical: Recording) -> int:
    """How many games like this one a page has room for, if they are up to twice as large."""
    nodes = sum(node_count(typical.controller(n)) for n in range(len(typical.lineup.assignments)))
    fitting = min(TACTIC_EVENTS // (len(typical.events) + 1), TACTIC_NODES // (nodes + 1)) // 2
    return min(max(fitting, FEWEST_TACTICS), MOST_TACTICS)


def several_games_notice(opponents: tuple[str, ...]) -> str:
    against = f", against {opponents[0]}" * (len(opponents) > 1)
    return f"Fitness is a mean over several games. Each replay is one game{against}."


def learning_page(learning: Learning) -> Page:
    from warlang.report import captions

    episodes, encounters = learning.wins.shape
    facts = [
        Fact("Final win ratio", f"{learning.win_ratio:.2f}", f"of {learning.side}"),
        Fact("Episodes", f"{episodes:,}", f"of {plural(encounters, 'encounter')}"),
        Fact("Time", f"{learning.seconds:,.1f} s", plural(learning.encounters, "game")),
    ]
    subtitle = f"Learning for {learning.side}, with seed {learning.seed}"
    return Page("Dynamic scripting", subtitle, facts, plots=captions.learning_plots(learning))


def sweep_page(sweep: Sweep) -> Page:
    from warlang.report import captions, plots

    table = sweep.table()
    rows = [
        [
            name,
            f"{row.runs:,}",
            f"{row.win_ratio:.2f}",
            row.judged_on,
            number(row.mean_fitness),
            f"{row.median_first_win:,}" if row.median_first_win else "–",
        ]
        for name, row in zip(plots.setting_names(sweep), table, strict=True)
    ]
    headings = ("Setting", "Runs", "Win ratio", "Games", "Mean fitness", "Median first win")
    facts = [
        Fact("Runs", f"{len(sweep):,}", plural(len(table), "setting")),
        Fact("Highest win ratio", f"{max(row.win_ratio for row in table):.2f}", "of a setting"),
        Fact("Highest fitness", number(max(run.fitness for run in sweep))),
    ]
    notices = []
    if len(rows) > MOST_SETTINGS_LISTED:
        notices.append(
            f"The table has the first {MOST_SETTINGS_LISTED:,} settings; results.csv has all."
        )
    return Page(
        ", ".join(dict.fromkeys(PurePath(row.file).name for row in table)),
        f"A sweep, with seed {sweep.seed}",
        facts,
        plots=captions.sweep_plots(sweep),
        grid=Grid("Results", headings, rows[:MOST_SETTINGS_LISTED]),
        notices=notices,
    )
