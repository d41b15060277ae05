"""How a result does in games that the search never saw, and what each of its branches is worth."""

from collections.abc import Sequence

import numpy as np
from attrs import evolve, frozen

from warlang.compiler.choosing import AS_STATED
from warlang.compiler.genetics.writer import branch_text
from warlang.evolution.rounds import Round
from warlang.evolution.scoring import Scorer
from warlang.evolution.task import Task
from warlang.evolution.trimming.branches import (
    LAST_RESORT,
    Path,
    branches,
    node_at,
    position_of,
    without,
)
from warlang.games.statistics import wilson_interval
from warlang.runtime.evaluation.lineup import Lineup, seed_matters, with_side_of
from warlang.runtime.evaluation.seeds import held_out_seeds
from warlang.runtime.program.controller import Node

MOST_BRANCHES = 40  # of a team whose branches are weighed
# Weighing them takes at most this share of the search's games, and needs at least so many each.
WEIGHING_SHARE, FEWEST_WEIGHING_GAMES = 0.25, 20


@frozen
class HeldOut:
    """How a team did in games that the search never saw."""

    games: int
    fitness: float
    win_ratio: float
    interval: tuple[float, float]  # of the win ratio, at 95% confidence
    is_exact: bool = False  # no seed matters, so there is only one game against each opponent


@frozen
class Comparison:
    """The result and the file's own controller, in the same held-out games."""

    opponent: str
    was_met: bool  # by the search; those of `test against` are not
    evolved: HeldOut
    own: HeldOut


@frozen
class Worth:
    """The result without one branch or rule, in held-out games against the opponents it met."""

    member: str
    node: int  # of its controller, in prefix order
    text: str
    without: HeldOut
    path: Path  # from the team's root


class Assessor:
    def __init__(self, task: Task, games: int) -> None:
        """`games` is how many to play against each opponent."""
        self.task, self.scorer = task, Scorer(task)
        self.seeds = held_out_seeds(task.seed, games)

    def play(self, teams: Sequence[Node], lineups: Sequence[Lineup], games: int) -> list[HeldOut]:
        task = self.task
        setups = [each.setup for each in task.model.training_models]
        is_exact = not any(seed_matters(each, lineups, task.plan.variation) for each in setups)
        numbers = [task.evaluator.add(lineup) for lineup in lineups]
        seeds = self.seeds[:1] * task.scenarios if is_exact else self.seeds[:games]
        asked = Round.of(teams, task.games(task.in_turn(np.array(seeds, np.uint64), 0), numbers))
        scores = self.scorer.score(asked).scores[["fitness", "wins"]].tolist()
        return [held_out(games * len(lineups), mean, wins, is_exact) for mean, wins in scores]

    def comparisons(self, team: Node) -> tuple[Comparison, ...]:
        model, plan, games = self.task.model, self.task.plan, len(self.seeds)
        opponents = zip(
            (*plan.opponents, *plan.test_opponents),
            (*plan.lineups, *plan.test_lineups),
            strict=True,
        )
        return tuple(
            Comparison(
                name,
                name in plan.opponents,
                *self.play([team], [lineup], games),
                *self.play(
                    [evolve(plan.incumbents, value=AS_STATED)],
                    [with_side_of(model.setup, lineup, model.lineup, plan.side)],
                    games,
                ),
            )
            for name, lineup in opponents
        )

    def worths(self, team: Node, searched_games: int) -> tuple[Worth, ...]:
        plan = self.task.plan
        paths = [path for path in branches(team) if node_at(team, path).comment != LAST_RESORT]
        if not 0 < len(paths) <= MOST_BRANCHES or plan.lineups[0].team_learns:
            return ()
        affordable = int(searched_games * WEIGHING_SHARE) // (len(paths) * len(plan.lineups))
        if affordable < min(FEWEST_WEIGHING_GAMES, len(self.seeds)):
            return ()
        lesser = [without(team, path) for path in paths]
        played = self.play(lesser, plan.lineups, min(affordable, len(self.seeds)))
        return tuple(
            Worth(
                member=plan.members[path[0]].name,
                node=position_of(team.children[path[0]], path[1:]),
                text=branch_text(self.task.model, node_at(team, path)),
                without=result,
                path=path,
            )
            for path, result in zip(paths, played, strict=True)
        )


def held_out(games: int, fitness: float, win_ratio: float, is_exact: bool) -> HeldOut:
    interval = wilson_interval(round(win_ratio * games), games)
    return HeldOut(games, fitness, win_ratio, (win_ratio,) * 2 if is_exact else interval, is_exact)


def pooled(results: Sequence[HeldOut]) -> HeldOut:
    """They have equal numbers of games."""
    fitness, win_ratio = np.mean([(each.fitness, each.win_ratio) for each in results], 0).tolist()
    is_exact = all(each.is_exact for each in results)
    return held_out(sum(each.games for each in results), fitness, win_ratio, is_exact)
