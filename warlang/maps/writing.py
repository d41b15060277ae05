"""Writes a sketch as `.war` text. A file's own words reach only names and comments."""

import re
from collections import Counter
from string import ascii_letters, digits

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import label

from warlang.compiler.check.names import library_names
from warlang.compiler.wording import plural
from warlang.grammar.characters import composed, is_invisible, visible
from warlang.maps.sketch import WALL, Area, Sketch, Unsuitable

LETTERS = ascii_letters + digits + "~=+*%&@$!?^:;<>/|-_"
LONGEST_NAME = 40
MODULES = "microrts", "tactics", "wargame"  # whose names a drawn place should not hide


class Writer:
    """`lines` is the text, and `rows` has a record of each declaration."""

    def __init__(self, sketch: Sketch, origin: str) -> None:
        self.notes = [visible(note) for note in sketch.notes]
        self.rows: list[dict[str, object]] = []
        self.names = {name for name, module in library_names("grid").items() if module in MODULES}
        self.uses = Counter[str]()
        self.free_letters = list(LETTERS)
        self.declarations: list[str] = []
        self.picture = np.where(sketch.cells == sketch.grounds.index(WALL), "#", ".")
        terrains = [index for index in np.unique(sketch.cells) if index > 1]
        if len(terrains) > len(LETTERS):
            raise Unsuitable(
                f"the map has {len(terrains)} terrains, and the limit is {len(LETTERS)}"
            )
        for index in terrains:
            ground, cells = sketch.grounds[index], sketch.cells == index
            name = self.new_name(ground.name)
            letter = self.picture[cells] = self.new_letter(name)
            rules = f" {{ {', '.join(ground.rules)} }}" * bool(ground.rules)
            remark = f"  # {ground.remark}" * bool(ground.remark)
            self.declare("terrain", name, f'on "{letter}"{rules}{remark}', cells, letter)
        for area in sketch.areas:
            self.add_area(area)
        stops = [each == WALL or "movement" in "".join(each.rules) for each in sketch.grounds]
        self.lines = [
            f"# Imported from {visible(origin)}.",
            *(f"# {note}" for note in self.notes),
            'map """',
            *map("".join, self.picture.tolist()),
            '"""',
            "",
            *["# A terrain may say `{ slows 2 }`, `{ blocks movement }` or `{ blocks sight }`."]
            * bool(terrains),
            *self.declarations,
            "",
            *first_sides(~np.array(stops)[sketch.cells]),
        ]

    def new_name(self, text: str) -> str:
        """It has a capital if its script has any, and no keyword does."""
        kept = [c if f"a{c}".isidentifier() and not is_invisible(c) else " " for c in text[:200]]
        words = re.split("[ _]", "".join(kept))
        stem = composed("".join(word[:1].upper() + word[1:] for word in words)[:LONGEST_NAME])
        name = stem = stem if stem.isidentifier() else f"Area{stem}"
        while name in self.names:
            self.uses[stem] += 1
            name = f"{stem}{'_' * stem[-1].isdigit()}{self.uses[stem] + 1}"
        self.names.add(name)
        return name

    def new_letter(self, name: str) -> str:
        wanted = (name[0].lower(), name[0], *name[1:], *self.free_letters)
        letter = next(each for each in wanted if each in self.free_letters)
        self.free_letters.remove(letter)
        return letter

    def declare(
        self, kind: str, name: str, rest: str, cells: NDArray[np.bool_], letter: str | None = None
    ) -> None:
        self.declarations.append(f"{kind} {name} {rest}")
        self.rows.append({"kind": kind, "name": name, "letter": letter, "cells": int(cells.sum())})

    def add_area(self, area: Area) -> None:
        """A cell has one letter, so a shape that overlaps another is a rectangle, or is cut."""
        name, view = self.new_name(area.name), self.picture[area.window]
        wanted = area.covers & ((view != "#") | area.is_point)
        if not wanted.any():
            self.notes.append(f"`{name}` is left out, as it is all wall.")
            return
        y, x = np.nonzero(area.covers)
        top, left = area.window[0].start, area.window[1].start
        first, last = (f"({left + end(x)}, {top + end(y)})" for end in (np.min, np.max))
        if area.is_point:
            self.declare("point", name, f"= {first}", wanted)
            return
        boxed = view[y.min() : y.max() + 1, x.min() : x.max() + 1] != "#"
        free = wanted & (view == ".") & bool(self.free_letters)
        gained, lost = int(boxed.sum() - wanted.sum()), int(wanted.sum() - free.sum())
        if free.any() and lost < gained:
            letter = view[free] = self.new_letter(name)
            self.declare("region", name, f'on "{letter}"', free, letter)
            if lost:
                self.notes.append(f"`{name}` lacks {plural(lost, 'cell')} with another letter.")
        else:
            self.declare("region", name, f"= {first}..{last}", boxed)
            if gained:
                more = plural(gained, "cell")
                self.notes.append(f"`{name}` gets no letter, so it is a box, {more} larger.")


def first_sides(is_open: NDArray[np.bool_]) -> list[str]:
    """As comments: a unit at either end of the largest area that can be walked."""
    areas, _ = label(is_open)
    sizes = np.bincount(areas[is_open], minlength=1)
    if sizes.max() < 2:
        raise Unsuitable("no two open cells are side by side, so there is no room for a game")
    ends = np.argwhere(sizes.argmax() == areas.T)[[0, -1]]
    lines = ["# To play, remove the `#` from each line below.", "# use microrts"]
    for side, (x, y) in zip(("blue", "red"), ends, strict=True):
        lines += [
            "",
            f"# side {side} {{",
            f"#   place Light at ({x}, {y})",
            "#   control Rush",
            "# }",
        ]
    return lines
