"""Scores candidates, and plays only those whose games are not known already."""

import time
from collections.abc import Iterator, Sequence

import numpy as np

from warlang.evolution.breeder import NO_TWIN, Brood
from warlang.runtime.chance import GOLDEN_GAMMA, scramble
from warlang.runtime.evaluation.evaluator import Evaluator
from warlang.runtime.evaluation.matches import every_match
from warlang.runtime.native.jit import inner, kernel
from warlang.runtime.program.controller import Kind
from warlang.runtime.program.genome import Genomes
from warlang.runtime.worlds.game import NO_WINNER
from warlang.runtime.worlds.scores import FIRST_MEASURE, FITNESS
from warlang.runtime.worlds.setup import MAX_MEASURES

CACHE_ENTRIES = 1 << 16
SLICE_SECONDS = 0.2  # between looks at the clock and the budget
SLICE_GAMES = 1 << 18  # bounds the memory for outcomes
NO_ORIGINAL = -1

# Means over a candidate's games, and what it cost to find them.
SCORE = np.dtype(
    [
        ("fitness", np.float64),
        ("wins", np.float64),
        ("losses", np.float64),
        ("measures", np.float64, (MAX_MEASURES,)),
        ("games", np.int64),  # simulated for it
        ("decisions", np.int64),  # in those games
        ("fingerprint", np.uint64),  # of its program, or 0 if it was not looked up
    ]
)


