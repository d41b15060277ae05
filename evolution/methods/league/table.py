"""A league's entrants, how each does against each, and which are worth training against."""

import numpy as np
from attrs import field, frozen

from warlang.evolution.arithmetic import dot

CHAMPION = -1  # in place of a fixed opponent's number
MOST_CHAMPIONS = 40
EQUILIBRIUM_ROUNDS = 300
LEAGUE_WORTH = 6  # all champions together get as many games as so many fixed opponents
WORST_WEIGHT = 0.3  # of a champion's margin against its worst fixed opponent, beside its mean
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
    solved: dict[int, np.ndarray] = field(factory=dict, init=False)  # `unbeaten_mix`, by side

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

    def training_shares(self, side: int, own: np.ndarray) -> np.ndarray:
        """For each entrant, the share of games that a race for this side should play against it.

        `own` are champions like those that the race will breed. Entrants that trouble them are met
        most. But answering only those goes in circles, so champions are also met evenly, and in
        the mix that none so far beats.
        """
        others, shares = self.opponents(side), np.zeros(len(self.entrants))
        is_fixed = self.entrants["opponent"][others] != CHAMPION
        margins = self.margins(own, others).sum(axis=0) / max(len(own), 1)
        threats = np.square(1 - margins) / 4 + LEAST_THREAT
        fixed = normalised(is_fixed) + normalised(threats * is_fixed)
        league = normalised(~is_fixed) + normalised(threats * ~is_fixed)
        if len(own) and not is_fixed.all():
            league[~is_fixed] += self.unbeaten_mix(side)
        shares[others] = is_fixed.sum() * normalised(fixed) + LEAGUE_WORTH * normalised(league)
        return normalised(shares)

    def unbeaten_mix(self, side: int) -> np.ndarray:
        """The mix of the other side's champions that none of this side's beats."""
        if side not in self.solved:
            margins = self.margins(self.champions(side), self.champions(1 - side))
            _, self.solved[side] = equilibrium(margins)
        return self.solved[side]

    def best(self, side: int, count: int) -> np.ndarray:
        """So many of the side's champions, best first.

        A mean hides a flaw that one opponent finds, so the worst fixed one counts again.
        """
        own = self.champions(side)
        shares = self.training_shares(side, own)
        margins = self.margins(own, np.arange(len(shares)))
        worst = margins[:, self.entrants["opponent"] != CHAMPION].min(axis=1, initial=1)
        merits = dot(margins, shares) + WORST_WEIGHT * worst
        return own[np.lexsort((-own, -merits))][:count]


def normalised(weights: np.ndarray) -> np.ndarray:
    return weights / (weights.sum() or 1)


def equilibrium(margins: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A mix of rows and one of columns that neither gains much by leaving, by regret matching."""
    regrets = [np.ones(count) * 1e-9 for count in margins.shape]
    totals = [np.zeros(count) for count in margins.shape]
    for weight in range(1, EQUILIBRIUM_ROUNDS + 1):
        for player, payoffs in enumerate((margins, -margins.T)):
            mix, gains = normalised(regrets[player]), dot(payoffs, normalised(regrets[1 - player]))
            regrets[player] = np.maximum(regrets[player] + gains - dot(mix, gains), 1e-9)
            totals[player] += weight * mix
    return normalised(totals[0]), normalised(totals[1])
