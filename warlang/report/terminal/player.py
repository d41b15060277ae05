"""Shows a recorded game in a terminal. Users' text goes into `Text`, never into markup."""

import time
from collections.abc import Iterator, Sequence
from textwrap import fill
from typing import Any

import numpy as np
from rich.console import Console, Group
from rich.live import Live
from rich.table import Table
from rich.text import Text

from warlang.compiler.wording import plural
from warlang.export.outline import outline
from warlang.games.controllers import assigned_controller
from warlang.games.recording import Recording
from warlang.games.teams import side_index
from warlang.grammar.characters import visible
from warlang.grammar.problems import WarError
from warlang.report.replay import commentary, names
from warlang.report.replay.notes import notes_of
from warlang.report.replay.tables import latest
from warlang.report.replay.timeline import NO_CONTROLLER, Unit, sight_of, timeline_of
from warlang.report.terminal.boards import SQUARE, Mark, Piece, air_board, grid_board, seen_cells
from warlang.runtime.worlds.setup import CIVILIAN, NEUTRAL

FRAMES_A_SECOND = 15
PACES = {"grid": 60, "air": 25}  # ticks or seconds of the game in a real second
LONGEST_SHOW = 30  # seconds; a longer game goes faster
STILLS = 5  # for a file or a pipe, which cannot be redrawn
STILL_ROWS = 70
KEY_LINES = 2
MOST_STATUS_LINES = 3
LEAST_ROSTER_WIDTH = 30
RESOURCE = ("$", "bold green")
# Where the terminal has another name for a side's colour.
STYLES = {"orange": "dark_orange", "purple": "magenta", "black": "default"}


def watch(recording: Recording, console: Console | None = None, view: str | None = None) -> None:
    """Play the game on a terminal. Anything else gets a few still frames, at once.

    Under fog, only what the side `view` sees is shown, if one is named.
    """
    console = console or Console(highlight=False)
    if view and not recording.model.setup.fog:
        raise WarError(f"{recording.model.name} has no fog, so each side sees everything")
    show = Show(recording, side_index(recording.model, view) if view else None)
    if console.is_terminal and not console.is_dumb_terminal:
        animate(show, console)
    else:
        for moment in np.unique(np.linspace(0, show.last, STILLS).astype(int)).tolist():
            console.print(show.frame(moment, console.width, STILL_ROWS), Text())
    if notice := commentary.cut_notice(show.timeline):
        console.print(Text(notice))


def animate(show: "Show", console: Console) -> None:
    pace, began = max(PACES[show.setup.world], show.last / LONGEST_SHOW), time.monotonic()
    with Live(console=console, auto_refresh=False) as live:
        while True:
            moment = min(int((time.monotonic() - began) * pace), show.last)
            live.update(show.frame(moment, console.width, console.height), refresh=True)
            if moment == show.last:
                return
            time.sleep(1 / FRAMES_A_SECOND)


