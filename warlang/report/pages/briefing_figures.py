"""A briefing's map and timeline as SVG. Each has a title and a key, to be saved alone."""

from collections.abc import Iterator
from html import escape
from itertools import groupby

import numpy as np

from warlang.briefing.briefing import Briefing
from warlang.briefing.phases import Activity
from warlang.briefing.routes import Route, lengths_along, points_along
from warlang.briefing.sentences import label_of
from warlang.export.looks import FAINT_INK, INK
from warlang.grammar.characters import visible
from warlang.report.replay import names
from warlang.report.replay.grounds import grounds_of

WIDTH, TALLEST_MAP, TITLE, LINE, LETTER = 420, 400, 22, 17, 6.8  # pixels
MOST_CELLS = 128  # across, past which the ground is drawn coarsely
MOST_STARTS, MOST_NAMES, LONGEST_NAME = 60, 12, 24
GROUPS = ("#1f62c4", "#d97a00", "#7a45b5", "#00897b", "#c2408f", "#6b5b00")
ENEMY, FLOOR, WALL, REGION = "#cf3f2a", "#f6f7f9", "#77818e", "#f3e7a6"
GROUNDS = ("#b3d3ee", "#c3e2b8", "#e8d9b5", "#e6c3e6", "#eec4c0", "#b5e3d7", "#cbc2ec")  # by look
ACTIVITIES = {
    Activity.MOVE: "#cfe0f7", Activity.WAIT: "#e4e7ec", Activity.FIGHT: "#f5b5a8",
    Activity.WORK: "#bfe8c4",
}  # fmt: skip


def tag(name: str, content: str = "", **attributes: object) -> str:
    """`content` is markup."""
    pairs = (
        f' {key.replace("_", "-")}="{round(value, 1) if isinstance(value, float) else value}"'
        for key, value in attributes.items()
    )
    return f"<{name}{''.join(pairs)}>{content}</{name}>"


def text(words: str, x: float, y: float, **attributes: object) -> str:
    return tag("text", escape(visible(words)), x=x, y=y, **attributes)


def short(words: str, most: int = LONGEST_NAME) -> str:
    return words if len(words) <= most else f"{words[: most - 1]}…"


def sheet(title: str, marks: list[str], bottom: float, key: list[tuple[str, str]]) -> str:
    """The key has a symbol round (0, 0) for each of its words."""
    x, y = 0.0, bottom + LINE
    for symbol, words in key:
        width = 32 + LETTER * len(short(words))
        x, y = (0.0, y + LINE) if x + width > WIDTH + 10 else (x, y)
        marks += [placed(symbol, np.array([x + 8, y - 4])), text(short(words), x + 20, y)]
        x += width
    height = round(y + 6)
    paper = tag("rect", x=-6, width=WIDTH + 12, height=height, fill="#fff")
    heading = text(short(title, 58), 0, 14, font_weight="bold", font_size=12.5)
    return tag(
        "svg", "".join([tag("title", escape(visible(title))), paper, heading, *marks]),
        xmlns="http://www.w3.org/2000/svg", role="img", width=WIDTH + 12, height=height,
        viewBox=f"-6 0 {WIDTH + 12} {height}", fill=INK, font_size=11.5,
        font_family="system-ui, 'Liberation Sans', sans-serif",
    )  # fmt: skip


def placed(symbol: str, at: np.ndarray, turn: float = 0) -> str:
    return tag("g", symbol, transform=f"translate({at[0]:.1f} {at[1]:.1f}) rotate({turn:.0f})")


def swatch(colour: str) -> str:
    return tag("rect", x=-7, y=-5, width=14, height=10, fill=colour)


def pause(colour: str) -> str:
    ring = tag("circle", r=7, fill="#fff", stroke=colour, stroke_width=2)
    return ring + tag("path", d="M-2-3v6M2-3v6", stroke=colour, stroke_width=2)


def cross(colour: str, size: float) -> str:
    d = "M-{0} -{0}L{0} {0}M{0} -{0}L-{0} {0}".format(round(size, 1))
    strokes = ("#fff", 5), (colour, 2.5)
    return "".join(
        tag("path", d=d, stroke=c, stroke_width=w, stroke_linecap="round") for c, w in strokes
    )


def dot(colour: str) -> str:
    return tag("circle", r=3, fill=colour, stroke="#fff")


