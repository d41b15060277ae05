"""How games ended."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from math import prod
from typing import Any, overload

import numpy as np
from attrs import define, evolve, frozen

from warlang.compiler.model import Model
from warlang.games.playing import Schedule
from warlang.games.seeds import AS_STATED
from warlang.games.statistics import wilson_interval
from warlang.grammar import syntax
from warlang.grammar.printer import print_declaration
from warlang.runtime.worlds.game import NO_WINNER
from warlang.runtime.worlds.ranges import Value
from warlang.runtime.worlds.scores import FITNESS
from warlang.runtime.worlds.setup import NEUTRAL, Reason

REASONS = tuple(reason.name.lower() for reason in Reason)
# Past this many in all, survivors are not kept, and a game is played again when they are wanted.
MOST_SURVIVORS_KEPT = 1 << 20


@frozen
class Unit:
    """A survivor. Its position is a cell on a map, and in metres otherwise."""

    id: int
    side: str
    type: str
    x: float
    y: float
    hp: int
    load: int = 0


@define(eq=False, repr=False)  # A frozen one takes three times as long to make.
class Result:
    ticks: int
    winner: str | None
    reason: str  # one of REASONS
    fitness: float | None  # of the side that evolves; None with no `evolve` block
    _results: "Results"
    _index: int

    @property
    def seed(self) -> int | None:
        """It replays this game, or is None if any seed does."""
        schedule = self._results.schedule
        game = schedule.game(int(self._results.places[self._index]))
        return game.seed if schedule.is_random or game.opponent != AS_STATED else None

    @property
    def controller(self) -> str:
        return self._results.schedule.entries.names[self._position[1]]

    @property
    def against(self) -> str:
        return self._results.schedule.pairings.opponents[self._position[0]].name

    @property
    def _position(self) -> tuple[int, int, int]:
        return self._results.schedule.position(int(self._results.places[self._index]))

    @property
    def verdict(self) -> str:
        return f"{self.winner} wins" if self.winner else "a draw"

    @property
    def values(self) -> dict[str, Value]:
        """Of the constants that have ranges. A number is in the unit that its `let` states."""
        pairs = zip(self._results.model.setup.ranges, self.choices, strict=True)
        return {each.name: each.values[choice] for each, choice in pairs}

    @property
    def choices(self) -> list[int]:
        return self._results.schedule.choices[self._position[2]].tolist()

    @property
    def explanation(self) -> str:
        """The reason, in words."""
        line = int(self._results.outcomes[self._index]["win_line"])
        return explanation(self._results.model, self.reason, self.winner, line)

    @property
    def stock(self) -> dict[str, int]:
        stocks = self._results.outcomes[self._index]["stock"].tolist()
        return dict(zip(self._results.model.setup.sides, stocks, strict=True))

    @cached_property
    def units(self) -> tuple[Unit, ...]:
        """The survivors, in id order. Listing them takes as long as playing a small game."""
        setup, listed = self._results.model.setup, self._results.survivors_of(self._index)
        return tuple(
            Unit(id, setup.owners[side], setup.types[type].name, tidy(x), tidy(y), int(hp), load)
            for x, y, hp, id, side, type, load in listed.tolist()
            if hp > 0 and side != NEUTRAL
        )

    def _facts(self) -> dict[str, object]:
        return {name: getattr(self, name) for name in ("ticks", "winner", "units", "fitness")}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Result) and self._facts() == other._facts()

    def __hash__(self) -> int:
        return hash(tuple(self._facts().values()))

    def __repr__(self) -> str:
        facts = {**self._facts(), "reason": self.reason, "seed": self.seed}
        return f"Result({', '.join(f'{name}={value!r}' for name, value in facts.items())})"


def explanation(model: Model, reason: str, winner: str | None, win_line: int) -> str:
    match Reason[reason.upper()]:
        case Reason.WIN_LINE if winner is None:
            return "a `win` line of each side came true at once"
        case Reason.WIN_LINE:
            lines = [each for each in model.standalone.declarations if isinstance(each, syntax.Win)]
            return f"`{' '.join(print_declaration(lines[win_line]).split())}` came true"
        case Reason.ONE_SIDE_LEFT:
            return f"only {winner} has units left" if winner else "neither side has units left"
        case Reason.LIMIT:
            return "the time limit was reached"
        case Reason.STANDOFF:
            return "a standoff, in which clashes froze units until the time limit"


def tidy(number: float) -> float:
    """A whole number as an int, so that it prints without `.0`."""
    return int(number) if number.is_integer() and abs(number) < 2**53 else number


@frozen(eq=False, repr=False)
class Results(Sequence[Result]):
    """Many games. A `Result` is made only when it is asked for."""

    schedule: Schedule
    places: np.ndarray  # of each game, in the schedule
    outcomes: np.ndarray  # OUTCOME
    survivors: np.ndarray  # SURVIVOR[game, unit], with no units if they were too many to keep

    @classmethod
    def of(
        cls, schedule: Schedule, part: range | None = None, *, survivors: bool = True
    ) -> "Results":
        """Play the schedule, or a part of it."""
        places = np.arange(part.start, part.stop) if part else np.arange(prod(schedule.shape))
        return cls.at(schedule, places, survivors=survivors)

    @classmethod
    def at(cls, schedule: Schedule, places: np.ndarray, *, survivors: bool) -> "Results":
        room = len(places) * schedule.pairings.evaluator.worker().survivor_room
        played = schedule.play(places, survivors=survivors and room <= MOST_SURVIVORS_KEPT)
        return cls(schedule, places, played.outcomes, played.survivors)

    @property
    def model(self) -> Model:
        return self.schedule.model

    @property
    def side(self) -> int:
        """Whose wins are counted."""
        return self.schedule.pairings.side

    @property
    def seed(self) -> int | None:
        """That of the whole series, or None if it cannot matter."""
        return self.schedule.first.series if self.schedule.is_random else None

    @property
    def jitter(self) -> int:
        return self.schedule.first.jitter

    @property
    def drift(self) -> float:
        return self.schedule.variation.drift

    def survivors_of(self, index: int) -> np.ndarray:
        if self.survivors.shape[1]:
            return self.survivors[index]
        return self.schedule.play(self.places[index : index + 1], survivors=True).survivors[0]

    def __len__(self) -> int:
        return len(self.outcomes)

    @overload
    def __getitem__(self, index: int) -> Result: ...
    @overload
    def __getitem__(self, index: slice) -> list[Result]: ...
    def __getitem__(self, index: int | slice) -> Result | list[Result]:
        if isinstance(index, slice):
            return list(self._results(index))
        place = range(len(self))[index]
        return next(self._results(slice(place, place + 1)))

    def __iter__(self) -> Iterator[Result]:
        return self._results(slice(None))

    def _results(self, part: slice) -> Iterator[Result]:
        outcomes, has_fitness = self.outcomes[part], bool(self.model.plan)
        winners = {NO_WINNER: None, **dict(enumerate(self.model.setup.sides))}
        columns = [outcomes[name] for name in ("ticks", "winner", "reason")]
        columns.append(outcomes["scores"][:, FITNESS])
        rows = zip(range(len(self))[part], *(column.tolist() for column in columns), strict=True)
        for index, ticks, winner, reason, score in rows:
            fitness = tidy(score) if has_fitness else None
            yield Result(ticks, winners[winner], REASONS[reason], fitness, self, index)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)

    def __repr__(self) -> str:
        return f"<Results: {self.wins} won, {self.draws} drawn, {self.losses} lost>"

    def only(self, chosen: np.ndarray | slice) -> "Results":
        parts = {name: getattr(self, name)[chosen] for name in ("places", "outcomes", "survivors")}
        return evolve(self, **parts)

    def by_opponent(self) -> dict[str, "Results"]:
        numbers = self.places // prod(self.schedule.shape[1:])
        names = [each.name for each in self.schedule.pairings.opponents]
        return {
            name: self.only(chosen)
            for name in dict.fromkeys(names)
            if (chosen := np.array([each == name for each in names])[numbers]).any()
        }

    def rows(self) -> list[dict[str, Any]]:
        """A row for each game, with what each side has left and the values that it drew."""
        sides, rows = self.model.setup.sides, []
        for index, result in enumerate(self):
            row = {name: getattr(result, name) for name in ("controller", "against", "seed")}
            row |= {"side": sides[self.side], "won": result.winner == sides[self.side]}
            row |= {n: getattr(result, n) for n in ("winner", "reason", "ticks", "fitness")}
            listed = self.survivors_of(index)
            for number, side in enumerate(sides):
                left = listed["hp"][(listed["side"] == number) & (listed["hp"] > 0)]
                row |= {f"units_{side}": len(left), f"hp_{side}": int(left.sum())}
            # A constant that is called like one of those columns must not hide it.
            row |= {name + "_" * (name in row): value for name, value in result.values.items()}
            rows.append(row)
        return rows

    @cached_property
    def wins(self) -> int:
        return int(np.count_nonzero(self.outcomes["winner"] == self.side))

    @cached_property
    def draws(self) -> int:
        return int(np.count_nonzero(self.outcomes["winner"] == NO_WINNER))

    @property
    def losses(self) -> int:
        return len(self) - self.wins - self.draws

    @property
    def reasons(self) -> dict[str, int]:
        """How many games ended for each reason."""
        counts = np.bincount(self.outcomes["reason"], minlength=len(REASONS))
        return dict(zip(REASONS, counts.tolist(), strict=True))

    @property
    def win_ratio(self) -> float:
        return self.wins / max(1, len(self))

    @property
    def win_interval(self) -> tuple[float, float]:
        """The 95% confidence interval of the win ratio, which is exact if no seed matters."""
        if self.seed is None or not self:
            return self.win_ratio, self.win_ratio
        return wilson_interval(self.wins, len(self))

    @property
    def fitness_side(self) -> str | None:
        """Whose fitness it is, which need not be the side whose wins are counted."""
        return self.model.setup.sides[self.model.plan.side] if self.model.plan else None

    @property
    def mean_fitness(self) -> float | None:
        return tidy(float(self.outcomes["scores"][:, FITNESS].mean())) if self.model.plan else None

    def summary(self) -> dict[str, Any]:
        """What `--json` prints of it."""
        return {
            "games": len(self),
            "wins": self.wins,
            "draws": self.draws,
            "losses": self.losses,
            "win_ratio": self.win_ratio,
            "win_interval": list(self.win_interval),
            "reasons": self.reasons,
            "fitness": self.mean_fitness,
        }
