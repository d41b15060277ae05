"""Plays the rounds that searches ask for, except for games whose results are known already."""

import time
from collections.abc import Iterator
from functools import partial

import numpy as np

from warlang.evolution.breeding.offspring import Offspring
from warlang.evolution.cache import NO_ORIGINAL, ScoreCache, copy_score
from warlang.evolution.circuit import Circuit
from warlang.evolution.cluster import Cluster
from warlang.evolution.rounds import SCORE, Answer, Asking, EpisodeRound, Round, Scored
from warlang.evolution.task import Task
from warlang.runtime.evaluation.matches import MATCH, OUTCOME
from warlang.runtime.native.jit import kernel
from warlang.runtime.scripting.learning import Episodes, learn_episodes
from warlang.runtime.worlds.game import NO_WINNER
from warlang.runtime.worlds.scores import FIRST_MEASURE, FITNESS
from warlang.runtime.worlds.setup import MAX_MEASURES

SLICE_SECONDS = 0.2  # between looks at the clock and the budget
CLUSTER_SLICE_SECONDS = 2.0  # Every worker waits for the slowest at the end of a slice.
SLICE_GAMES = 1 << 18  # bounds the memory for outcomes
MOST_GROWTH = 4  # of one slice over the last


class Scorer:
    def __init__(self, task: Task, cache: ScoreCache | None = None) -> None:
        self.task, self.cache = task, cache or ScoreCache()
        self.games_per_slice = task.evaluator.threads.size
        self.slice_seconds = (
            CLUSTER_SLICE_SECONDS if isinstance(task.evaluator, Cluster) else SLICE_SECONDS
        )

    def answer(self, asking: Asking[Answer]) -> Answer:
        try:
            asked = next(asking)
            while True:
                asked = asking.send(self.score(asked))
        except StopIteration as stop:
            answer: Answer = stop.value
            return answer

    def score(self, asked: Round | EpisodeRound) -> Scored:
        *_, scored = self.scoring(asked)
        return scored

    def scoring(self, asked: Round | EpisodeRound) -> Iterator[Scored]:
        """The results of more and more of the teams, in order, and at last of all.

        Each genome loses the notes that its games prove untrue.
        """
        return self.matches(asked) if isinstance(asked, Round) else self.episodes(asked)

    def remember(self, asked: Round | EpisodeRound, scored: Scored) -> None:
        if isinstance(asked, Round) and not asked.wants_outcomes:
            self.cache.store(scored.scores, asked.key)

    def matches(self, asked: Round) -> Iterator[Scored]:
        teams, games, evaluator = asked.teams, asked.games, self.task.evaluator
        count, kept = len(teams), len(teams) * asked.wants_outcomes
        scored = Scored(teams, np.zeros(count, SCORE), np.zeros((kept, len(games)), OUTCOME))
        unknown, originals = self.look_up(asked, scored.scores)
        everyone = teams if asked.rivals is None else teams.followed_by(asked.rivals)
        played = done = 0
        while done < count:
            width = max(min(self.games_per_slice, SLICE_GAMES) // len(games), 1)
            chosen = unknown[played : played + width]
            matches = matches_of(chosen, games, 0 if asked.rivals is None else count)
            began = time.perf_counter()
            outcomes = evaluator.play_matches(everyone, matches, trace=True).outcomes
            if len(chosen) == width:
                growth = self.slice_seconds / max(time.perf_counter() - began, 1e-6)
                self.games_per_slice = max(
                    int(matches.size * min(growth, MOST_GROWTH)), evaluator.threads.size
                )
            if everyone is not teams:
                # The games left their notes on a copy.
                size = teams.starts[-1] * teams.nodes.itemsize
                teams.nodes.view(np.uint8)[:size] = everyone.nodes.view(np.uint8)[:size]
            played += len(chosen)
            stop = count if played == len(unknown) else int(unknown[played])
            fill_scores(
                matches, outcomes, self.task.plan.side, originals, done, stop, scored.scores
            )
            if kept:
                scored.outcomes.view(np.uint8)[done:stop] = outcomes.view(np.uint8)
            done = stop
            if done < count:
                yield scored.first(done)
        yield scored

    def look_up(self, asked: Round, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The teams that must play, and for each team the earlier one that it is a copy of."""
        teams, reads_size = asked.teams, self.task.plan.reads_size
        if asked.wants_outcomes:
            return np.arange(len(teams)), np.full(len(teams), NO_ORIGINAL)
        if isinstance(teams, Offspring) and not reads_size:
            scores["fingerprint"] = teams.fingerprints[: len(teams)]
        return self.cache.look_up(teams, asked.key, reads_size, scores)

    def episodes(self, asked: EpisodeRound) -> Iterator[Scored]:
        task, scores = self.task, np.zeros(len(asked.teams), SCORE)
        learned: list[list[Episodes]] = []
        evaluator = task.evaluator
        learn = (
            evaluator.learn
            if isinstance(evaluator, Circuit)
            else partial(learn_episodes, evaluator)
        )
        for team, score in zip(asked.teams, scores, strict=True):
            played = [
                learn(
                    team,
                    lineup=lineup,
                    seeds=asked.seeds,
                    encounters=asked.encounters,
                    variation=task.plan.variation,
                )
                for lineup in asked.lineups
            ]
            winners = np.array([each.winners for each in played])
            score["fitness"] = np.sum([each.fitness for each in played]) / winners.size
            score["wins"] = (winners == task.plan.side).mean()
            score["losses"], score["games"] = (winners == 1 - task.plan.side).mean(), winners.size
            learned.append(played)
            yield Scored(asked.teams, scores, episodes=learned).first(len(learned))


def matches_of(teams: np.ndarray, games: np.ndarray, first_rival: int) -> np.ndarray:
    """MATCH[team, game]. Without rivals, whose numbers start above 0, a team is its own."""
    matches = np.frombuffer(bytearray(games.tobytes() * len(teams)), MATCH).reshape(-1, len(games))
    matches["team"] = teams[:, None]
    matches["rival"] = games["rival"] + first_rival if first_rival else matches["team"]
    return matches


@kernel
def fill_scores(
    matches: np.ndarray,
    outcomes: np.ndarray,
    evolved_side: int,
    originals: np.ndarray,
    start: int,
    stop: int,
    scores: np.ndarray,
) -> None:
    """Score the teams of `matches[team, game]`, and then the copies from `start` to `stop`."""
    teams, games = matches.shape
    # A measure may name sides, regions and cells, so it keeps its meaning only from one side.
    measured_side = 1 - evolved_side
    for game in range(games if teams else 0):
        measured_side = evolved_side if matches[0, game]["side"] == evolved_side else measured_side
    for row in range(teams):
        score, measured = scores[matches[row, 0]["team"]], 0
        for game in range(games):
            side, outcome = matches[row, game]["side"], outcomes[row, game]
            score["fitness"] += outcome["scores"][FITNESS] * (1 if side == evolved_side else -1)
            score["wins"] += outcome["winner"] == side
            score["losses"] += outcome["winner"] != side and outcome["winner"] != NO_WINNER
            score["decisions"] += outcome["decisions"]
            if side == measured_side:
                measured += 1
                for axis in range(MAX_MEASURES):
                    score["measures"][axis] += outcome["scores"][FIRST_MEASURE + axis]
        score["fitness"] /= games
        score["wins"] /= games
        score["losses"] /= games
        score["games"] = games
        for axis in range(MAX_MEASURES):
            score["measures"][axis] /= measured
    for index in range(start, stop):
        if originals[index] != NO_ORIGINAL:
            copy_score(scores[originals[index]], scores[index])
