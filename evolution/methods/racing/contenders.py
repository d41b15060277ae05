"""Teams in a race, with all that their games have shown, and who goes through to the next heat."""

from collections.abc import Sequence

import numpy as np
from attrs import frozen

from warlang.compiler.model import Axis
from warlang.evolution.rounds import Round, Scored
from warlang.runtime.program.genome import Genomes
from warlang.runtime.worlds.scores import FITNESS

NICHE_BINS = 4  # on each measure

TOTALS = ["games", "fitness", "wins", "losses"]  # sums over a team's finals
# Sums over the games that the leader played too: their number, and how much fitter the team was,
# also squared. Some games are far easier than others, so totals are too rough to rank by.
DUELS = ["duels", "lead", "squares"]
# Its nodes as it is written, and its niche in its latest final.
RECORD = np.dtype([(name, np.float64) for name in (*TOTALS, *DUELS, "size", "niche")])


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

    def after(self, final: Scored, axes: Sequence[Axis]) -> "Contenders":
        """With one more final on record, and the notes that it left. The leader comes first.

        Of those that played it alike, only the first and the smallest are kept.
        """
        records, scores, games = self.records.copy(), final.scores, final.scores["games"]
        records["games"] += games
        for name in TOTALS[1:]:
            records[name] += scores[name] * games
        fitness = final.outcomes["scores"][..., FITNESS]
        records["duels"] += games
        records["lead"] += (scores["fitness"] - scores["fitness"][0]) * games
        records["squares"] += np.square(fitness - fitness[0]).sum(axis=1)
        records["niche"] = niches_of(scores, axes)
        groups, sizes = dict[float, list[int]](), records["size"].tolist()
        for number, behaviour in enumerate(behaviours_of(scores)):
            groups.setdefault(behaviour, []).append(number)
        kept = {n for each in groups.values() for n in (each[0], min(each, key=sizes.__getitem__))}
        return Contenders(list(final.teams), records).only(sorted(kept))

    def unproven(self) -> "Contenders":
        """With no duels, as for another leader."""
        records = self.records.copy()
        records[DUELS] = 0
        return Contenders(self.genomes, records)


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
