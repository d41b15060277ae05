"""Fills the one template that every report shares, and puts its scripts and styles inside it."""

import base64
import hashlib
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from typing import Any

from attrs import frozen
from jinja2 import Environment, StrictUndefined, Template

from warlang.grammar.characters import visible
from warlang.runtime.worlds.setup import Setup
from warlang.version import VERSION

# They become one module, in this order. The first lot draw a game on any canvas, and know no page.
DRAWING_SCRIPTS = (
    "basics", "game", "drawing", "grid_ground", "grid_units", "grid_effects", "grid", "air",
    "stage",
)  # fmt: skip
SCRIPTS = (*DRAWING_SCRIPTS, "saving", "panel", "readouts", "player", "start")


@frozen
class Fact:
    label: str
    value: str
    remark: str = ""


@frozen
class Replay:
    group: str  # in the list of games
    title: str
    data: str  # packed


@frozen
class Replays:
    setup: Setup
    scene: str  # packed
    games: Sequence[Replay]
    files: str | None = None  # packed: the text of each `.war` file that can be saved, by name


@frozen
class Link:
    """A button that replays a game."""

    game: int
    text: str


@frozen
class Spot:
    """A part of a plot that is such a button. Lengths are shares of the whole plot."""

    link: Link
    left: float
    top: float
    width: float
    height: float


@frozen
class Plot:
    name: str  # of its file, when saved
    caption: str
    svg: str  # with its own title and key
    spots: Sequence[Spot] = ()


@frozen
class Code:
    html: str  # highlighted `.war` text
    label: str = ""  # above it


@frozen
class Folded:
    """A cell that opens to show `.war` text, and links to files beside the page."""

    title: str
    code: Code | None
    files: Sequence[str]  # relative paths


@frozen
class Shaded:
    share: float  # from 0 to 1, which is written and tints its cell
    link: Link | None = None
    label: str = ""


@frozen
class Table:
    name: str
    title: str
    caption: str
    headings: Sequence[str]
    rows: Sequence[Sequence[str | Code | Folded | Shaded | Sequence[Link]]]
    text_columns: int = 1  # the first ones, which are not numbers


@frozen
class Card:
    """One plan's briefing."""

    title: str
    facts: Sequence[Fact]
    contrasts: Sequence[str]  # with the other plans
    sentences: Sequence[str]
    plots: Sequence[Plot]
    links: Sequence[Link]
    file: Folded | None = None


@frozen
class Section:
    name: str
    title: str
    sentences: Sequence[str] = ()  # with code between backticks
    tables: Sequence[Table] = ()
    plots: Sequence[Plot] = ()
    links: Sequence[Link] = ()
    cards: Sequence[Card] = ()


@frozen
class Page:
    title: str
    subtitle: str
    facts: Sequence[Fact]
    replays: Replays | None = None
    tables: Sequence[Table] = ()
    plots: Sequence[Plot] = ()
    leads_with_plots: bool = False
    source: str | None = None  # as HTML
    caution: str | None = None  # stands above all else
    sections: Sequence[Section] = ()  # come before the replays
    later_sections: Sequence[Section] = ()

    def html(self) -> str:
        script = "\n".join(asset(f"{name}.js") for name in SCRIPTS)
        digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
        style = asset("page.css")
        return template().render(page=self, script=script, digest=digest, style=style)


def asset(name: str) -> str:
    return (files("warlang.report") / "assets" / name).read_text("utf-8")


def shown(value: Any) -> Any:
    """File names can hold anything, even bytes that are not text."""
    return visible(value) if type(value) is str else value


@cache
def template() -> Template:
    environment = Environment(
        autoescape=True,
        undefined=StrictUndefined,
        finalize=shown,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.from_string(asset("page.html"), {"version": VERSION})
