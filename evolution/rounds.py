"""What a search asks to have played, and what it is told."""

import hashlib
from collections.abc import Generator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, TypeVar

import numpy as np
from attrs import evolve, field, frozen

from warlang.runtime.evaluation.matches import OUTCOME
from warlang.runtime.program.controller import Node
from warlang.runtime.program.genome import Genomes
from warlang.runtime.worlds.setup import MAX_MEASURES

if TYPE_CHECKING:
    from warlang.runtime.scripting.learning import Episodes

UNKNOWN = 0  # in place of a fingerprint

# Means over a team's games, and what it cost to find them.
SCORE = np.dtype(
    [
        ("fitness", np.float64),
        ("wins", np.float64),
        ("losses", np.float64),
        ("measures", np.float64, (MAX_MEASURES,)),
        ("games", np.int64),  # simulated for it
        ("decisions", np.int64),  # in those games
        ("fingerprint", np.uint64),  # of its program
    ]
)


@frozen(eq=False)
class Round:
    """Each of `teams` is to play each of `games`.

    On the side that the `evolve` block is not for, a team's fitness is minus that of the block.
    """

    teams: Genomes
    games: np.ndarray  # MATCH, whose `team` is left open, and whose `rival` numbers `rivals`
    rivals: Genomes | None = None  # if the lineups leave the other side open too
    wants_outcomes: bool = False  # of every game, so that no cache may answer

    @classmethod
    def of(cls, teams: Sequence[Node], games: np.ndarray, wants_outcomes: bool = False) -> "Round":
        return cls(Genomes.encoded(teams), games, wants_outcomes=wants_outcomes)

    @cached_property
    def key(self) -> np.uint64:
        """Stands for all but the team that decides a score: the games, and the rivals."""
        digest = hashlib.blake2b(self.games.tobytes(), digest_size=8)
        if self.rivals:
            for name in ("production", "children", "value"):
                digest.update(self.rivals.nodes[name].tobytes())
        return np.uint64(int.from_bytes(digest.digest()))

    @property
    def games_each(self) -> int:
        return len(self.games)

    def first(self, count: int) -> "Round":
        return evolve(self, teams=self.teams.first(count))


@frozen(eq=False)
class EpisodeRound:
    """Each of `teams` is to learn by dynamic scripting in each of `lineups`."""

    teams: Genomes
    lineups: Sequence[int]
    seeds: np.ndarray  # one for each episode
    encounters: int

    @property
    def games_each(self) -> int:
        return len(self.lineups) * len(self.seeds) * self.encounters

    def first(self, count: int) -> "EpisodeRound":
        return evolve(self, teams=self.teams.first(count))


@frozen(eq=False)
class Scored:
    """A round's results. If the run ends in this round, they may be of only its first teams."""

    teams: Genomes
    scores: np.ndarray  # SCORE[team]
    outcomes: np.ndarray = field(factory=lambda: np.zeros((0, 0), OUTCOME))  # [team, game]
    episodes: Sequence[Sequence["Episodes"]] = ()  # [team][lineup]

    def __len__(self) -> int:
        return len(self.scores)

    def first(self, count: int) -> "Scored":
        parts = self.scores[:count], self.outcomes[:count], self.episodes[:count]
        return Scored(self.teams.first(count), *parts)


Answer = TypeVar("Answer")
# Work that yields rounds, is sent their results, and returns an answer.
Asking = Generator[Round | EpisodeRound, Scored, Answer]
