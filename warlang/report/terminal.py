"""Shows a recorded game in a terminal. Users' text goes into `Text`, never into markup."""

import time
from collections.abc import Iterator, Sequence
from textwrap import fill

import numpy as np
from rich.console import Console, Group
from rich.live import Live
from rich.table import Table
from rich.text import Text

from warlang.compiler.wording import plural
from warlang.games.recording import Recording
from warlang.grammar.errors.characters import visible
from warlang.report import casting, timeline
from warlang.report.boards import Board, Piece, board_for
from warlang.runtime.worlds.setup import NO_SQUAD

FRAMES_A_SECOND = 15
PACES = {"grid": 60, "air": 25}  # ticks or seconds of the game in a real second
LONGEST_SHOW = 30  # seconds; a longer game goes faster
STILLS = 5  # for a file or a pipe, which cannot be redrawn
STILL_ROWS = 70
KEY_LINES = 2
LINES_ROUND_BOARD = KEY_LINES + 2  # the status, the key and the cursor
LEAST_ROSTER_WIDTH = 30


def watch(recording: Recording, console: Console | None = None) -> None:
    """Play the game on a terminal. Anything else gets a few still frames, at once."""
    console = console or Console(highlight=False)
    show = Show(recording)
    if console.is_terminal and not console.is_dumb_terminal:
        animate(show, console)
    else:
        for moment in np.unique(np.linspace(0, show.last, STILLS).astype(int)).tolist():
            console.print(show.frame(moment, console.width, STILL_ROWS), Text())
    if notice := casting.cut_notice(show.setup, recording.result, show.timeline.end):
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
    def __init__(self, recording: Recording) -> None:
        self.recording, self.setup = recording, recording.model.setup
        self.timeline = timeline.timeline_of(recording)
        # A game that was cut has one more frame, for its final position.
        self.last = min(self.timeline.end + 1, recording.result.ticks)
        self.ids = np.arange(len(self.setup.placements))
        self.colours = casting.side_colours(self.setup)
        self.letters = casting.type_letters(self.setup)
        self.givers = [recording.order_givers(n) for n in range(len(recording.lineup.assignments))]

    def column_at(self, table: str, column: str, moment: int) -> list[int]:
        """Each unit's latest value, or -1."""
        source = self.timeline.tables[table]
        return np.append(source[column], -1)[timeline.latest(source, moment, self.ids)].tolist()

    def pieces(self, moment: int) -> list[Piece]:
        if moment > self.timeline.end:
            units = [(unit.id, unit.x, unit.y, unit.hp) for unit in self.recording.result.units]
        else:
            columns = (("places", "x"), ("places", "y"), ("health", "hp"))
            x, y, hp = (self.column_at(*each, moment) for each in columns)
            units = list(zip(range(len(hp)), x, y, hp, strict=True))
        return [Piece(id, x, y, hp, self.mark(id)) for id, x, y, hp in units if hp > 0]

    def mark(self, unit: int) -> tuple[str, str]:
        """Its letter, which is a capital for the first side, and its style."""
        placement = self.setup.placements[unit]
        letter = self.letters[placement.type]
        return letter.lower() if placement.side else letter, f"bold {self.colours[placement.side]}"

    def frame(self, moment: int, columns: int, rows: int) -> Group:
        pieces = self.pieces(moment)
        board = board_for(self.setup, self.timeline, columns, max(rows - LINES_ROUND_BOARD, 4))
        picture = board.draw(moment, pieces)
        room = columns - board.width - 2
        body: Table | Text = picture
        if room >= LEAST_ROSTER_WIDTH:
            body = Table.grid(padding=(0, 2))
            body.add_column(width=board.width, no_wrap=True)
            body.add_column(max_width=room, no_wrap=True, overflow="ellipsis")
            body.add_row(picture, self.roster(moment, pieces, board.height))
        status, key = self.status(moment, pieces), self.key(board, columns)
        status.truncate(columns, overflow="ellipsis")
        return Group(status, body, key)

    def status(self, moment: int, pieces: Sequence[Piece]) -> Text:
        ticks = self.recording.result.ticks
        clock = ticks if moment == self.last else moment
        text = Text(f"{clock:,} of {casting.duration(self.setup, ticks)}")
        for side, name in enumerate(self.setup.sides):
            own = [each.hp for each in pieces if self.setup.placements[each.id].side == side]
            text.append(
                f"  {visible(name)}: {plural(len(own), 'unit')}, {sum(own):,} hp",
                self.colours[side],
            )
        return text

    def roster(self, moment: int, pieces: Sequence[Piece], rows: int) -> Text:
        deciders = [each for each in pieces if self.setup.placements[each.id].squad != NO_SQUAD]
        shown = deciders if len(deciders) <= rows else deciders[: rows - 1]
        lines = list(self.roster_lines(moment, shown))
        if len(shown) < len(deciders):
            lines.append(Text(f"and {len(deciders) - len(shown):,} more", "dim"))
        return Text("\n").join(lines)

    def roster_lines(self, moment: int, pieces: Sequence[Piece]) -> Iterator[Text]:
        nodes, digits = self.column_at("orders", "node", moment), len(str(len(self.ids) - 1))
        for piece in pieces:
            seat = self.recording.lineup.assignment_of_squad[self.setup.placements[piece.id].squad]
            giver = (
                self.givers[seat].get(nodes[piece.id], "") if moment <= self.timeline.end else ""
            )
            yield Text.assemble(
                piece.mark, f" {piece.id:<{digits}} {piece.hp:>2} hp  {visible(giver)}"
            )

    def key(self, board: Board, columns: int) -> Text:
        types = [f"{letter} {self.setup.types[type].name}" for type, letter in self.letters.items()]
        words = [f"Capitals are {self.setup.sides[0]}", *types, *board.key]
        return Text(
            fill(visible(", ".join(words)), columns, max_lines=KEY_LINES, placeholder="…"), "dim"
        )
