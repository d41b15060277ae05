"""Who beat whom in the league of a run `against self`."""

from typing import Any

import numpy as np
from attrs import field, frozen

from warlang.evolution.methods.league.table import CHAMPION
from warlang.evolution.search import Search
from warlang.runtime.program.controller import Node


@frozen(eq=False)
class Standings:
    """The fixed opponents, and then the champions in the order in which they joined."""

    names: tuple[str, ...]  # a champion's has the generation at which it joined
    is_champion: tuple[bool, ...] = field(repr=False)
    wins: np.ndarray = field(repr=False)  # [entrant, opponent]: its share of their games, or NaN
    result: int | None = None  # the champion that the run's result was bred as, if it is one

    @classmethod
    def of(cls, search: Search, bred: Node) -> "Standings | None":
        if (table := search.table) is None:
            return None
        plan, names = search.task.plan, []
        for opponent, is_challenger, sides, generation in table.entrants.tolist():
            kind = "challenger" if is_challenger else "champion"
            kind = kind if all(sides) else search.task.model.setup.sides[int(sides[1])]
            names.append(
                f"{kind} {generation}" if opponent == CHAMPION else plan.opponents[opponent]
            )
        own = table.champions(plan.side).tolist()
        result = next((n for n in reversed(own) if search.written(table.genomes[n]) == bred), None)
        is_champion = (table.entrants["opponent"] == CHAMPION).tolist()
        return cls(tuple(names), tuple(is_champion), table.wins, result)

    def rows(self) -> list[dict[str, Any]]:
        """One for each entrant against each opponent that it met. These are training games."""
        return [
            {
                "entrant": self.names[one],
                "opponent": self.names[other],
                "win_ratio": float(self.wins[one, other]),
                "loss_ratio": float(self.wins[other, one]),
            }
            for one, other in np.argwhere(~np.isnan(self.wins)).tolist()
        ]

    def later_against_earlier(self) -> tuple[float, float] | None:
        """The shares of the games between champions that the later one won, and lost."""
        among = self.wins[np.ix_(self.is_champion, self.is_champion)]
        later, earlier = np.nonzero(np.tril(~np.isnan(among)))
        if not len(later):
            return None
        return float(among[later, earlier].mean()), float(among[earlier, later].mean())
