"""Each decision of a game and what came of it, made as the game goes on, in flat memory."""

from collections import Counter, defaultdict
from collections.abc import Iterator

import numpy as np

from warlang.games.events import Labeller, Row, variable_words
from warlang.games.playing import Schedule
from warlang.games.results import tidy
from warlang.grammar.problems import WarError
from warlang.runtime.evaluation.stepping import SteppedGame
from warlang.runtime.native.interrupts import Cancelling
from warlang.runtime.native.memory import address_of
from warlang.runtime.worlds.game import EVENT

NOTHING = "no leaf or rule"
EVENTS_AT_A_TIME = 4_096
EVENTS_OF_A_TICK = 1 << 18  # room for each of 256 aircraft to see every other, and so on
PLACING_EVENTS = ("arrival", "move", "track")
ORDER = "_order"  # ends the name of each event that follows a decision


def whole_ticks(game: Schedule) -> Iterator[np.ndarray]:
    """The game's events, in parts that never divide a decision from its outcome."""
    stepped = SteppedGame(game.pairings.evaluator, game.entries.genomes[0])
    state, events = stepped.game, np.zeros(EVENTS_OF_A_TICK, EVENT)
    state["events"], state["event_capacity"] = address_of(events), len(events)

    with Cancelling(stepped.worker.cancelled):
        is_over = stepped.reset(game.first.engine_seed, game.variation)
    while True:
        with Cancelling(stepped.worker.cancelled):
            while not is_over and state["event_count"] < EVENTS_AT_A_TIME:
                is_over = stepped.play_tick()
        if state["event_count"] > len(events):
            raise WarError(f"tick {state['time']} has too many events to trace")
        yield events[: state["event_count"]]
        if is_over:
            return
        state["event_count"] = 0


class Trace:
    """Its counts are complete once `decisions` or `lines` has been read to the end."""

    def __init__(self, game: Schedule) -> None:
        self.game, self.setup, self.lineup = game, game.model.setup, game.lineup(0)
        self.labeller = Labeller(game.model, self.lineup)
        self.fired: Counter[tuple[int, int | None]] = Counter()
        self.positions: dict[int, tuple[float, float]] = {}
        self.variables: defaultdict[int, Row] = defaultdict(dict)  # those that effects have set

    def decisions(self) -> Iterator[Row]:
        for events in whole_ticks(self.game):
            made: list[Row] = []
            latest: dict[int, Row] = {}
            for row in self.labeller.rows(events):
                event, unit = row["event"], row["unit"]
                if event == "decision":
                    latest[unit] = self.begin(row)
                    made.append(latest[unit])
                elif event in PLACING_EVENTS:
                    self.positions[unit] = row["x"], row["y"]
                elif event.endswith(ORDER) and unit in latest:
                    entry = latest[unit]
                    entry |= {"does": event.removesuffix(ORDER), "to_x": row["x"], "to_y": row["y"]}
                    entry |= {"until": row["due"], "target": row["target"]}
                elif event == "variable":
                    self.variables[unit][row["variable"]] = row["value"]
                elif event == "clash" and unit in latest:
                    latest[unit] |= {"clash": True, "until": row["due"]}
            yield from made

    def begin(self, row: Row) -> Row:
        unit = row["unit"]
        squad = self.labeller.units[unit].squad
        self.fired[self.labeller.assignment_of(squad, row.get("always", 0)), row["node"]] += 1
        x, y = self.positions[unit]
        names = ("time", "unit", "side", "type", "order", "from", "target", "aim")
        entry: Row = {name: row.get(name) for name in names} | {"x": x, "y": y}
        if self.setup.variables:
            type = self.setup.types[self.setup.squads[squad].type]
            first = (each if isinstance(each, bool) else tidy(each) for each in type.variables)
            initial = dict(zip(self.setup.variables, first, strict=True))
            entry["variables"] = initial | self.variables[unit]
        return entry | {"does": None, "to_x": None, "to_y": None, "until": None, "clash": False}

    def counts(self) -> Iterator[Row]:
        """Leaves and rules that never fired are there too, with a count of 0."""
        pairs = zip(self.labeller.assignments, self.labeller.givers, strict=True)
        for index, (assignment, names) in enumerate(pairs):
            group = {"side": self.setup.owners[assignment.side], "group": assignment.name}
            for node, name in names.items():
                yield group | {"from": name, "count": self.fired[index, node]}
            if self.fired[index, None]:
                yield group | {"from": None, "count": self.fired[index, None]}

    def lines(self) -> Iterator[str]:
        setup, on_map = self.setup, self.setup.terrain is not None
        names = [f"{setup.owners[s.side]} {setup.types[s.type].name}" for s in setup.squads]
        name_width = max(map(len, names), default=4)
        does = "{6:<24}  " * on_map
        form = (
            f"{{0:>6}}  {{1:>4}}  {{2:<{name_width}}}  {{3:<{8 if on_map else 17}}}  {{4:<8}}  "
            f"{{5:<{name_width + 3}}}  {does}{{7}}\n"
        )
        yield form.format("time", "id", "unit", "at", "order", "target", "does", "from")
        for each in self.decisions():
            who, at = f"{each['side']} {each['type']}", f"({each['x']:.0f}, {each['y']:.0f})"
            target = each["aim"] or "-"
            if each["target"] is not None:
                aimed_at = self.labeller.units[each["target"]]
                target = f"{aimed_at.side} {aimed_at.type} {each['target']}"
            order, cause = each["order"] or "-", each["from"] or NOTHING
            for variable in each.get("variables", {}).items():
                cause += f"; {variable_words(*variable)}"
            yield form.format(each["time"], each["unit"], who, at, order, target, deed(each), cause)
        heading = None
        for each in self.counts():
            group = ".".join(dict.fromkeys((each["side"], each["group"])))
            if group != heading:
                heading = group
                yield f"\nOrders of {group}\n"
            yield f"{each['count']:>6}  {each['from'] or NOTHING}\n"
        yield "\n"


def deed(entry: Row) -> str:
    cell = f"({entry['to_x']}, {entry['to_y']})"
    if entry["clash"]:
        return f"clash at {cell}"
    if entry["does"] == "wait":
        return f"wait until {entry['until']}"
    if entry["does"] == "ability":
        return f"use it at {cell}"
    return f"{entry['does']} {'to' if entry['does'] == 'step' else 'at'} {cell}"
