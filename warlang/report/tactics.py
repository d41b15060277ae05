"""An archive as maps of two measures each, with few enough cells that each can have a replay."""

from __future__ import annotations

from collections.abc import Sequence
from math import floor, isqrt, log10
from typing import TYPE_CHECKING

import numpy as np
from attrs import field, frozen

from warlang.runtime.program.controller import Node
from warlang.runtime.program.genome import decode

if TYPE_CHECKING:
    from warlang.evolution.archive import Archive

# On all maps together. With more, a cell would have no room for its fitness.
MOST_TACTICS = 80
FEWEST_TACTICS = 8  # two by two, on each of two maps
# The measures that each map has, across and up, by how many there are.
PAIRS: dict[int, list[tuple[int, ...]]] = {
    1: [(0,)],
    2: [(0, 1)],
    3: [(0, 1), (2, 1)],
    4: [(0, 1), (2, 3)],
}


@frozen
class Tactic:
    number: int  # of the elite
    team: Node = field(eq=False)
    fitness: float = field(eq=False)
    always_wins: bool = field(eq=False)
    title: str = field(eq=False)


@frozen
class Scale:
    name: str
    labels: Sequence[str]  # the values in each column or row


@frozen
class Cell:
    column: int
    row: int
    tactic: Tactic  # the fittest of the elites in it


@frozen
class Atlas:
    across: Scale
    up: Scale
    cells: Sequence[Cell]


def atlases_of(archive: Archive | None, most_cells: int) -> list[Atlas]:
    """A map for the first two measures, and another if there are more."""
    if archive is None or not archive.count or not archive.axes:
        return []
    pairs = PAIRS[len(archive.axes)]
    scores, bins = archive.scores[: archive.count], archive.bins()
    ranked = np.lexsort((-scores["wins"], -scores["fitness"]))
    side = isqrt(most_cells // len(pairs))
    return [atlas_of(archive, bins, ranked, axes, side) for axes in pairs]


def atlas_of(
    archive: Archive, bins: np.ndarray, ranked: np.ndarray, axes: tuple[int, ...], side: int
) -> Atlas:
    across, columns = scale_of(archive, bins, axes[0], side)
    up, rows = Scale("", [""]), np.zeros_like(columns)
    if len(axes) > 1:
        up, rows = scale_of(archive, bins, axes[1], side)
    firsts = np.unique((rows * side + columns)[ranked], return_index=True)[1]
    elites = ranked[firsts].tolist()
    return Atlas(
        across, up, [Cell(int(columns[n]), int(rows[n]), tactic_of(archive, n)) for n in elites]
    )


def scale_of(archive: Archive, bins: np.ndarray, axis: int, most: int) -> tuple[Scale, np.ndarray]:
    """The bins in use, joined into at most `most` bands, and the band of each elite."""
    used, places = np.unique(bins[:, axis], return_inverse=True)
    values, count = archive.scores["measures"][: archive.count, axis], min(most, len(used))
    bands = places * count // len(used)
    labels = [span_text(values[bands == band], np.ptp(values)) for band in range(count)]
    return Scale(archive.axes[axis].name, labels), bands


def span_text(values: np.ndarray, spread: float) -> str:
    low, high = short(values.min(), spread), short(values.max(), spread)
    return low if low == high else f"{low}{' to ' if values.min() < 0 else '–'}{high}"


def short(value: float, spread: float) -> str:
    """With just enough digits to tell apart values that are spread this widely."""
    if abs(value) >= 1e6 or not spread:
        return f"{value:.3g}"
    return f"{round(value, max(2 - floor(log10(spread)), 0)) + 0.0:g}"


def tactic_of(archive: Archive, number: int) -> Tactic:
    score = archive.scores[number]
    facts = [f"fitness {score['fitness']:.6g}"]
    facts += [f"{axis.name} {score['measures'][n]:.6g}" for n, axis in enumerate(archive.axes)]
    team, title = decode(archive.genome(number)), f"Tactic with {', '.join(facts)}"
    return Tactic(number, team, float(score["fitness"]), bool(score["wins"] == 1), title)
