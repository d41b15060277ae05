"""Turns a search that has ended into a `Run`, and into the files that a reader wants from it."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from threading import Event

import numpy as np
from attrs import evolve

from warlang.evolution.driver import Ending
from warlang.evolution.methods.eds.conclusion import Revision
from warlang.evolution.rounds import Round
from warlang.evolution.scoring import Scorer
from warlang.evolution.search import Champion, Search
from warlang.evolution.tally import Tally
from warlang.evolution.trimming.tidying import flattened
from warlang.games.values import csv_text
from warlang.runs.assessment import Assessor, pooled
from warlang.runs.choices import alternatives_of, rechosen
from warlang.runs.difficulty import hesitation_of, weakened
from warlang.runs.findings import Shortfall
from warlang.runs.names import BEST, BRED, SCRIPT, WINNER
from warlang.runs.own_controller import deciding_score, fitter_own_team
from warlang.runs.result_text import result_text
from warlang.runs.rule_report import rule_report, without_team_learning
from warlang.runs.run import Run
from warlang.runs.scenarios import (
    Showing,
    in_training_scenarios,
    result_files,
    showings_of,
    weakest_in,
)
from warlang.runs.standings import Standings
from warlang.runs.tactics import tactics_of
from warlang.runs.weakness import weakness_of
from warlang.runtime.evaluation.lineup import EXACT
from warlang.runtime.evaluation.matches import vary
from warlang.runtime.native.interrupts import interrupted_when
from warlang.runtime.native.stopwatch import Stopwatch
from warlang.runtime.program.controller import Node
from warlang.runtime.program.genome import Genomes, encode
from warlang.runtime.worlds.game import NO_WINNER
from warlang.runtime.worlds.setup import Reason

HURRIED_GAMES = 100  # the most held-out games against each opponent after Ctrl-C
HURRIED_SECONDS = 0.6  # for them, after which the result goes untested
HURRIED_SHARE = 1 / 4  # of the seconds that a budget leaves for finishing, at most


def chosen_champion(tally: Tally, ending: Ending) -> Champion:
    champion = tally.winner if ending is Ending.WIN and tally.winner else tally.best
    assert champion is not None
    return champion


def conclude(
    run: Run, search: Search, tally: Tally, seconds: float, plan: Node | None = None
) -> Run:
    """Assess it within so many seconds: in full, or else in a hurry, or else not at all.

    Ctrl-C counts here as it does in the search, so that the best so far is not lost. A `plan` takes
    the place of the result of a run that has been concluded before.
    """
    task, assess = search.task, partial(assessed, search=search, tally=tally, plan=plan)
    games_before, result = task.games_played, None
    with Stopwatch() as watch:
        try:
            if run.ending is not Ending.INTERRUPTED:
                until = seconds - min(HURRIED_SECONDS, HURRIED_SHARE * seconds)
                result = within(watch, until, partial(assess, run, is_hurried=False))
        except KeyboardInterrupt:
            run = evolve(run, ending=Ending.INTERRUPTED)
        # A run that was not interrupted may wait for compiling, which no budget counts.
        clock = Stopwatch() if run.ending is Ending.INTERRUPTED else watch
        try:
            until = clock.read() + HURRIED_SECONDS
            result = result or within(clock, until, partial(assess, run, is_hurried=True))
        except KeyboardInterrupt:
            run = evolve(run, ending=Ending.INTERRUPTED)
    games = run.finishing_games + task.games_played - games_before
    return evolve(result or run, seconds=run.seconds + watch.read(), finishing_games=games)


def within(watch: Stopwatch, seconds: float, work: Callable[[], Run]) -> Run | None:
    """None if the watch reaches so many seconds first."""
    is_late = Event()

    def should_stop() -> bool:
        if watch.read() > seconds:
            is_late.set()
        return is_late.is_set()

    try:
        with interrupted_when(should_stop):
            return work()
    except KeyboardInterrupt:
        if not is_late.is_set():
            raise
    return None


def as_found(search: Search, tally: Tally, ending: Ending, out: Path | None, setting: str) -> Run:
    """All that is known without another game."""
    task, counts, best = search.task, tally.counts, chosen_champion(tally, ending)
    return Run(
        model=task.model,
        seed=task.seed,
        seeds=tuple(search.seeds),
        method=task.plan.method,
        setting=setting,
        team=best.team,
        bred=best.team,
        fitness=best.fitness,
        win_ratio=best.wins,
        loss_ratio=best.losses,
        winner=None,
        reason=None,
        evaluations=counts.evaluations,
        simulated=counts.simulated,
        generations=counts.generations,
        seconds=counts.seconds,
        ending=ending,
        first_win=counts.first_win if 0 < counts.first_win <= counts.evaluations else None,
        fittest_winner=None,
        test=None,
        comparisons=(),
        worths=(),
        weakest=None,
        rules=None,
        history=tally.history.copy().view(np.recarray),
        archive=search.archive,
        league=Standings.of(search, best.team),
        out=out,
    )


def assessed(run: Run, search: Search, tally: Tally, plan: Node | None, is_hurried: bool) -> Run:
    """With its result confirmed, simplified and tested."""
    task, scorer = search.task, Scorer(search.task)
    tests, own = task.plan.test_games, None
    if plan:
        best, bred = scorer.answer(search.judge(plan)), plan
    else:
        best, bred = scorer.answer(search.conclude(chosen_champion(tally, run.ending), is_hurried))
    if not (is_hurried or run.ending is Ending.WIN or isinstance(best, Revision)):
        own = scorer.answer(fitter_own_team(task, best.team))
        best = scorer.answer(search.judge(own)) if own else best
    strongest, standing = scorer.answer(rechosen(search, best, run.simulated, is_hurried))
    best, chance = scorer.answer(weakened(search, strongest, is_hurried))
    # With these, a result may be meant to win less than it could.
    only_wins = not (task.plan.aim or task.plan.choosing)
    winner = (
        tally.winner if best.wins < 1 and only_wins and not isinstance(best, Revision) else None
    )
    assessor = Assessor(task, min(tests, HURRIED_GAMES) if is_hurried else tests)
    showings, weakest = tuple[Showing, ...](), None
    if task.model.others:
        games = len(assessor.seeds) // (1 + len(task.model.others) * is_hurried)
        showings = showings_of(task, best.team, max(games, 1))
        comparisons = in_training_scenarios(showings)
    else:
        comparisons = assessor.comparisons(best.team) if tests else ()
    if not is_hurried:
        weakest = weakest_in(task, showings) if showings else weakness_of(assessor, best.team)
    met = [each for each in comparisons if each.was_met]
    if met:
        tested = pooled([each.evolved for each in met]), pooled([each.own for each in met])
        scores = [(each.win_ratio, each.fitness) for each in tested]
    else:
        scores = [scorer.answer(deciding_score(task, team)) for team in (best.team, None)]
    history = run.history.copy()
    if run.ending is not Ending.WIN:
        history.best_fitness[-1] = best.fitness  # The last row has the result's own fitness.
    stated = stated_game(search, best.team)
    return evolve(
        run,
        seeds=tuple(search.seeds),
        team=best.team,
        bred=bred,
        fitness=best.fitness,
        win_ratio=best.wins,
        loss_ratio=best.losses,
        winner=None if stated["winner"] == NO_WINNER else task.model.setup.sides[stated["winner"]],
        reason=Reason(stated["reason"]).name.lower(),
        fittest_winner=winner and scorer.answer(search.conclude(winner, is_hurried))[0],
        test=tested[0] if met else None,
        is_own=own is not None,
        shortfall=Shortfall(*scores[0], *scores[1])
        if only_wins and scores[0] < scores[1]
        else None,
        alternatives=alternatives_of(assessor, standing) if standing and not chance else None,
        hesitation=hesitation_of(assessor, strongest.team, chance),
        comparisons=comparisons,
        worths=assessor.worths(best.team, run.simulated) if tests and not is_hurried else (),
        weakest=weakest,
        scenarios=showings,
        rules=rule_report(strongest, assessor) if isinstance(strongest, Revision) else None,
        history=history,
        league=Standings.of(search, bred),  # Its leaders join only as it concludes.
        archive=search.archive,  # A race fills its archive only as it concludes.
    )


def stated_game(search: Search, team: Node) -> np.void:
    """The OUTCOME of the game that `warc run` plays with the run's seed."""
    task = search.task.alone(0)
    games = task.games(task.training_seeds(1), [0])
    vary(games, EXACT)
    asked = Round(Genomes.of([encode(team)]), games, wants_outcomes=True)
    outcome: np.void = Scorer(task).score(asked).outcomes[0, 0]
    return outcome


def history_text(history: np.ndarray) -> str:
    return csv_text([history.dtype.names or (), *history.tolist()])


def controller_files(run: Run) -> dict[str, str]:
    """The text of each `.war` file that a run's folder gets, by name."""
    files = {BEST: run.source, **result_files(run.model, run.scenarios)}
    if flattened(run.bred) != flattened(run.team):
        heading = "The result as it was bred, before it was simplified."
        heading = "The best that the search bred." if run.is_own else heading
        files[BRED] = result_text(run.model, run.bred, [heading, ""])
    if run.rules and run.rules.script:
        about = "The few rules that play best with no learning."
        model = without_team_learning(run.model)
        files[SCRIPT] = result_text(model, run.rules.script, [about, ""])
    for each in run.alternatives.listed if run.alternatives else ():
        files[each.file] = each.source(run.model)
    files |= {each.file: each.source for each in run.plans or ()}
    if run.fittest_winner:
        files[WINNER] = result_text(run.model, run.fittest_winner.team)
    return files | {each.file: each.source(run.model) for each in tactics_of(run).by_elite.values()}
