"""A plan's briefing, as the API, the terminal and the pages give it."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from warlang.briefing.conduct import Conduct
from warlang.briefing.contrasts import contrasts, places_of
from warlang.briefing.sentences import joined, label_of, sentences_of
from warlang.compiler.wording import plural
from warlang.games.results import Result, Results
from warlang.games.times import duration
from warlang.views import ShownAsHtml


class Briefing(Conduct, ShownAsHtml):
    """Its figures are from all the `results`, and the rest from the first few hundred of them."""

    def __init__(self, name: str, results: Results, weakest: str | None = None) -> None:
        """`weakest` is a sentence from other games, which were played to find that out."""
        super().__init__(results)
        self.name, self.weakest = name, weakest

    def __repr__(self) -> str:
        return f"<Briefing of {self.name}: {self.headline}>"

    def __str__(self) -> str:
        return "\n".join([f"{self.name}: {self.headline}", self.figures, *self.sentences])

    @cached_property
    def sentences(self) -> list[str]:
        return [*sentences_of(self), *filter(None, [self.weakest])]

    @property
    def headline(self) -> str:
        if not self.marks:
            return (
                "by the plain way" if any(each.routes for each in self.stories) else "staying put"
            )
        return f"{'staying' if self.marks[0].is_post else 'by'} {places_of(self.marks)}"

    @property
    def lengths(self) -> list[int]:
        """The first decile, the median and the last decile of its games' lengths."""
        ticks = self.results.outcomes["ticks"]
        return np.quantile(ticks, [0.1, 0.5, 0.9], method="nearest").tolist()

    @property
    def figures(self) -> str:
        results, (short, usual, long) = self.results, self.lengths
        if results.seed is None and len(results) == 1:
            return f"In the only game, {results[0].verdict} after {duration(self.setup, usual)}."
        low, high = results.win_interval
        return (
            f"It wins {results.win_ratio:.2f} ({low:.2f} to {high:.2f}) and loses "
            f"{results.losses / len(results):.2f} of {plural(len(results), 'held-out game')}, "
            f"which last {duration(self.setup, usual)} (8 in 10 from {short:,} to {long:,})."
        )

    @property
    def typical(self) -> Result:
        """Its `seed` replays it."""
        return self.results[self.typical_game]

    @property
    def lost(self) -> Result | None:
        """A lost game, or else a drawn one."""
        return None if self.lost_game is None else self.results[self.lost_game]

    def apart_from(self, briefings: Sequence["Briefing"]) -> list[str]:
        """What sets it apart from the others of these, in sentences."""
        others: dict[tuple[str, ...], list[str]] = {}
        for other in (each for each in briefings if each is not self):
            others.setdefault(tuple(contrasts(self, other)[:2]), []).append(other.name)
        return [
            f"Unlike {joined(names)}, it {joined(words)}."
            if words
            else f"It plays much like {joined(names)}."
            for words, names in others.items()
        ]

    def rows(self) -> list[dict[str, Any]]:
        """A row for each phase of each group, and for each place that it comes to."""
        return sorted(self._rows(), key=lambda row: (row["group"], row["start"]))

    def _rows(self) -> Iterator[dict[str, Any]]:
        for story in self.stories:
            row = {"plan": self.name, "group": label_of(self, story.group)}
            for phase in story.phases:
                place = None if phase.at is None else self.atlas.where(phase.at)
                facts = {"start": phase.start, "end": phase.end, "place": place, "share": None}
                yield row | {"does": phase.activity.value} | facts
            for each in story.visits:
                facts = {"start": each.time, "end": each.time, "place": each.place.name}
                yield row | {"does": each.place.verb} | facts | {"share": each.share}