class Map:
    def __init__(self, briefing: Briefing, extent: np.ndarray) -> None:
        self.briefing, self.terrain = briefing, briefing.setup.terrain
        margin = 0.5 if self.terrain else briefing.tracks.near
        self.middle, sizes = extent.mean(axis=0), np.ptp(extent, axis=0) + 2 * margin
        self.scale = float(min(WIDTH / sizes[0], TALLEST_MAP / sizes[1]))
        self.height = float(sizes[1] * self.scale)
        self.key: list[tuple[str, str]] = []

    def on_page(self, points: np.ndarray) -> np.ndarray:
        """In the air, north is up."""
        offsets = (points - self.middle) * self.scale * (1, 1 if self.terrain else -1)
        return offsets + np.array([WIDTH / 2, TITLE + self.height / 2])

    def cells(self, chosen: np.ndarray, colour: str) -> str:
        stride, runs = -(-max(chosen.shape) // MOST_CELLS), []
        for y, row in enumerate(chosen[::stride, ::stride].tolist()):
            x = 0
            for is_chosen, run in groupby(row):
                length = len(list(run))
                runs += [f"M{x} {y}h{length}v1h-{length}z"] * is_chosen
                x += length
        left, top = self.on_page(np.array([-0.5, -0.5]))
        transform = f"translate({left:.1f} {top:.1f}) scale({self.scale * stride:.3f})"
        return tag(
            "path", d="".join(runs), fill=colour, transform=transform, shape_rendering="crispEdges"
        )

    def ground(self) -> Iterator[str]:
        atlas, terrain = self.briefing.atlas, self.terrain
        if terrain is None:
            yield tag("rect", y=TITLE, width=WIDTH, height=self.height, fill=FLOOR)
            km, y = int(float(f"{WIDTH / 6 / self.scale / 1000:.1g}")) or 1, TITLE + self.height - 8
            yield tag("path", d=f"M8 {y:.0f}h{km * 1000 * self.scale:.0f}", stroke=INK)
            yield text(f"{km} km", 8, y - 4)
            return
        yield self.cells(np.ones_like(atlas.walls), FLOOR)
        yield from (
            self.cells(each.cells, REGION) for each in atlas.regions if each.cells is not None
        )
        yield self.cells(atlas.walls, WALL)
        numbers = np.frombuffer(terrain.ground_of_cell, np.uint8)
        for number, ground in enumerate(grounds_of(terrain), 1):
            colour = GROUNDS[ground.look % len(GROUNDS)]
            yield self.cells(numbers.reshape(atlas.walls.shape) == number, colour)
            self.key += [(swatch(colour), ground.name)] * (number <= len(GROUNDS))

    def arrow(self, route: Route, colour: str, shift: float) -> str:
        """Its width shows its share. Groups are shifted apart, as they often go the same way."""
        path = self.on_page(route.path) + shift
        count = int(lengths_along(path)[-1] / 5) + 3
        points = points_along(path, np.linspace(0, 1, count))
        for _ in range(round(min(self.scale / 3, 8)) if self.terrain else 0):
            points[1:-1] = (points[:-2] + points[1:-1] + points[2:]) / 3
        width, (x, y) = 1.2 + 2.8 * route.share, points[-1] - points[-3]
        d = "M" + " ".join(f"{x:.1f} {y:.1f}" for x, y in points[:-1].tolist())
        line = tag(
            "path", d=d, fill="none", stroke=colour, stroke_width=width, stroke_linejoin="round"
        )
        head = tag("path", d="M2 0l-12 6v-12z", fill=colour, stroke="#fff", stroke_width=0.7)
        return line + placed(head, points[-1], float(np.degrees(np.arctan2(y, x))))

    def forces(self) -> Iterator[str]:
        briefing, tracks, waits = self.briefing, self.briefing.tracks, []
        colours = {story.group: GROUPS[n] for n, story in enumerate(briefing.stories)}
        game = tracks.games.tolist().index(briefing.typical_game)
        starters = np.flatnonzero((tracks.tracks["game"] == game) & (tracks.tracks["start"] == 0))
        for track in starters[:: len(starters) // MOST_STARTS + 1]:
            group = tracks.tracks["group"][track]
            colour = colours.get(group, INK) if tracks.groups[group].side == tracks.side else ENEMY
            yield placed(dot(colour), self.on_page(tracks.moves_of(track)["at"][0]))
        for number, story in enumerate(briefing.stories):
            colour, shift = colours[story.group], 3.5 * (number - (len(colours) - 1) / 2)
            yield from (self.arrow(route, colour, shift) for route in story.routes)
            line = tag("path", d="M-7 0h14", stroke=colour, stroke_width=4)
            self.key.append((line, label_of(briefing, story.group)))
            waits += [
                placed(pause(colour), self.on_page(each.at) + 2 * shift)
                for each in story.phases[: -1 if story.routes else None]
                if each.activity is Activity.WAIT and each.at is not None
            ]
        yield from waits
        self.key += [(pause(FAINT_INK), "waits")] * bool(waits)
        self.key.append((dot(ENEMY), f"{briefing.setup.sides[1 - tracks.side]} starts"))
        for side, colour in ((1 - tracks.side, ENEMY), (tracks.side, INK)):
            for spot in (spots := briefing.spots(side)):
                symbol = tag("title", f"{spot.losses:.1f} in a mean game")
                symbol += cross(colour, min(2.5 + 2 * spot.losses**0.5, 9))
                yield placed(symbol, self.on_page(spot.at))
            self.key += [(cross(colour, 4), f"{briefing.setup.sides[side]} losses")] * bool(spots)

    def labels(self) -> Iterator[str]:
        atlas, grounds = self.briefing.atlas, self.terrain.grounds if self.terrain else ()
        regions = [each for each in atlas.regions if each.name not in {g.name for g in grounds}]
        for place in [*atlas.points, *regions][:MOST_NAMES]:
            (x, y), half = self.on_page(place.middle), LETTER * len(short(place.name)) / 2
            if 0 <= x <= WIDTH and TITLE <= y <= TITLE + self.height:
                y += 0 if place.cells is not None else -9 if y > TITLE + 22 else 21
                yield text(
                    short(place.name), float(np.clip(x, half, WIDTH - half)), float(y),
                    text_anchor="middle", stroke="#fff", stroke_width=3, paint_order="stroke",
                    stroke_linejoin="round",
                )  # fmt: skip


def map_figure(briefing: Briefing, extent: np.ndarray) -> str:
    drawn = Map(briefing, extent)
    ground = list(drawn.ground())
    terrain_key, drawn.key = drawn.key, []
    marks = [*ground, *drawn.forces(), *drawn.labels()]
    title = f"{briefing.name}: routes, waits and losses"
    return sheet(title, marks, TITLE + drawn.height, drawn.key + terrain_key)


def timeline_figure(briefing: Briefing, horizon: float) -> str:
    labels = [short(label_of(briefing, each.group), 14) for each in briefing.stories]
    left, marks, y = 8 + 7 * max(map(len, labels), default=0), [], float(TITLE)
    scale = (WIDTH - 12 - left) / horizon
    for label, story, colour in zip(labels, briefing.stories, GROUPS, strict=False):
        y += 13 * bool(story.visits)
        marks.append(text(label, 0, y + 12, fill=colour, font_weight="bold"))
        for phase in story.phases:
            x, width = left + phase.start * scale, (phase.end - phase.start) * scale
            marks.append(
                tag("rect", x=x, y=y, width=width, height=16, fill=ACTIVITIES[phase.activity])
            )
            marks += [text(phase.activity, x + 3, y + 12)] * (width > 36)
        free = 0.0
        for visit in (each for each in story.visits if each.time <= horizon):
            x, name = (
                left + visit.time * scale,
                short(visit.place.name.removeprefix("the ").split(" at (")[0], 16),
            )
            marks.append(tag("path", d=f"M{x:.1f} {y + 5}l-4 -7h8z"))
            start = min(max(x - 0.45 * LETTER * len(name), free), WIDTH - LETTER * len(name))
            marks += [text(name, start, y - 4, font_size=10.5)] * (start >= free)
            free = start + LETTER * len(name) + 2
        y += 20
    power = 10 ** max(int(np.log10(horizon / 6)), 0)
    step = next(n * power for n in (1, 2, 5, 10) if horizon / (n * power) <= 6)
    for time in range(0, int(horizon) + 1, step):
        marks.append(tag("path", d=f"M{left + time * scale:.1f} {y - 3}v5", stroke=FAINT_INK))
        marks.append(text(f"{time:,}", left + time * scale, y + 13, text_anchor="middle"))
    used = {phase.activity for story in briefing.stories for phase in story.phases}
    key = [(swatch(colour), each.value) for each, colour in ACTIVITIES.items() if each in used]
    title = f"{briefing.name}: phases, in {names.time_unit(briefing.setup)}"
    return sheet(title, marks, y + 13, key)
