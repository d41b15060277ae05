"""Teams in a race, with all that their games have shown, and who goes through to the next heat."""

from collections.abc import Sequence

import numpy as np
from attrs import frozen

from warlang.compiler.model import Axis
from warlang.evolution.rounds import Round, Scored
from warlang.runtime.program.genome import Genomes

NICHE_BINS = 4  # on each measure

# Sums over a team's games, except those of its first heat, which is only a screen.
RECORD = np.dtype(
    [
        ("games", np.float64),
        ("fitness", np.float64),
        ("wins", np.float64),
        ("losses", np.float64),
        ("size", np.float64),  # in nodes, as it is written
        ("born", np.float64),  # the generation
    ]
)


@frozen(eq=False)
class Contenders:
    genomes: list[np.ndarray]
    records: np.ndarray  # RECORD

    @classmethod
    def empty(cls) -> "Contenders":
        return cls([], np.zeros(0, RECORD))

    def __len__(self) -> int:
        return len(self.genomes)

    def __add__(self, other: "Contenders") -> "Contenders":
        records = np.frombuffer(bytearray().join((self.records.data, other.records.data)), RECORD)
        return Contenders(self.genomes + other.genomes, records)

    def only(self, chosen: Sequence[int]) -> "Contenders":
        return Contenders([self.genomes[n] for n in chosen], self.records.take(chosen))

    def heat(self, games: np.ndarray) -> Round:
        return Round(Genomes.of(self.genomes), games, wants_outcomes=True)

    def after(self, heat: Scored) -> "Contenders":
        """With one more heat on record, and the notes that it left on the genomes."""
        records, scores, games = self.records.copy(), heat.scores, heat.scores["games"]
        records["games"] += games
        for name in ("fitness", "wins", "losses"):
            records[name] += scores[name] * games
        return Contenders(list(heat.teams), records)

    def estimates(self, prior: float = 0, prior_games: float = 0) -> np.ndarray:
        """Each one's mean fitness, as if it had also played so many games at `prior`."""
        records = self.records
        return (records["fitness"] + prior * prior_games) / (records["games"] + prior_games)


def niches_of(scores: np.ndarray, axes: Sequence[Axis]) -> list[int]:
    niches = np.zeros(len(scores), np.int64)
    for axis, values in zip(axes, scores["measures"].T, strict=False):
        bins = (values - axis.low) * (NICHE_BINS / ((axis.high - axis.low) or 1))
        niches = niches * NICHE_BINS + bins.clip(0, NICHE_BINS - 1).astype(np.int64)
    return list(niches.tolist())


def behaviours_of(scores: np.ndarray) -> list[float]:
    """Teams that played a heat alike have equal ones, and others hardly ever do."""
    behaviours: list[float] = (scores["decisions"] + scores["measures"].sum(axis=1) / 3).tolist()
    return behaviours


def shortlist(ranked: Sequence[int], niches: Sequence[int], places: int) -> list[int]:
    """The best of each niche get up to half the places, and the best of the rest get the others."""
    firsts: dict[int, int] = {}
    for number in ranked:
        firsts.setdefault(niches[number], number)
    chosen = set(list(firsts.values())[: places // 2])
    for number in ranked:
        if len(chosen) >= places:
            break
        chosen.add(number)
    return [number for number in ranked if number in chosen]
