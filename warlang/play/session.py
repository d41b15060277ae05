"""A person's games of one scenario, one after another, and what the opponent learns from them."""

import operator
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from attrs import frozen

from warlang.compiler.model import Model
from warlang.games.playing import check_game
from warlang.games.recording import Recording
from warlang.games.results import Result, Results
from warlang.games.seeds import DRAWS, NOTHING, Game, chosen
from warlang.grammar.problems import WarError
from warlang.outputs import write_output
from warlang.play.game import CommandedGame
from warlang.play.learning import Change, lesson_of
from warlang.play.orders import Orders
from warlang.play.saving import Folder, SavedGame, saved_text, scenario_with
from warlang.runtime.evaluation.evaluator import Evaluator
from warlang.runtime.evaluation.lineup import Lineup, with_side_of
from warlang.runtime.worlds.ranges import most

LEARNED = "-learned"


@frozen
class Contender:
    """Controllers in charge of a side."""

    name: str
    lineup: Lineup  # only that side counts


@frozen
class Ending:
    result: Result
    others: Sequence[tuple[str, str, Result]]  # the same game with other controllers, by side name
    changes: Sequence[Change]


class Session:
    def __init__(
        self,
        model: Model,
        side: int,
        own: Sequence[Contender],
        opponents: Sequence[Contender],
        seed: int,
        folder: Folder | None,
        about: str,
    ) -> None:
        """The first of `own` and of `opponents` play. The others are there to compare with."""
        self.model, self.side, self.own, self.opponents = model, side, own, opponents
        self.folder, self.about, self.orders = folder, about, Orders(model, side)
        self.evaluator = Evaluator(self.orders.model.setup, self.orders.model.code, [], workers=1)
        self.lineup = self.meeting(own[0].lineup, opponents[0].lineup)  # of the next game
        self.endings: dict[int, Ending] = {}  # by the number of the game
        self.on_end: Callable[[Ending], object] = lambda ending: None
        self.learned_file: Path | None = None
        self.number = 0
        self.restart(seed)

    def meeting(self, own: Lineup, other: Lineup) -> Lineup:
        return with_side_of(self.model.setup, own, other, 1 - self.side)

    @property
    def time(self) -> int:
        return self.game.time

    @property
    def ending(self) -> Ending | None:
        return self.endings.get(self.number) if self.game.is_over else None

    @property
    def result(self) -> Result | None:
        return self.ending.result if self.ending else None

    def restart(self, seed: int | None = None) -> None:
        """Begin another game. With no seed, one is drawn that also draws the file's ranges."""
        if seed is None:
            seed = Game(chosen(None), varies=DRAWS if self.model.setup.ranges else NOTHING).seed
        check_game(self.model, Game.of(seed), 1)
        self.evaluator.take_lineups([])
        self.game = CommandedGame(self.orders, self.evaluator, self.lineup, self.side, seed)
        self.number += 1
        self.is_saved, self.saved_at = False, 0
        self.conclude()

    def resume(self, saved: SavedGame) -> None:
        """One that had ended begins again, with its orders to come. Any other goes on."""
        self.game.log = sorted(saved.orders, key=lambda each: each.time)
        self.is_saved, self.saved_at = True, saved.time
        self.game.rewind(saved.time)
        if saved.is_over or self.game.is_over:
            self.game.rewind(0)

    def order(self, units: Iterable[int], *texts: str) -> None:
        """Give each unit the first of these orders that it can take, or with none, release it."""
        self.game.order([*map(operator.index, units)], texts)
        self.is_saved = False

    def undo(self) -> None:
        self.game.undo()
        self.is_saved = False

    def advance(self, ticks: int | None = None) -> None:
        """By default, to the end."""
        if not self.game.is_over:
            self.is_saved &= self.time < self.saved_at
            self.game.advance(
                self.time + (most(self.model.setup.limit) if ticks is None else ticks)
            )
            self.conclude()

    def conclude(self) -> None:
        """A game that is taken back and ended again teaches only by its new end."""
        if not self.game.is_over:
            return
        game = self.game
        self.lineup, changes = lesson_of(game)
        pairs = [(each, game.lineup, self.opponents[0].name) for each in self.own]
        pairs += [(self.own[0], each.lineup, each.name) for each in self.opponents[1:]]
        others = [(a.name, name, self.unaided(self.meeting(a.lineup, b))) for a, b, name in pairs]
        self.endings[self.number] = Ending(game.recording().result, others, changes)
        self.keep()
        self.on_end(self.endings[self.number])

    def unaided(self, lineup: Lineup) -> Result:
        """This game with no orders."""
        schedule, places = self.game.schedule, np.zeros(1, np.int64)
        matches = schedule.matches(places)
        matches["lineup"] = self.evaluator.add(self.orders.renumbered(lineup))
        played = self.evaluator.play_matches(schedule.entries.genomes, matches, survivors=True)
        return Results(schedule, places, played.outcomes, played.survivors)[0]

    def keep(self) -> None:
        """Write the game to the session's folder, with what has been learned so far."""
        if self.folder and self.learns and self.game.is_over and not self.is_saved:
            self.learned_file = self.folder.write(
                self.stem, f"{self.stem}{LEARNED}.war", self.learned_text()
            )
        if self.folder and not self.is_saved and (self.game.is_over or self.game.log):
            self.folder.write(
                self.stem, f"game-{self.number}.json", saved_text(self.game, self.about)
            )
            self.is_saved, self.saved_at = True, self.time

    @property
    def learns(self) -> bool:
        return any(each.learning and each.side != self.side for each in self.lineup.assignments)

    @property
    def stem(self) -> str:
        return Path(self.model.name).stem.removesuffix(LEARNED)

    def learned_text(self) -> str:
        """The scenario, in which the opponent has the weights that it has learned."""
        if not self.learns:
            raise WarError("the opponent does not learn")
        return scenario_with(self.model, self.meeting(self.model.lineup, self.lineup))

    def save(self, path: str | Path) -> None:
        """Write the game as it stands, for `start` or `warc play` to open."""
        write_output(path, saved_text(self.game, self.about))

    def recording(self) -> Recording:
        return self.game.recording()

    def rows(self) -> list[dict[str, Any]]:
        """A row for each game that has ended."""
        side = self.model.setup.sides[self.side]
        return [
            {"game": number, "side": side, "won": each.result.winner == side}
            | {name: getattr(each.result, name) for name in ("winner", "reason", "ticks", "seed")}
            for number, each in self.endings.items()
        ]
