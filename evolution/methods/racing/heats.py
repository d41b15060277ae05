"""Thins out a generation's children, so that most of them cost only a game or two."""

import numpy as np
from attrs import evolve

from warlang.evolution.methods.racing.contenders import RECORD, Contenders, behaviours_of
from warlang.evolution.methods.racing.ranking import Ranking
from warlang.evolution.rounds import Asking, Scored
from warlang.runtime.program.genome import marked_idle
from warlang.runtime.worlds.scores import FITNESS

HEATS = 1, 1, 2, 4, 8  # games. Each has half as many places as the one before
TELLING_GAMES = 8  # of a final, which the next generation's heats play again


def telling_games(games: np.ndarray, final: Scored) -> np.ndarray:
    """The game in which the leader has most to gain, and those in which teams differ most."""
    fitness = final.outcomes["scores"][..., FITNESS]
    first = int((fitness.max(axis=0) - 2 * fitness[0]).argmax())
    others = [n for n in np.argsort(-fitness.std(axis=0), kind="stable").tolist() if n != first]
    return games.take([first, *others][:TELLING_GAMES])


def heats_of(fresh: np.ndarray, telling: np.ndarray) -> list[np.ndarray]:
    """The games of each heat. Telling ones take turns with fresh ones."""
    games = fresh.copy()
    games[: 2 * len(telling) : 2] = telling
    return np.split(games, np.cumsum(HEATS[:-1]))


def novel(
    first: Scored, sizes: np.ndarray, parents: Contenders, known: np.ndarray
) -> tuple[Contenders, np.ndarray]:
    """Of the children that played the first heat alike, the smallest, and their scores.

    `known` is how the parents did in it. A child that did the same must be smaller.
    """
    smallest = dict[float, float]()
    for behaviour, size in zip(behaviours_of(known), parents.records["size"].tolist(), strict=True):
        smallest[behaviour] = min(size, smallest.get(behaviour, size))
    behaviours, listed, chosen = behaviours_of(first.scores), sizes.tolist(), []
    for child in np.argsort(sizes, kind="stable").tolist():
        if listed[child] < smallest.get(behaviours[child], np.inf):
            smallest[behaviours[child]] = -np.inf
            chosen.append(child)
    records = np.zeros(len(chosen), RECORD)
    records["size"] = sizes[chosen]
    genomes = [marked_idle(first.teams[child]) for child in chosen]
    return Contenders(genomes, records), first.scores[chosen]


def survivors(
    first: Scored,
    entrants: tuple[Contenders, np.ndarray],
    heats: list[np.ndarray],
    ranking: Ranking,
    places: int,
) -> Asking[tuple[Contenders, np.ndarray]]:
    """The best of the `novel` children after the later heats, and the fitness in every game."""
    (teams, scores), played = entrants, first.outcomes["scores"][..., FITNESS].ravel()
    ranking = evolve(ranking, spread=spread_of(played))
    for stage, games in enumerate(heats if len(teams) > places else (), 1):
        chosen = ranking.by_scores(teams, scores, max(len(first) >> stage, 2 * places))
        teams = teams.only(chosen)
        heat = yield teams.heat(games)
        teams = Contenders(list(heat.teams), teams.records)
        scores = pooled(scores[chosen], heat.scores)
        played = np.append(played, heat.outcomes["scores"][..., FITNESS])
    return teams.only(ranking.by_scores(teams, scores, places)), played


def pooled(scores: np.ndarray, more: np.ndarray) -> np.ndarray:
    """The fitness and the measures over both sets of games."""
    both = scores.copy()
    both["games"] += more["games"]
    share = more["games"][0] / both["games"][0]
    for name in ("fitness", "measures"):
        both[name] = (1 - share) * scores[name] + share * more[name]
    return both


def spread_of(fitness: np.ndarray) -> float:
    """Without the twentieth of the games at each end."""
    ordered = np.sort(fitness)
    return float(ordered[-1 - len(ordered) // 20] - ordered[len(ordered) // 20])
