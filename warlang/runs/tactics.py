"""The elites of an archive that a reader is offered, each as a file and as a part of a plot."""

from collections.abc import Sequence
from math import floor, isqrt, log10

import numpy as np
from attrs import frozen

from warlang.compiler.model import Model
from warlang.evolution.methods.archive import Archive
from warlang.runs.names import TACTICS
from warlang.runs.result_text import result_text
from warlang.runs.run import Run
from warlang.runtime.program.controller import Node
from warlang.runtime.program.genome import decode

# On all maps together. With more, a cell would have no room for its fitness.
MOST_CELLS = 50
FEWEST_CELLS = 8  # two by two, on each of two maps
MOST_FRONT_POINTS = 12
MOST_CHARACTERS = 2_000_000  # that the files share, so a large scenario gets fewer cells
# The measures that each map has, across and up, by how many there are.
PAIRS: dict[int, list[tuple[int, ...]]] = {
    1: [(0,)],
    2: [(0, 1)],
    3: [(0, 1), (2, 1)],
    4: [(0, 1), (2, 3)],
}


@frozen(eq=False)
class Tactic:
    """An elite as it was bred, with its figures in training."""

    file: str  # in the run's folder
    team: Node
    fitness: float
    win_ratio: float
    measures: dict[str, float]

    @property
    def figures(self) -> str:
        measures = "".join(f", {name} {value:.6g}" for name, value in self.measures.items())
        return f"fitness {self.fitness:.6g}, win ratio {self.win_ratio:.3g}{measures}"

    def source(self, model: Model) -> str:
        return result_text(model, self.team, [f"training {self.figures}"])


@frozen
class Scale:
    name: str
    labels: Sequence[str]  # the values in each column or row


@frozen
class Cell:
    column: int
    row: int
    elite: int  # the fittest of those in it


@frozen
class HeatMap:
    across: Scale
    up: Scale
    cells: Sequence[Cell]


@frozen
class Tactics:
    by_elite: dict[int, Tactic]  # the fittest first
    heat_maps: Sequence[HeatMap]
    trade_off: tuple[str, str] | None = None  # the measures of the front
    front: Sequence[int] = ()  # elites, evenly spaced along it


def tactics_of(run: Run) -> Tactics:
    """A heat map for the first two measures, another if there are more, and a front."""
    archive = run.archive
    if archive is None or not archive.count or not archive.axes:
        return Tactics({}, [])
    scores, pairs = archive.scores[: archive.count], PAIRS[len(archive.axes)]
    ranked = np.lexsort((-scores["wins"], -scores["fitness"]))
    cells = min(max(MOST_CHARACTERS // len(run.source), FEWEST_CELLS), MOST_CELLS)
    heat_maps = [heat_map_of(archive, ranked, axes, isqrt(cells // len(pairs))) for axes in pairs]
    trade_off = trade_off_of(archive)
    front = [int(row["elite"]) for row in archive.front(*trade_off)] if trade_off else []
    spaced = np.linspace(0, len(front) - 1, min(len(front), MOST_FRONT_POINTS)).astype(int)
    front = [front[index] for index in spaced]
    chosen = [*front, *(cell.elite for each in heat_maps for cell in each.cells)]
    elites = ranked[np.isin(ranked, chosen)].tolist()
    by_elite = {elite: tactic_of(archive, elite, rank) for rank, elite in enumerate(elites, 1)}
    return Tactics(by_elite, heat_maps, trade_off, front)


def trade_off_of(archive: Archive) -> tuple[str, str] | None:
    """The first measure against time, if that is measured too, or else against the second."""
    first, *others = (axis.name for axis in archive.axes)
    return (first, "elapsed" if "elapsed" in others else others[0]) if others else None


def heat_map_of(archive: Archive, ranked: np.ndarray, axes: tuple[int, ...], side: int) -> HeatMap:
    across, columns = scale_of(archive, axes[0], side)
    up, rows = Scale("", [""]), np.zeros_like(columns)
    if len(axes) > 1:
        up, rows = scale_of(archive, axes[1], side)
    firsts = np.unique((rows * side + columns)[ranked], return_index=True)[1]
    cells = [Cell(int(columns[n]), int(rows[n]), n) for n in ranked[firsts].tolist()]
    return HeatMap(across, up, cells)


def scale_of(archive: Archive, axis: int, most: int) -> tuple[Scale, np.ndarray]:
    """The bins in use, joined into at most `most` bands, and the band of each elite."""
    used, places = np.unique(archive.bins()[:, axis], return_inverse=True)
    values, count = archive.scores["measures"][: archive.count, axis], min(most, len(used))
    bands = places * count // len(used)
    labels = [span_text(values[bands == band], np.ptp(values)) for band in range(count)]
    return Scale(archive.axes[axis].name, labels), bands


def span_text(values: np.ndarray, spread: float) -> str:
    low, high = short(values.min(), spread), short(values.max(), spread)
    return low if low == high else f"{low}{' to ' if values.min() < 0 else '–'}{high}"


def short(value: float, spread: float) -> str:
    """With just enough digits to tell apart values that are spread this widely."""
    if abs(value) >= 1e6 or not 0 < spread < np.inf:
        return f"{value:.3g}"
    return f"{round(value, max(2 - floor(log10(spread)), 0)) + 0.0:g}"


def tactic_of(archive: Archive, elite: int, rank: int) -> Tactic:
    score, team = archive.scores[elite], decode(archive.genome(elite))
    measures = {axis.name: float(score["measures"][n]) for n, axis in enumerate(archive.axes)}
    file = f"{TACTICS}/tactic-{rank:02}.war"
    return Tactic(file, team, float(score["fitness"]), float(score["wins"]), measures)
