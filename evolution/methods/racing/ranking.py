"""Which teams are better, when nodes have a cost and games are partly luck."""

from collections.abc import Sequence

import numpy as np
from attrs import frozen

from warlang.compiler.model import Axis
from warlang.evolution.methods.racing.contenders import DUELS, Contenders, niches_of, shortlist

# What a node costs, and one over `max_nodes`, as shares of the spread of fitness among games.
NODE_COST, EXCESS_COST = 0.0007, 0.01
# Most children are worse than the leader. So a record counts as if it also had so many duels, each
# lost by so much of the spread.
PRIOR_DUELS, PRIOR_LAG = 24, 0.03
GAME_NOISE = 0.4  # of the spread: the standard error of one game
LEAST_NOISE = 0.15  # likewise of a sum of duels, as even a long tie may have missed a rare case


@frozen
class Ranking:
    spread: float  # of fitness among games
    max_nodes: float
    axes: Sequence[Axis]
    has_luck: bool  # whether the seed matters

    def costs(self, sizes: np.ndarray) -> np.ndarray:
        """What these numbers of nodes take from a team's fitness."""
        shares = NODE_COST * sizes + EXCESS_COST * np.maximum(sizes - self.max_nodes, 0)
        costs: np.ndarray = shares * self.spread
        return costs

    def by_scores(self, teams: Contenders, scores: np.ndarray, places: int) -> list[int]:
        """The best of teams that have all played the same games."""
        merits = scores["fitness"] - self.costs(teams.records["size"])
        ranked = np.argsort(-merits, kind="stable").tolist()
        return shortlist(ranked, niches_of(scores, self.axes), places)

    def by_totals(self, teams: Contenders, most: int) -> Contenders:
        """The best of teams that have not met. A short record is trusted less."""
        records = teams.records
        doubt = GAME_NOISE * self.spread * self.has_luck * np.sqrt(records["games"])
        merits = (records["fitness"] - doubt) / records["games"] - self.costs(records["size"])
        return teams.only(np.argsort(-merits, kind="stable")[:most].tolist())

    def by_duels(self, teams: Contenders, errors: float = 0) -> list[int]:
        """The leader, and then the others by their likely lead plus so many standard errors."""
        records, prior = teams.records, PRIOR_DUELS * self.has_luck
        leads = records["lead"] + errors * np.sqrt(records["squares"])
        leads = (leads - prior * PRIOR_LAG * self.spread) / np.maximum(records["duels"] + prior, 1)
        merits = leads - self.costs(records["size"])
        merits[:1] = np.inf
        return list(np.lexsort((records["size"], -merits)).tolist())

    def with_leader_first(self, teams: Contenders, proof: float) -> Contenders:
        """A team takes over once its lead, with the sizes counted, is so many standard errors."""
        records, least = teams.records.copy(), LEAST_NOISE * self.spread
        costs = self.costs(records["size"])
        luck = proof * np.sqrt(records["squares"] + least * least) * self.has_luck
        is_proven = records["lead"] - (costs - costs[0]) * records["duels"] > luck
        if not (top := next((n for n in self.by_duels(teams) if is_proven[n]), 0)):
            return teams
        # From now on every lead is over the new leader.
        duels, lead, squares = records[DUELS].item(top)
        records[DUELS][0] = duels, 0, squares
        records["lead"] -= records["duels"] * lead / (duels + PRIOR_DUELS * self.has_luck)
        records[DUELS][top] = 0
        others = (n for n in range(len(teams)) if n != top)
        return Contenders(teams.genomes, records).only([top, *others])
