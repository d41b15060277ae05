"""A league's entrants, how each does against each, and which are worth training against."""

from collections.abc import Sequence

import numpy as np
from attrs import frozen

CHAMPION = -1  # in place of a fixed opponent's number
MOST_CHAMPIONS = 40
EQUILIBRIUM_ROUNDS = 300
LEAST_THREAT = 0.01  # so that an entrant that is always beaten is still met now and then

ENTRANT = np.dtype(
    [
        ("opponent", np.int64),  # among the plan's, or CHAMPION
        ("is_challenger", np.bool_),  # it comes from the second race
        ("sides", np.bool_, (2,)),  # that it can play
        ("generation", np.int64),  # at which it joined
    ]
)


@frozen(eq=False)
class Table:
    entrants: np.ndarray  # ENTRANT, oldest first
    genomes: list[np.ndarray]  # a fixed opponent has a team of nobody
    wins: np.ndarray  # [entrant, other]: the share of their games that it won, or NaN if none

    def champions(self, side: int) -> np.ndarray:
        return np.flatnonzero(self.entrants["sides"][:, side] & (self.entrants["opponent"] < 0))

    def opponents(self, side: int) -> np.ndarray:
        """Those that a team on this side can meet."""
        return np.flatnonzero(self.entrants["sides"][:, 1 - side])

    def margins(self, own: np.ndarray, others: np.ndarray) -> np.ndarray:
        """Wins less losses, from -1 to 1."""
        return np.nan_to_num((self.wins - self.wins.T)[np.ix_(own, others)])

    def joined_by(
        self, entrant: np.ndarray, genome: np.ndarray, wins: np.ndarray, losses: np.ndarray
    ) -> "Table":
        """`wins` and `losses` are the newcomer's against each entrant."""
        grown = np.pad(self.wins, (0, 1), constant_values=np.nan)
        grown[-1, :-1], grown[:-1, -1] = wins, losses
        table = Table(np.append(self.entrants, entrant), [*self.genomes, genome], grown)
        is_full = np.count_nonzero(table.entrants["opponent"] == CHAMPION) > MOST_CHAMPIONS
        return table.without(table.least_missed()) if is_full else table

    def least_missed(self) -> int:
        """The champion whose results are most like those of a later one on its side."""
        everyone, sides = np.arange(len(self.entrants)), self.entrants["sides"]
        margins = self.margins(everyone, everyone)
        differences = np.square(margins[:, None] - margins[None]).sum(axis=2)
        is_replaced = (everyone[:, None] < everyone) & (sides[:, None] == sides).all(axis=2)
        is_replaced[self.entrants["opponent"] != CHAMPION] = False
        return int(np.where(is_replaced, differences, np.inf).min(axis=1).argmin())

    def without(self, unwanted: int) -> "Table":
        kept = np.delete(np.arange(len(self.entrants)), unwanted)
        genomes = [self.genomes[each] for each in kept]
        return Table(self.entrants[kept], genomes, self.wins[np.ix_(kept, kept)])

    def training_shares(self, side: int, latest: int | None) -> np.ndarray:
        """For each entrant, the share of games that a race for this side should play against it.

        Answering only the newest champion goes in circles. So a third goes to the mix that no
        champion so far beats, a third to those that trouble `latest`, and a third to the fixed
        opponents and the rest.
        """
        others, shares = self.opponents(side), np.zeros(len(self.entrants))
        is_fixed = self.entrants["opponent"][others] != CHAMPION
        parts = [normalised(is_fixed) + normalised(np.ones(len(others)))]
        if latest is not None:
            threats = (1 - self.margins(np.array([latest]), others)[0]) / 2
            parts.append(equilibrium(self.margins(self.champions(side), others))[1])
            parts.append(threats**2 + LEAST_THREAT * (others != latest))
        shares[others] = np.mean([normalised(each) for each in parts], axis=0)
        return shares

    def ranking(self, side: int) -> Sequence[int]:
        """The side's champions, best first, by their margins against all and against the best."""
        own, others = self.champions(side), self.opponents(side)
        margins = self.margins(own, others)
        merits = margins.mean(axis=1) + margins @ equilibrium(margins)[1]
        ranked: list[int] = own[np.lexsort((-own, -merits))].tolist()
        return ranked


def normalised(weights: np.ndarray) -> np.ndarray:
    return weights / (weights.sum() or 1)


def equilibrium(margins: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A mix of rows and one of columns that neither gains much by leaving, by regret matching."""
    regrets = [np.ones(count) * 1e-9 for count in margins.shape]
    totals = [np.zeros(count) for count in margins.shape]
    for weight in range(1, EQUILIBRIUM_ROUNDS + 1):
        for player, payoffs in enumerate((margins, -margins.T)):
            mix, gains = normalised(regrets[player]), payoffs @ normalised(regrets[1 - player])
            regrets[player] = np.maximum(regrets[player] + gains - mix @ gains, 1e-9)
            totals[player] += weight * mix
    return normalised(totals[0]), normalised(totals[1])
