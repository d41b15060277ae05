"""One game, with everything that happened in it."""

from collections.abc import Mapping

import numpy as np
from attrs import evolve, field, frozen

from warlang.compiler.model import Model
from warlang.games.events import Labeller, Row
from warlang.games.playing import Schedule
from warlang.games.results import Result, Results
from warlang.runtime.evaluation.lineup import Assignment, Lineup, with_reflexes
from warlang.runtime.worlds.ranges import settled
from warlang.views import ShownAsHtml

MOST_EVENTS_SHOWN = 500_000  # of one game, on a page or a terminal


@frozen(eq=False)
class Recording(ShownAsHtml):
    model: Model  # whose setup has the numbers that this game drew
    lineup: Lineup  # every assignment has a fixed controller
    events: np.ndarray  # EVENT
    result: Result
    is_whole: bool = True  # or else `events` stops early
    # For each assignment that learns, the nodes of the rules that were drawn for this game.
    scripts: Mapping[int, frozenset[int]] = field(factory=dict)

    @classmethod
    def of(cls, game: Schedule, most_events: int | None = None, place: int = 0) -> "Recording":
        """The game is played once, unless it has too many events and is abandoned."""
        places = np.array([place])
        match, evaluator = game.matches(places), game.pairings.evaluator
        events, played = evaluator.record_match(
            game.entries.genomes, match, most_events, game.given(places)
        )
        if played is None:
            result = Results.of(game, range(place, place + 1))[0]
        else:
            result = Results(game, places, played.outcomes, played.survivors)[0]
        scripts = evaluator.drawn_scripts(game.entries.genomes, match)
        model = game.model
        if model.setup.ranges:
            model = evolve(model, setup=settled(model.setup, result.choices))
        return cls(model, game.lineup(place), events, result, played is not None, scripts)

    @property
    def controllers(self) -> tuple[Assignment, ...]:
        """Those of the lineup, and then those of the `always` lines."""
        return with_reflexes(self.lineup, self.model.code.reflexes).assignments

    def rows(self) -> list[Row]:
        """A row for each event, with the columns that its kind has."""
        return list(Labeller(self.model, self.lineup).rows(self.events))
