"""Scores by program and games, so that no program plays the same games twice."""

import numpy as np

from warlang.evolution.rounds import SCORE, UNKNOWN
from warlang.runtime.chance import GOLDEN_GAMMA, scramble
from warlang.runtime.native.jit import inner, kernel
from warlang.runtime.program.controller import Kind
from warlang.runtime.program.genome import Genomes
from warlang.runtime.worlds.setup import MAX_MEASURES

ENTRIES = np.uint64(1 << 16)
NO_ORIGINAL = -1


class ScoreCache:
    """An entry's `fingerprint` mixes its program's with a key for its games."""

    def __init__(self) -> None:
        self.entries = np.zeros(ENTRIES, SCORE)

    def look_up(
        self, teams: Genomes, games: np.uint64, reads_size: bool, scores: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Fill in each team's fingerprint, unless it has one, and the scores that are known.

        Return the teams that must play, and for each team the earlier one with its program.
        """
        unknown, originals = np.empty(len(teams), np.int64), np.empty(len(teams), np.int64)
        seen = np.full(2 << len(teams).bit_length(), NO_ORIGINAL)
        found = look_up(
            teams.nodes, teams.starts, self.entries, games, reads_size,
            seen, scores, originals, unknown,
        )  # fmt: skip
        return unknown[:found], originals

    def store(self, scores: np.ndarray, games: np.uint64) -> None:
        store(self.entries, scores, games)

    def saved(self) -> np.ndarray:
        return self.entries[self.entries["fingerprint"] != UNKNOWN]

    def restore(self, saved: np.ndarray) -> None:
        self.entries[saved["fingerprint"] % ENTRIES] = saved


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
    target["fingerprint"] = source["fingerprint"]
    for index in range(MAX_MEASURES):
        target["measures"][index] = source["measures"][index]


@inner
def find_original(seen: np.ndarray, scores: np.ndarray, index: int) -> int:
    """The earlier team of this round with the same program, if there is one."""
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
    entries: np.ndarray,
    games: np.uint64,
    reads_size: bool,
    seen: np.ndarray,
    scores: np.ndarray,
    originals: np.ndarray,
    unknown: np.ndarray,
) -> int:
    found = 0
    for index in range(len(scores)):
        score, genome = scores[index], nodes[starts[index] : starts[index + 1]]
        originals[index] = NO_ORIGINAL
        key = score["fingerprint"]
        if key != UNKNOWN and entries[(key ^ games) % ENTRIES]["fingerprint"] == key ^ games:
            # It plays just as its parent did, so the notes that it inherited hold too.
            copy_score(entries[(key ^ games) % ENTRIES], score)
            score["fingerprint"] = key
            continue
        key = fingerprint(genome, reads_size)
        entry = entries[(key ^ games) % ENTRIES]
        is_known = entry["fingerprint"] == key ^ games
        if is_known:
            copy_score(entry, score)
        score["fingerprint"] = key
        if not is_known:
            originals[index] = find_original(seen, scores, index)
        must_play = not is_known and originals[index] == NO_ORIGINAL
        unknown[found] = index
        found += must_play
        for node in genome:
            node["dormant"] = node["unfailing"] = must_play
    return found


@kernel
def store(entries: np.ndarray, scores: np.ndarray, games: np.uint64) -> None:
    for score in scores:
        if score["games"]:
            entry = entries[(score["fingerprint"] ^ games) % ENTRIES]
            copy_score(score, entry)
            entry["fingerprint"] ^= games
