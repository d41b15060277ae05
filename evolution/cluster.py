"""Plays a search's games on a Dask cluster. A game ends the same wherever it is played."""

import gc
import logging
import pickle
import secrets
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from math import inf
from threading import get_ident
from typing import TYPE_CHECKING, Any

from warlang.compiler.model import Model
from warlang.evolution.circuit import Circuit, Leg
from warlang.grammar.characters import visible
from warlang.grammar.problems import WarError
from warlang.runtime.evaluation.evaluator import Evaluator
from warlang.runtime.evaluation.lineup import Code, Lineup
from warlang.runtime.native.interrupts import raise_if_stopped
from warlang.runtime.native.stopwatch import Stopwatch
from warlang.runtime.worlds.setup import Setup
from warlang.version import VERSION

if TYPE_CHECKING:
    from distributed import Client

CONNECT_SECONDS = 10
TRIP_SECONDS = 0.02  # to the workers and back. Games that take less in all are played at home
HAND_SECONDS = 0.005  # the least work that is worth a task
PATIENCE_SECONDS = 0.5  # between looks at whether any worker is left
RECOUNT_SECONDS = 2.0  # between counts of the workers' threads
WORKERS_DIED = "each worker that took it died, perhaps for lack of memory"
MOST_KEPT = 4  # searches whose scenarios a worker remembers

log = logging.getLogger("warlang")


def connect(scheduler: str) -> "Client":
    try:
        from distributed import Client
    except ImportError:
        hint = "hint: in warlang's folder, `pip install '.[dask]'`"
        raise WarError(f"`--scheduler` needs Dask\n{hint}") from None
    try:
        return Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, RuntimeError) as error:
        reason = str(error)
    # If the half-made client lasts until Python exits, closing it hangs and prints a traceback.
    gc.collect()
    raise WarError(f"cannot reach a Dask scheduler at `{scheduler}`: {reason}")


def connect_and_wait(scheduler: str) -> "Client":
    """For work that is to wait until there are workers."""
    client = connect(scheduler)
    if not client.nthreads():
        log.warning(
            "The scheduler has no workers yet. Start some with `dask worker %s`.", scheduler
        )
    return client


def check_version(version: str) -> None:
    if version != VERSION:
        raise WarError(f"a worker has warlang {VERSION}, but this is {version}")


class Cluster(Circuit):
    """Dask gives the games of a lost worker to another. What it cannot play is played at home."""

    def __init__(self, model: Model, workers: int | None, scheduler: str) -> None:
        super().__init__(model, workers)
        self.client, self.name = connect(scheduler), secrets.token_hex()
        self.is_lost, self.counted_at, self.remote_threads = False, -inf, -1
        self.game_seconds = TRIP_SECONDS  # as last measured
        try:
            self.prepare_workers()
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        super().close()
        self.client.close()

    def prepare_workers(self) -> None:
        """They compile now, before any budget counts the seconds."""
        try:
            self.ask([[]] * self.count_threads(), True)
        except WarError:
            raise
        except Exception as error:
            raise WarError(f"the cluster cannot play this scenario: {error}") from None

    def count_threads(self) -> int:
        before, self.remote_threads = self.remote_threads, sum(self.client.nthreads().values())
        self.counted_at = time.monotonic()
        if before and not self.remote_threads:
            log.warning("The scheduler has no workers, so games are played here until it has.")
        return self.remote_threads

    def hands_for(self, games: int) -> int:
        """Among how many of the cluster's threads so many games are shared. With 0, none goes."""
        seconds = games * self.game_seconds
        if not self.is_lost and time.monotonic() > self.counted_at + RECOUNT_SECONDS:
            with self.noticing_loss():
                self.count_threads()
        if self.is_lost or seconds < TRIP_SECONDS * self.threads.size:
            return 0
        return min(self.remote_threads, int(seconds / HAND_SECONDS) + 1)

    def play_legs(self, legs: Sequence[Leg], hands: int) -> list[Any]:
        hands, results = min(hands, len(legs)), dict[int, Any]()
        shares = [range(first, len(legs), hands) for first in range(hands)]
        with self.noticing_loss():
            # Only if a worker does not know the scenarios are they sent with its share.
            for with_scenarios in (False, True):
                sent = [[legs[n] for n in each] for each in shares]
                for share, answer in zip(shares, self.ask(sent, with_scenarios), strict=False):
                    if answer:
                        played, seconds = pickle.loads(answer)
                        results |= dict(zip(share, played, strict=True))
                        self.games_played += (games := sum(legs[n].games for n in share))
                        self.game_seconds = seconds / games
                shares = [each for each in shares if each[0] not in results]
        if left := [n for n in range(len(legs)) if n not in results]:
            results |= dict(zip(left, super().play_legs([legs[n] for n in left], 0), strict=True))
            self.game_seconds = self.parts[legs[left[-1]].scenario].evaluator.pool.game_seconds
        return [results[n] for n in range(len(legs))]

    def ask(self, shares: Sequence[Sequence[Leg]], with_scenarios: bool) -> list[bytes]:
        """The answer to each share, or to none if the workers have died."""
        from distributed import KilledWorker

        if not (shares and self.remote_threads):
            return []
        evaluators = [each.evaluator for each in self.trained]
        name = f"{self.name} {sum(len(each.lineups) for each in evaluators)}"
        scenarios = described(evaluators) if with_scenarios else []
        # Dask would search their parts for tasks, and make their arrays read-only.
        work = [(VERSION, name, pickle.dumps((scenarios, each))) for each in shares]
        keys = [f"games-{secrets.token_hex(8)}" for _ in work]
        # Dask pauses after each message, so all go in one, before the last round's are let go.
        self.futures = self.client.map(play_on_worker, *zip(*work, strict=True), key=keys)
        while True:
            raise_if_stopped()
            try:
                for future in self.futures:
                    future.exception(PATIENCE_SECONDS)  # It waits, but fetches nothing.
                return list(self.client.gather(self.futures))
            except KilledWorker:
                return []
            except TimeoutError:
                if not self.count_threads():
                    return []

    @contextmanager
    def noticing_loss(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            # Dask has many kinds for a lost scheduler. A fault of our own will show again at home.
            self.is_lost = True
            log.warning(
                "The cluster has failed, so the rest is played here: %s", visible(repr(error))
            )


def described(evaluators: Sequence[Evaluator]) -> list[tuple[Setup, Code, Sequence[Lineup]]]:
    return [(each.setup, each.pool.code, each.lineups) for each in evaluators]


@lru_cache(maxsize=MOST_KEPT)
def known_to_worker(key: str) -> dict[int, list[Evaluator]]:
    """For each of the worker's threads, an evaluator for each scenario."""
    return {}


def play_on_worker(version: str, key: str, work: bytes) -> bytes:
    """The legs' results and their seconds, or nothing if it must first be sent the scenarios."""
    check_version(version)
    (scenarios, legs), known, thread = pickle.loads(work), known_to_worker(key), get_ident()
    if thread not in known:
        scenarios = scenarios or described(next(iter(known.values()), []))
        if not scenarios:
            return b""
        evaluators = [Evaluator(*each, workers=1) for each in scenarios]
        for each in evaluators:
            each.worker()
        known[thread] = evaluators
    with Stopwatch() as watch:
        results = [leg.play(known[thread][leg.scenario]) for leg in legs]
    return pickle.dumps((results, watch.read()))