class Show:
    def __init__(self, recording: Recording, viewer: int | None = None) -> None:
        self.result, self.setup = recording.result, recording.model.setup
        self.timeline = timeline_of(recording)
        self.viewer, self.notes = viewer, notes_of(self.timeline)
        self.units, self.tables = self.timeline.units, self.timeline.tables
        # A game that was cut has one more frame, for its final position.
        self.last = self.timeline.end + self.timeline.is_cut
        self.styles = [STYLES.get(colour, colour) for colour in names.side_colours(self.setup)]
        self.letters = names.type_letters(self.setup)
        self.events = commentary.notable_events(self.timeline)
        self.status = commentary.status_lines(self.timeline)
        roots = (
            outline(assigned_controller(recording.model, each)) for each in recording.controllers
        )
        self.sources = [{p.number: p.summary for p in root.order_sources()} for root in roots]

    def at(self, table: str, column: str, moment: int) -> dict[int, Any]:
        """Nothing is known of a table that this world lacks, or after a cut."""
        is_known = table in self.tables and moment <= self.timeline.end
        return latest(self.tables[table], column, moment) if is_known else {}

    def pieces(self, moment: int) -> list[Piece]:
        if moment > self.timeline.end:
            units = [(unit.id, unit.x, unit.y, unit.hp) for unit in self.result.units]
        else:
            x, y = self.at("places", "x", moment), self.at("places", "y", moment)
            health = self.at("health", "hp", moment)
            units = [(id, x[id], y[id], hp) for id, hp in health.items() if hp > 0]
        return [Piece(id, x, y, hp, self.mark(self.units[id])) for id, x, y, hp in units]

    def visible(self, moment: int) -> tuple[list[Piece], np.ndarray | None]:
        """The pieces that the viewer sees, and under fog, the cells."""
        pieces = self.pieces(moment)
        if self.viewer is None:
            return pieces, None
        own = [each for each in pieces if self.units[each.id].side == self.viewer]
        sights = [sight_of(self.setup.types[self.units[each.id].type]) for each in own]
        seen = seen_cells(self.setup, own, sights)
        return [each for each in pieces if seen[int(each.y), int(each.x)]], seen

    def mark(self, unit: Unit) -> Mark:
        """Its letter, which is a capital for the first side, and its style."""
        if unit.side == NEUTRAL:
            return RESOURCE
        letter = self.letters[unit.type]
        if unit.side == CIVILIAN:
            return letter.lower(), "italic"
        return letter.lower() if unit.side else letter, f"bold {self.styles[unit.side]}"

    def frame(self, moment: int, columns: int, rows: int) -> Group:
        head = [self.strengths(moment), *self.status_at(moment), self.last_event(moment)]
        for line in head:
            line.truncate(columns, overflow="ellipsis")
        # One line is left for the cursor.
        size = max(columns // SQUARE, 1), max(rows - len(head) - KEY_LINES - 1, 4)
        pieces, seen = self.visible(moment)
        if self.setup.terrain:
            board = grid_board(self.timeline, moment, pieces, seen, size)
        else:
            board = air_board(self.timeline, moment, pieces, size)
        picture = board.text()
        room = columns - board.width - 2
        body: Table | Text = picture
        if room >= LEAST_ROSTER_WIDTH:
            body = Table.grid(padding=(0, 2))
            body.add_column(width=board.width, no_wrap=True)
            body.add_column(max_width=room, no_wrap=True, overflow="ellipsis")
            body.add_row(picture, self.roster(moment, pieces, board.height))
        return Group(*head, body, self.key(board.key, columns))

    def clock(self, moment: int) -> int:
        return self.result.ticks if moment == self.last else moment

    def strengths(self, moment: int) -> Text:
        pieces = self.pieces(moment)
        text = Text(f"{self.clock(moment):,} of {names.duration(self.setup, self.result.ticks)}")
        stocks = self.at("stocks", "amount", moment)
        for side, name in enumerate(self.setup.sides):
            own = [each.hp for each in pieces if self.units[each.id].side == side]
            facts = f"{plural(len(own), 'unit')}, {sum(own):,} hp"
            facts += f", stock {stocks[side]:,}" if side in stocks else ""
            text.append(f"  {visible(name)}: {facts}", self.styles[side])
        return text

    def status_at(self, moment: int) -> Iterator[Text]:
        for lines in self.status[:MOST_STATUS_LINES] if moment <= self.timeline.end else ():
            status = next(each for each in reversed(lines) if each.time <= moment)
            done = 0 if status.since is None else moment - status.since
            progress = f": {done:,} of {names.duration(self.setup, status.length)}"
            words = visible(status.text) + progress * bool(status.length)
            yield Text(words, self.styles[status.side])

    def last_event(self, moment: int) -> Text:
        past = [each for each in self.events if each.time <= self.clock(moment)]
        if not past:
            return Text()
        return Text(visible(f"{names.moment(self.setup, past[-1].time)}: {past[-1].text}"))

    def roster(self, moment: int, pieces: Sequence[Piece], rows: int) -> Text:
        """Those that are doing or holding something. Resources come last."""
        nodes, tasks = self.at("decisions", "node", moment), self.at("tasks", "words", moment)
        reflexes = self.at("decisions", "reflex", moment)
        notes = [
            latest(each, "words", moment) for each in self.notes if moment <= self.timeline.end
        ]
        digits, lines = len(str(max(self.units, default=0))), []
        for piece in sorted(pieces, key=lambda each: self.units[each.id].side == NEUTRAL):
            unit = self.units[piece.id]
            facts = [each[unit.id] for each in (*notes, tasks) if each.get(unit.id)]
            if unit.id in nodes and unit.controller != NO_CONTROLLER:
                # The line may be cut, and an aircraft's notes are long.
                sources = self.sources[self.timeline.decider(unit.id, reflexes[unit.id])]
                source = "always " * bool(reflexes[unit.id]) + sources.get(
                    nodes[unit.id], "no order"
                )
                facts.insert(len(facts) if self.setup.terrain else 0, source)
            if facts or unit.controller != NO_CONTROLLER:
                hp = "" if unit.side == NEUTRAL else f"{piece.hp} hp"
                words = f" {unit.id:<{digits}} {hp:>5}  {visible(' · '.join(facts))}"
                lines.append(Text.assemble(piece.mark, words))
        if len(lines) > rows:
            lines[rows - 1 :] = [Text(f"and {len(lines) - rows + 1:,} more", "dim")]
        return Text("\n").join(lines)

    def key(self, others: Sequence[str], columns: int) -> Text:
        marks = {
            unit.type: RESOURCE[0] if unit.side == NEUTRAL else self.letters[unit.type]
            for unit in self.units.values()
        }
        types = [f"{marks[type]} {self.setup.types[type].name}" for type in sorted(marks)]
        words = [f"Capitals are {self.setup.sides[0]}", *types, *others]
        text = fill(visible(", ".join(words)), columns, max_lines=KEY_LINES, placeholder="…")
        return Text(text, "dim")
