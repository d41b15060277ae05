"""The archive of MAP-Elites: the fittest controller found for each cell of a grid of measures."""

from collections.abc import Sequence
from math import prod

import numpy as np

from warlang.compiler.model import Axis
from warlang.evolution.cache import copy_score
from warlang.evolution.draft import copy_nodes
from warlang.evolution.rounds import SCORE
from warlang.runtime.native.copying import start_of
from warlang.runtime.native.jit import inner, kernel
from warlang.runtime.program.genome import NODE, Genomes

MOST_CELLS = 1 << 17
DEFAULT_BINS = 64  # of an axis without a step, unless it has fewer whole numbers
LANDMARK_CUTS = 3
EMPTY = -1

# Bin n holds the values from `low + n * width` on. Values outside go to the nearest bin.
BINNING = np.dtype([("low", np.float64), ("width", np.float64), ("bins", np.int64)])

ELITE = np.dtype(
    [
        ("cell", np.int64),
        ("start", np.int64),  # its genome's place in the pool
        ("stop", np.int64),
        ("tries", np.int64),  # children that it has had since the cell last improved
    ]
)


def binnings(axes: Sequence[Axis]) -> np.ndarray:
    def wanted(axis: Axis) -> tuple[float, int]:
        span = axis.high - axis.low
        is_whole = float(axis.low).is_integer() and float(axis.high).is_integer()
        width = axis.step or (1 if is_whole and 1 < span < DEFAULT_BINS else span / DEFAULT_BINS)
        return (width, int(span / width + 1e-9) + 1) if width else (1, 1)

    grid = [wanted(axis) for axis in axes]
    while prod(bins for _, bins in grid) > MOST_CELLS:
        finest = max(range(len(grid)), key=lambda index: grid[index][1])
        grid[finest] = 2 * grid[finest][0], (grid[finest][1] + 1) // 2
    return np.array([(axis.low, *each) for axis, each in zip(axes, grid, strict=True)], BINNING)


class Archive:
    """Elites are numbered in the order in which their cells were first filled."""

    def __init__(self, axes: Sequence[Axis]) -> None:
        self.axes, self.binnings = tuple(axes), binnings(axes)
        cells = prod(self.binnings["bins"].tolist())
        self.occupants = np.full(cells, EMPTY, np.int64)
        self.elites, self.scores = np.zeros(cells, ELITE), np.zeros(cells, SCORE)
        self.count = 0
        # Genomes are only ever added to the pool, and it is compacted when it is full.
        self.pool, self.used = np.empty(0, NODE), 0

    def add(self, genomes: Genomes, scores: np.ndarray) -> None:
        """Let each candidate take its cell, if it is as fit as the occupant."""
        incoming = int(genomes.starts[-1] - genomes.starts[0])
        if self.used + incoming > len(self.pool):
            self.compact(incoming)
        self.count, self.used = admit(
            genomes.nodes, genomes.starts, scores, self.binnings, self.occupants,
            self.elites, self.scores, self.count, self.pool, self.used,
        )  # fmt: skip

    def clear(self) -> None:
        self.occupants[self.elites["cell"][: self.count]] = EMPTY
        self.count = self.used = 0

    def compact(self, incoming: int) -> None:
        elites = self.elites[: self.count]
        held = int((elites["stop"] - elites["start"]).sum())
        pool = np.empty(2 * held + 8 * incoming, NODE)
        self.pool, self.used = pool, pack(elites, self.pool, pool)

    def genome(self, number: int) -> np.ndarray:
        return self.pool[self.elites[number]["start"] : self.elites[number]["stop"]]

    def genomes(self) -> Genomes:
        self.compact(0)
        starts = np.append(self.elites["start"][: self.count], self.used)
        return Genomes(self.pool[: self.used], starts)

    def bins(self) -> np.ndarray:
        """The bin of each elite on each axis."""
        cells, shape = self.elites["cell"][: self.count], self.binnings["bins"].tolist()
        return np.stack(np.unravel_index(cells, shape or [1]), axis=1)[:, : len(shape)]

    def landmarks(self, most: int) -> list[int]:
        """The best elite of each part of the archive, with every axis cut in thirds, best first."""
        scores, bins = self.scores[: self.count], self.bins()
        low, high = bins.min(axis=0), bins.max(axis=0)
        parts = (
            (bins - low) * LANDMARK_CUTS // (high - low + 1) @ LANDMARK_CUTS ** np.arange(len(low))
        )
        ranked = np.lexsort((-scores["wins"], -scores["fitness"]))
        firsts = np.unique(parts[ranked], return_index=True)[1]
        return ranked[np.sort(firsts)][:most].tolist()


@inner
def cell_of(score: np.void, binnings: np.ndarray) -> int:
    cell = 0
    for axis in range(len(binnings)):
        binning = binnings[axis]
        place = (score["measures"][axis] - binning["low"]) / binning["width"] + 1e-9
        cell = cell * binning["bins"] + (int(min(place, binning["bins"] - 1.0)) if place > 0 else 0)
    return cell


@kernel
def admit(
    nodes: np.ndarray,
    starts: np.ndarray,
    scores: np.ndarray,
    binnings: np.ndarray,
    occupants: np.ndarray,
    elites: np.ndarray,
    elite_scores: np.ndarray,
    count: int,
    pool: np.ndarray,
    used: int,
) -> tuple[int, int]:
    for index in range(len(scores)):
        score = scores[index]
        cell = cell_of(score, binnings)
        if occupants[cell] == EMPTY:
            occupants[cell], count = count, count + 1
            gain = 1.0
        else:
            # A tie takes the cell, so that the search can drift across a plateau.
            held = elite_scores[occupants[cell]]
            gain = score["fitness"] - held["fitness"]
            gain = gain if gain != 0 else score["wins"] - held["wins"]
        if gain >= 0:
            elite, length = elites[occupants[cell]], starts[index + 1] - starts[index]
            copy_nodes(start_of(nodes), starts[index], start_of(pool), used, length)
            elite["cell"], elite["start"], elite["stop"] = cell, used, used + length
            used += length
            copy_score(score, elite_scores[occupants[cell]])
            if gain > 0:
                elite["tries"] = 0
    return count, used


@kernel
def pack(elites: np.ndarray, old: np.ndarray, new: np.ndarray) -> int:
    used = 0
    for elite in elites:
        length = elite["stop"] - elite["start"]
        copy_nodes(start_of(old), elite["start"], start_of(new), used, length)
        elite["start"], elite["stop"] = used, used + length
        used += length
    return used