class Scorer:
    def __init__(
        self, evaluator: Evaluator, seeds: Sequence[int], side: int, reads_size: bool
    ) -> None:
        self.evaluator, self.side, self.reads_size = evaluator, side, reads_size
        self.seeds = np.array(seeds, np.uint64)
        self.cache = np.zeros(CACHE_ENTRIES, SCORE)
        self.games = len(seeds) * len(evaluator.lineups)
        self.pace = 1  # candidates a slice

    def score(self, genomes: Genomes, scores: np.ndarray, parents: np.ndarray) -> Iterator[int]:
        """Fill `scores` in order, and yield now and then how many are done.

        `parents` has the scores that a brood's twins refer to. Each genome is left with its
        unreached leaves marked dormant, as far as they are known.
        """
        count = len(genomes)
        inherits = isinstance(genomes, Brood) and not self.reads_size
        twins = genomes.twins if inherits else np.full(count, NO_TWIN)  # type: ignore[attr-defined]
        unknown, originals = np.empty(count, np.int64), np.empty(count, np.int64)
        seen = np.full(2 << count.bit_length(), NO_ORIGINAL)
        found = look_up(
            genomes.nodes, genomes.starts, twins, parents, self.cache, self.reads_size,
            seen, scores, originals, unknown,
        )  # fmt: skip
        played = done = 0
        while done < count:
            width = max(
                min(self.pace, SLICE_GAMES // self.games), self.evaluator.workers // self.games, 1
            )
            chosen = unknown[played : min(found, played + width)]
            began = time.perf_counter()
            matches = every_match(range(len(self.evaluator.lineups)), len(chosen), self.seeds)
            matches["team"] = matches["rival"] = chosen[:, None]
            outcomes = self.evaluator.play_matches(genomes, matches, trace=True).outcomes
            if len(chosen) == width:
                hurry = SLICE_SECONDS / max(time.perf_counter() - began, 1e-6)
                self.pace = int(width * min(hurry, 4))
            played += len(chosen)
            stop = count if played == found else int(unknown[played])
            settle(outcomes, chosen, self.side, originals, done, stop, scores)
            done = stop
            yield done

    def remember(self, scores: np.ndarray) -> None:
        store(self.cache, scores)


@inner
def fingerprint(genome: np.ndarray, reads_size: bool) -> np.uint64:
    bits = GOLDEN_GAMMA
    for node in genome:
        is_composite = node["production"] in (Kind.SELECTOR.value, Kind.SEQUENCE.value)
        # A composite of one child makes the same program as the child.
        if reads_size or not (is_composite and node["children"] == 1):
            head = np.uint64(node["production"]) << np.uint64(32) | np.uint64(node["children"])
            bits = scramble(bits ^ head)
            if node["value"] != 0:
                bits = scramble(bits + np.float64(node["value"]).view(np.uint64))
    return bits | np.uint64(1) << np.uint64(63)


@inner
def copy_score(source: np.void, target: np.void) -> None:
    """A copy costs no games."""
    target["fitness"], target["wins"] = source["fitness"], source["wins"]
    target["losses"], target["games"], target["decisions"] = source["losses"], 0, 0
    for index in range(MAX_MEASURES):
        target["measures"][index] = source["measures"][index]


@inner
def find_original(seen: np.ndarray, scores: np.ndarray, index: int) -> int:
    """The earlier candidate of this batch with the same program, if there is one."""
    key = scores[index]["fingerprint"]
    place = np.int64(key & np.uint64(len(seen) - 1))
    while seen[place] != NO_ORIGINAL:
        if scores[seen[place]]["fingerprint"] == key:
            return seen[place]
        place = (place + 1) & (len(seen) - 1)
    seen[place] = index
    return NO_ORIGINAL


@kernel
def look_up(
    nodes: np.ndarray,
    starts: np.ndarray,
    twins: np.ndarray,
    parents: np.ndarray,
    cache: np.ndarray,
    reads_size: bool,
    seen: np.ndarray,
    scores: np.ndarray,
    originals: np.ndarray,
    unknown: np.ndarray,
) -> int:
    """Fill in the scores that are known. List the other candidates, and return their number."""
    found = 0
    for index in range(len(scores)):
        originals[index] = NO_ORIGINAL
        if twins[index] != NO_TWIN:
            copy_score(parents[twins[index]], scores[index])
            continue
        genome = nodes[starts[index] : starts[index + 1]]
        key = scores[index]["fingerprint"] = fingerprint(genome, reads_size)
        entry = cache[key % np.uint64(CACHE_ENTRIES)]
        must_play = False
        if entry["fingerprint"] == key:
            copy_score(entry, scores[index])
        else:
            originals[index] = find_original(seen, scores, index)
            must_play = originals[index] == NO_ORIGINAL
        unknown[found] = index
        found += must_play
        for node in genome:
            node["dormant"] = node["unfailing"] = must_play
    return found


@kernel
def settle(
    outcomes: np.ndarray,
    chosen: np.ndarray,
    side: int,
    originals: np.ndarray,
    start: int,
    stop: int,
    scores: np.ndarray,
) -> None:
    """Score the chosen from their `outcomes[lineup, n, seed]`, and then their duplicates."""
    lineups, _, seeds = outcomes.shape
    games = lineups * seeds
    for place in range(len(chosen)):
        score = scores[chosen[place]]
        for game in range(games):
            outcome = outcomes[game // seeds, place, game % seeds]
            score["fitness"] += outcome["scores"][FITNESS]
            score["wins"] += outcome["winner"] == side
            score["losses"] += outcome["winner"] != side and outcome["winner"] != NO_WINNER
            score["decisions"] += outcome["decisions"]
            for axis in range(MAX_MEASURES):
                score["measures"][axis] += outcome["scores"][FIRST_MEASURE + axis]
        score["fitness"] /= games
        score["wins"] /= games
        score["losses"] /= games
        score["games"] = games
        for axis in range(MAX_MEASURES):
            score["measures"][axis] /= games
    for index in range(start, stop):
        if originals[index] != NO_ORIGINAL:
            copy_score(scores[originals[index]], scores[index])


@kernel
def store(cache: np.ndarray, scores: np.ndarray) -> None:
    for score in scores:
        if score["games"]:
            entry = cache[score["fingerprint"] % np.uint64(CACHE_ENTRIES)]
            copy_score(score, entry)
            entry["fingerprint"] = score["fingerprint"]
