"""Turns a search that has ended into a `Run`, and into the files that a reader wants from it."""

import csv
import io
from pathlib import Path

import numpy as np

from warlang.compiler.genetics.writer import scenario_text
from warlang.evolution.archive import Archive
from warlang.evolution.driver import Ending
from warlang.evolution.search import Champion, Search, Task
from warlang.evolution.simplify import simplify
from warlang.evolution.tally import Tally
from warlang.games.statistics import wilson_interval
from warlang.runs.names import BEST, TACTICS, WINNER
from warlang.runs.run import HeldOut, Run
from warlang.runtime.evaluation.seeds import held_out_seeds
from warlang.runtime.program.controller import Node
from warlang.runtime.program.genome import Genomes, encode
from warlang.runtime.worlds.game import NO_WINNER

TACTIC_FILES = tuple(f"{TACTICS}/tactic-{number:02}.war" for number in range(1, 13))
# Tidying a tactic takes up to some hundreds of games, so a short run of slow games keeps few.
EVALUATIONS_PER_TACTIC = 500


def tidied(search: Search, champion: Champion) -> Champion:
    if not search.simplifies:
        return champion
    task = search.task
    # Its games stay the same, but a fitness that reads `size` does not.
    return task.judge(simplify(task.evaluator, champion.team, task.seeds), task.seeds)


def chosen_champion(tally: Tally, until_win: bool) -> Champion:
    champion = tally.winner if until_win and tally.winner else tally.best
    assert champion is not None
    return champion


def conclude(search: Search, tally: Tally, ending: Ending, out: Path | None) -> Run:
    task, counts = search.task, tally.counts
    best = tidied(search, search.conclude(chosen_champion(tally, ending is Ending.WIN)))
    return Run(
        model=task.model,
        seed=task.seed,
        seeds=tuple(task.seeds),
        method=task.plan.method,
        team=best.team,
        fitness=best.fitness,
        win_ratio=best.wins,
        loss_ratio=best.losses,
        winner=first_winner(task, best.team),
        evaluations=counts.evaluations,
        simulated=counts.simulated,
        generations=counts.generations,
        seconds=counts.seconds,
        ending=ending,
        first_win=counts.first_win if 0 < counts.first_win <= counts.evaluations else None,
        fittest_winner=tidied(search, tally.winner) if tally.winner and best.wins < 1 else None,
        test=held_out(task, best.team),
        history=tally.history.copy().view(np.recarray),
        archive=search.archive,
        details=search.details(),
        out=out,
    )


def first_winner(task: Task, team: Node) -> str | None:
    played = task.evaluator.play(Genomes.of([encode(team)]), task.seeds[:1])
    side = int(played.outcomes["winner"][0, 0, 0])
    return None if side == NO_WINNER else task.model.setup.sides[side]


def held_out(task: Task, team: Node) -> HeldOut | None:
    if not task.plan.test_games:
        return None
    tested = task.judge(team, held_out_seeds(task.seed, task.plan.test_games))
    games = task.plan.test_games * len(task.plan.lineups)
    learns = any(lineup.learns for lineup in task.plan.lineups)
    is_exact = not (task.model.setup.is_random or learns)
    interval = wilson_interval(round(tested.wins * games), games)
    interval = (tested.wins, tested.wins) if is_exact else interval
    return HeldOut(games, tested.fitness, tested.wins, interval, is_exact)


def history_text(history: np.ndarray) -> str:
    writer = csv.writer(text := io.StringIO(), lineterminator="\n")
    writer.writerows([history.dtype.names or (), *history.tolist()])
    return text.getvalue()


def controller_files(run: Run, search: Search) -> dict[str, str]:
    """The text of each `.war` file that a run's folder gets, by name."""
    files = {BEST: run.source}
    if run.fittest_winner:
        files[WINNER] = scenario_text(run.model, run.fittest_winner.team)
    if run.archive:
        wanted = min(len(TACTIC_FILES), 1 + run.evaluations // EVALUATIONS_PER_TACTIC)
        files |= zip(TACTIC_FILES, tactics(search, run.archive, wanted), strict=False)
    return files


def tactics(search: Search, archive: Archive, wanted: int) -> list[str]:
    """Scenarios for elites from different parts of the archive, each with what sets it apart."""
    texts: dict[Node, str] = {}
    for number in archive.landmarks(wanted):
        score = archive.scores[number]
        champion = tidied(search, Champion.of(archive.genome(number), score))
        facts = [f"fitness {champion.fitness:g}", f"win ratio {champion.wins:g}"]
        facts += [f"{axis.name} {score['measures'][n]:g}" for n, axis in enumerate(archive.axes)]
        text = f"# {', '.join(facts)}\n{scenario_text(search.task.model, champion.team)}"
        texts.setdefault(champion.team, text)
    return list(texts.values())
