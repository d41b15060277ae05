"""The games of a study, and how they are played: here, or on a Dask cluster."""

from collections import deque
from collections.abc import Generator, Sequence
from functools import cached_property
from itertools import count
from math import prod
from typing import Any

import numpy as np
from attrs import evolve, field, frozen

from warlang.evolution.cluster import WORKERS_DIED, check_version, connect_and_wait
from warlang.games.playing import Pairings, Schedule
from warlang.games.results import MOST_SURVIVORS_KEPT
from warlang.grammar.problems import WarError
from warlang.runtime.evaluation.lineup import seed_matters
from warlang.runtime.worlds.scores import FITNESS
from warlang.studies.design import Factor, choices_at, sobol_points
from warlang.version import VERSION

# How a game ended. Arrays of them are by [controller, game, opponent].
ENDING = np.dtype(
    [
        ("winner", np.int8),
        ("reason", np.int8),
        ("ticks", np.int32),
        ("fitness", np.float64),
        ("units", np.int32, (2,)),
        ("hp", np.int64, (2,)),
    ]
)
FEWEST_AT_ONCE, MOST_AT_ONCE = 128, 2048  # games of each controller
PARTS_PER_THREAD = 3  # that wait on a cluster


@frozen(eq=False)
class Games:
    """Every controller plays the same values with the same seeds, against each opponent."""

    schedule: Schedule
    fresh: "count[int]" = field(factory=count)

    @cached_property
    def factors(self) -> list[Factor]:
        return list(map(Factor, self.schedule.model.setup.ranges))

    @cached_property
    def repeats(self) -> int:
        """Two games at a point tell chance from what the values decide."""
        schedule = self.schedule
        rest = evolve(schedule.variation, draws=False)
        return 1 + seed_matters(schedule.model.setup, schedule.pairings.lineups, rest)

    @cached_property
    def points(self) -> np.ndarray:
        wanted = -(-self.schedule.count // self.repeats)
        return sobol_points(self.factors, wanted, self.schedule.first.series, "design")

    def part(self, start: int, stop: int) -> Schedule:
        design = choices_at(self.factors, self.points[np.arange(start, stop) // self.repeats])
        first = evolve(self.schedule.first, index=start)
        return evolve(self.schedule, first=first, count=stop - start, design=design)

    def parts(self, start: int) -> Generator[Schedule, None, None]:
        total = self.schedule.count
        size = min(max(total // 100, FEWEST_AT_ONCE), MOST_AT_ONCE)
        return (self.part(n, min(n + size, total)) for n in range(start, total, size))

    def play_fresh(self, controllers: Sequence[int], points: np.ndarray) -> np.ndarray:
        """Each call has seeds of its own, from another series than the study's."""
        first = evolve(self.schedule.first, is_held_out=False, index=next(self.fresh) * len(points))
        design = choices_at(self.factors, points)
        schedule = evolve(self.schedule, first=first, count=len(points), design=design)
        places = places_of(schedule)[list(controllers)]
        winners = schedule.play(places.ravel(), survivors=False).outcomes["winner"]
        return winners.reshape(places.shape) == schedule.pairings.side


def places_of(schedule: Schedule) -> np.ndarray:
    """By [controller, game, opponent]."""
    return np.arange(prod(schedule.shape)).reshape(schedule.shape).transpose(1, 2, 0)


def endings_of(schedule: Schedule) -> np.ndarray:
    endings = np.zeros(prod(schedule.shape), ENDING)
    size = max(MOST_SURVIVORS_KEPT // 16 // schedule.pairings.evaluator.worker().survivor_room, 64)
    for start in range(0, len(endings), size):
        part = endings[start : start + size]
        played = schedule.play(start + np.arange(len(part)), survivors=True)
        for name in ("winner", "reason", "ticks"):
            part[name] = played.outcomes[name]
        part["fitness"] = played.outcomes["scores"][:, FITNESS]
        for side in range(2):
            hp = played.survivors["hp"].clip(0) * (played.survivors["side"] == side)
            part["units"][:, side], part["hp"][:, side] = np.count_nonzero(hp, 1), hp.sum(1)
    return endings[places_of(schedule)]


def play_here(games: Games, start: int) -> Generator[np.ndarray, None, None]:
    return (endings_of(each) for each in games.parts(start))


def play_on_cluster(games: Games, start: int, scheduler: str) -> Generator[np.ndarray, None, None]:
    """Parts come back in order, and only a few are under way for each thread."""
    at_home = games.schedule.pairings
    away = Pairings(at_home.model, at_home.side, at_home.own, at_home.opponents, 1)
    with connect_and_wait(scheduler) as client:
        waiting: deque[Any] = deque()
        for part in games.parts(start):
            sent = evolve(part, pairings=away)
            waiting.append(client.submit(play_part, VERSION, sent, pure=False))
            if len(waiting) > PARTS_PER_THREAD * sum(client.nthreads().values()):
                yield result_of(waiting.popleft())
        yield from map(result_of, waiting)


def play_part(version: str, part: Schedule) -> np.ndarray:
    """This is what a Dask worker runs."""
    check_version(version)
    return endings_of(part)


def result_of(future: Any) -> np.ndarray:
    from distributed import KilledWorker

    try:
        return future.result()
    except Exception as error:
        reason = WORKERS_DIED if isinstance(error, KilledWorker) else str(error) or repr(error)
        raise WarError(f"the cluster could not play a part of the study: {reason}") from None
