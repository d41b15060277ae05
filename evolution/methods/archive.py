"""The archive of MAP-Elites: the fittest controller found for each cell of a grid of measures."""

from collections.abc import Collection, Sequence
from math import prod

import numpy as np

from warlang.compiler.model import Axis
from warlang.evolution.arithmetic import dot
from warlang.evolution.cache import copy_score
from warlang.evolution.rounds import SCORE
from warlang.runtime.native.copying import start_of
from warlang.runtime.native.jit import inner, kernel
from warlang.runtime.program.copying import copy_nodes
from warlang.runtime.program.genome import NODE, Genomes

MOST_CELLS = 1 << 17
DEFAULT_BINS = 64  # of an axis without a step, unless it has fewer whole numbers
EMPTY = -1
FITNESS, WIN_RATIO = "training_fitness", "training_win_ratio"  # as columns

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

    def state(self, name: str) -> dict[str, np.ndarray]:
        genomes = self.genomes()
        arrays = {
            "nodes": genomes.nodes,
            "starts": genomes.starts,
            "scores": self.scores[: self.count],
        }
        return {f"{name}_{part}": array for part, array in arrays.items()}

    def bins(self) -> np.ndarray:
        """The bin of each elite on each axis."""
        cells, shape = self.elites["cell"][: self.count], self.binnings["bins"].tolist()
        return np.stack(np.unravel_index(cells, shape or [1]), axis=1)[:, : len(shape)]

    def columns(self) -> dict[str, np.ndarray]:
        scores = self.scores[: self.count]
        own = {FITNESS: scores["fitness"], WIN_RATIO: scores["wins"]}
        return own | {axis.name: scores["measures"][:, n] for n, axis in enumerate(self.axes)}

    def rows(self, numbers: Sequence[int] | None = None) -> list[dict[str, float]]:
        """A row for each elite, or those given, with its figures from training."""
        columns = {name: column.tolist() for name, column in self.columns().items()}
        return [
            {"elite": number, **{name: column[number] for name, column in columns.items()}}
            for number in (range(self.count) if numbers is None else numbers)
        ]

    def prefers_more(self, name: str) -> bool:
        """Whether the fitter elites have more of it, unless it is plain which way is better."""
        names = [axis.name for axis in self.axes]
        # Only default measures have such names. They begin with the side's hp, then the enemy's.
        if name in names[:2] and name.startswith("hp("):
            return name == names[0]
        if name == "elapsed" or name.startswith("distance to "):
            return False
        columns = self.columns()
        values, fitness = (columns[each] - columns[each].mean() for each in (name, FITNESS))
        return name in (FITNESS, WIN_RATIO) or bool(dot(values, fitness) > 0)

    def front(
        self,
        first: str,
        second: str,
        *,
        maximise: Collection[str] | None = None,
        least_win_ratio: float | None = None,
    ) -> list[dict[str, float]]:
        """The rows of the elites that no other beats on both measures, from the best in `first`.

        A quick defeat is no trade-off, so by default an elite must win half as often as the best.
        """
        columns = self.columns()
        for name in (first, second, *(maximise or ())):
            if name not in columns:
                raise ValueError(f"there is no measure `{name}`; there are {list(columns)}")
        if maximise is None:
            maximise = [name for name in (first, second) if self.prefers_more(name)]
        if least_win_ratio is None:
            least_win_ratio = columns[WIN_RATIO].max(initial=0) / 2
        costs = [columns[name] * (-1 if name in maximise else 1) for name in (first, second)]
        ranked = np.lexsort((-columns[FITNESS], costs[1], costs[0]))
        ranked = ranked[columns[WIN_RATIO][ranked] >= least_win_ratio]
        lowest_before = np.minimum.accumulate(np.append(np.inf, costs[1][ranked]))[:-1]
        return self.rows(ranked[costs[1][ranked] < lowest_before].tolist())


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
