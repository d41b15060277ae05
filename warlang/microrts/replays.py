"""A game that MicroRTS recorded, as it ends on our engine."""

from functools import cached_property
from os import PathLike
from pathlib import Path

from attrs import evolve

from warlang.compiler.model import Model
from warlang.games.recording import MOST_EVENTS_SHOWN, Recording
from warlang.games.results import Result, Unit, explanation
from warlang.grammar import syntax
from warlang.grammar.problems import WarError
from warlang.grammar.source import Source
from warlang.microrts.playback import play_back
from warlang.runtime.evaluation.lineup import Code, Lineup
from warlang.runtime.worlds.setup import NEUTRAL, Reason, Setup

NO_CONTROLLERS = Lineup((), ())
UNFINISHED = "unfinished"  # A trace does not say whether it stops at a limit.


def replay(path: str | PathLike[str], *, record: bool = False, fog: bool = False) -> "Replay":
    """Play the orders of a MicroRTS trace, and compare every state. Raises `WarError`.

    With `record`, the `recording` is kept at once, which saves reading the trace again for it.
    A trace does not say whether it had `fog`, which changes only what a viewer can show.
    """
    return Replay(Path(path), record, fog)


class Replay(Result):
    """Player 0 is `blue`, and player 1 is `red`."""

    def __init__(self, file: Path, record: bool, fog: bool) -> None:
        try:
            playback = play_back(file, MOST_EVENTS_SHOWN * record)
        except WarError as error:
            raise WarError(f"{file}: {error}") from None
        game, setup = playback.game, evolve(playback.setup, fog=fog)
        self.file, self.ticks, self.fitness = file, int(game["time"]), None
        self.winner = setup.sides[game["winner"]] if game["winner"] >= 0 else None
        self.reason = Reason(game["reason"]).name.lower() if playback.is_over else UNFINISHED
        # The first tick at which our state is not the recorded one, and what differs then.
        self.differs_at, self.difference = playback.differs_at, playback.difference
        self.undecided_at = None  # that tick instead, if chance may account for it
        if playback.is_in_doubt:
            self.undecided_at, self.differs_at, self.difference = self.differs_at, None, None
        self._model, self._stocks = without_controllers(file.name, setup), game["stock"].tolist()
        living = playback.units[playback.living()]
        self._living = living[["id", "side", "type", "x", "y", "hp", "load"]]
        self._events = playback.events[: game["event_count"]] if record else None
        self._is_whole = bool(game["event_capacity"])

    def __getstate__(self) -> object:
        return object.__getstate__(self)  # That of `Result` wants a schedule, and drops the rest.

    def __setstate__(self, state: tuple[dict[str, object], dict[str, object]]) -> None:
        for name, value in (state[0] | state[1]).items():
            setattr(self, name, value)

    @cached_property
    def recording(self) -> Recording:
        """Every event, to show in a notebook or a page, or to take as rows."""
        if self._events is None:
            return Replay(self.file, True, self._model.setup.fog).recording
        return Recording(self._model, NO_CONTROLLERS, self._events, self, self._is_whole)

    @cached_property
    def units(self) -> tuple[Unit, ...]:
        setup = self._model.setup
        return tuple(
            Unit(id, setup.sides[side], setup.types[kind].name, *rest)
            for id, side, kind, *rest in self._living.tolist()
            if side != NEUTRAL
        )

    @property
    def stock(self) -> dict[str, int]:
        return dict(zip(self._model.setup.sides, self._stocks, strict=True))

    @property
    def verdict(self) -> str:
        return "no winner" if self.reason == UNFINISHED else super().verdict

    @property
    def explanation(self) -> str:
        if self.differs_at is not None:
            return f"the game differs from its trace from tick {self.differs_at:,} on"
        if self.undecided_at is not None:
            return f"random clashes leave the game in doubt from tick {self.undecided_at:,} on"
        if self.reason == UNFINISHED:
            return "the trace ends before the game does"
        return explanation(self._model, self.reason, self.winner, 0)

    @property
    def seed(self) -> None:
        return None

    @property
    def controller(self) -> str:
        return "player 0"

    @property
    def against(self) -> str:
        return "player 1"

    def _facts(self) -> dict[str, object]:
        return super()._facts() | {"differs_at": self.differs_at}


def without_controllers(name: str, setup: Setup) -> Model:
    return Model(
        name=name,
        setup=setup,
        productions=(),
        bodies={},
        controllers={},
        own_controllers=(),
        lineup=NO_CONTROLLERS,
        scripting={},
        plan=None,
        code=Code((), "", (), ()),
        standalone=syntax.Module(Source(name, ""), ()),
        names=frozenset(),
    )
