"""The rules for wargames as the manual states them, with no thought for speed.

It follows a recording, and says what each decision and each strike should have come to.
"""

from collections import Counter
from dataclasses import dataclass
from fractions import Fraction
from heapq import heappop, heappush
from math import ceil

from warlang.runtime.worlds.game import DECISION
from warlang.runtime.worlds.grid.events import Event
from warlang.runtime.worlds.grid.vocabulary import ATTACK, ENTER

STEPS = ((0, -1), (1, 0), (0, 1), (-1, 0))
KINDS = {Event.WAIT_ORDER: "wait", Event.STEP_ORDER: "step", Event.STRIKE_ORDER: "strike"}


@dataclass(eq=False)
class Soldier:
    id: int
    side: int
    cell: tuple
    stats: dict
    due: int
    issued: int = -1
    order: str = "wait"  # or "step", "strike", "line" or "pass"
    aim: tuple = None
    target: int = -1
    stood: int = 0
    has_ended: bool = True
    situation: tuple = None  # in which it took its place in line
    kept: int = 0


def beside(cell):
    return [(cell[0] + x, cell[1] + y) for x, y in STEPS]


class PlainGame:
    def __init__(self, setup):
        self.setup, self.units, self.time, self.seen = setup, {}, 0, Counter()
        terrain, self.slowness, self.opaque = setup.terrain, {}, set()
        for index, (is_wall, kind) in enumerate(
            zip(terrain.walls, terrain.ground_of_cell, strict=True)
        ):
            cell, ground = divmod(index, terrain.width)[::-1], kind and terrain.grounds[kind - 1]
            if not is_wall:
                self.slowness[cell] = ground.slowness if ground else 10
            if ground.blocks_sight if ground else is_wall:
                self.opaque.add(cell)

    def has_line(self, start, end):
        """Look at points so close together that none of the cells on the line is missed."""
        across, down, half = end[0] - start[0], end[1] - start[1], Fraction(1, 2)
        parts = 4 * max(abs(across), 1) * max(abs(down), 1)
        for part in range(parts):
            x, y = (
                a + Fraction(d * part, parts) + half
                for a, d in zip(start, (across, down), strict=True)
            )
            if x.denominator == y.denominator == 1:
                rise = across * down > 0
                if {(x - 1, y - (not rise)), (x, y - rise)} <= self.opaque:
                    return False
            is_inside = 1 not in (x.denominator, y.denominator)
            if is_inside and (cell := (int(x), int(y))) in self.opaque and cell not in (start, end):
                return False
        return True

    def can_fire(self, me, cell, target):
        """The file's one need is a least distance."""
        is_far_enough = (
            sum(abs(a - b) for a, b in zip(cell, target.cell, strict=True)) >= me.stats["least"]
        )
        return is_far_enough and (not self.setup.needs_sight or self.has_line(cell, target.cell))

    def holder(self, me, cell):
        for each in self.units.values():
            is_secret = each.side != me.side and each.issued == self.time
            has_claim = each.order == "step" and not each.has_ended and not is_secret
            if each.cell == cell or (has_claim and each.aim == cell):
                return each
        return None

    def is_free(self, me, cell):
        return cell in self.slowness and not self.holder(me, cell)

    def is_on_the_move(self, unit):
        is_between_steps = unit.has_ended and not unit.stood
        return unit.order in ("step", "pass") or is_between_steps or unit.issued < 0

    def toll(self, me, cell, goal):
        """In tenths of a step, or None for a cell that cannot be passed."""
        if (other := self.holder(me, cell)) is None:
            return 0
        if other is me or not (self.setup.queues and "move" in other.stats):
            return None
        is_comrade = other.side == me.side
        if self.is_full or (is_comrade and self.is_on_the_move(other)):
            steps = 0
        elif other.stood >= 200 and cell not in goal:
            steps = len(self.setup.terrain.walls) * max(self.slowness.values()) // 10
        elif is_comrade and other.order == "line":
            steps = other.stood // 60
        else:
            steps = 3 + other.stood // 20
        return 10 * steps + (cell in beside(me.cell))

    def first_cell(self, me, goal, is_end, ground):
        pending, done = [(0, None, me.cell)], set()
        while pending:
            cost, first, cell = heappop(pending)
            if first is not None and cell in goal and is_end(cell):
                return beside(me.cell)[first]
            for direction, onward in enumerate(beside(cell) if cell not in done else ()):
                if onward in ground and (toll := self.toll(me, onward, goal)) is not None:
                    way = direction if first is None else first
                    heappush(pending, (cost + self.slowness[onward] + toll, way, onward))
            done.add(cell)
        return None

    def step_ticks(self, unit, cell):
        return ceil(unit.stats["move"] * self.slowness[cell] / 10)

    def decide(self, me, action, argument):
        """Its order, the cell that that is for, and how long it lasts if that is worth checking."""
        ground, is_end = self.slowness, lambda cell: True
        if action == ATTACK:
            target, reach = self.units[argument], me.stats["range"]
            (x, y), is_end = target.cell, lambda cell: self.can_fire(me, cell, target)
            centre, is_within = target.cell, lambda c: (c[0] - x) ** 2 + (c[1] - y) ** 2 <= reach**2
            goal = set(filter(is_within, ground))
            if me.cell in goal and is_end(me.cell):
                return "strike", target.cell, me.stats["attack"]
            self.seen["no shot"] += me.cell in goal
        else:
            assert action == ENTER
            left, top, right, bottom = self.setup.regions[argument].rectangles[0]
            centre, is_within = argument, lambda c: left <= c[0] <= right and top <= c[1] <= bottom
            goal = set(filter(is_within, ground))
            if me.cell in goal:
                line = [e for e in self.units.values() if e.order == "line" and e.side == me.side]
                if not any(each.aim == me.cell for each in line):
                    return "wait", None, 10
                ground, is_end = goal, lambda cell: not self.holder(me, cell)
                self.seen["move up"] += 1
        situation = action, centre, ground is goal, [self.is_free(me, c) for c in beside(me.cell)]
        me.kept, me.situation = (me.kept + 1) * (situation == me.situation), situation
        if me.kept not in (0, 2, 4, 8, 16) and me.kept % 32:
            self.seen["keep a place"] += 1
            return self.line_up(me, me.aim)
        edge = [cell for cell in goal if not all(map(is_within, beside(cell)))]
        self.is_full = ground is not goal and not any(self.is_free(me, cell) for cell in edge)
        cell = self.first_cell(me, goal, is_end, ground) if "move" in me.stats else None
        if cell is None:
            return "wait", None, 10
        if self.holder(me, cell) is None:
            return "step", cell, self.step_ticks(me, cell)
        return self.line_up(me, cell)

    def line_up(self, me, cell):
        line = [ahead := self.holder(me, cell)]
        while (head := line[-1]) not in (None, me, *line[:-1]):
            if head.order != "line" or head.side != me.side:
                break
            line.append(self.holder(me, head.aim))
        if head is me and not ahead.has_ended:
            ticks = max(self.step_ticks(me, cell), self.step_ticks(ahead, me.cell))
            ahead.order, ahead.aim, ahead.due = "pass", me.cell, self.time + ticks
            return "pass", cell, ticks
        if head is None or (head is not me and head.side == me.side and self.is_on_the_move(head)):
            me.stood = 0
        return "line", cell, None

    def pass_time(self, time):
        for each in self.units.values():
            if each.due <= time and not each.has_ended:
                each.situation = each.situation if each.order == "line" else None
                stood = min(each.stood + each.due - each.issued, 200)
                each.stood, each.has_ended = stood * (each.order not in ("step", "pass")), True
        self.time = time

    def follow(self, events):
        everyone = {}
        for time, kind, who, values in events.tolist():
            if time != self.time:
                assert len({each.cell for each in self.units.values()}) == len(self.units)
                self.pass_time(time)
            me, (x, y, third, side, type, _) = everyone.get(who), map(int, values)
            if kind == Event.ARRIVAL:
                stats = self.setup.types[type].stats | {
                    "least": self.setup.types[type].own_stats[0]
                }
                everyone[who] = self.units[who] = Soldier(who, side, (x, y), stats, time)
            elif kind == DECISION:
                me.order, me.issued, decider = "wait", time, me
                me.order, me.aim, ticks = (
                    self.decide(me, y, third) if x >= 0 else ("wait", None, 10)
                )
                me.target = third
                self.seen[me.order] += 1
            elif kind in KINDS:
                order = {"line": "wait", "pass": "step"}.get(me.order, me.order)
                assert (KINDS[kind], (x, y)) == (order, me.cell if order == "wait" else me.aim)
                assert me is not decider or ticks in (None, third - time)
                me.due, me.has_ended = third, False
            elif kind == Event.CLASH:
                me.order, me.due = "wait", third
            elif kind == Event.MOVE:
                assert (me.aim, me.due) == ((x, y), time)
                me.cell = x, y
            elif kind == Event.STRIKE and third >= 0 and self.setup.hits_target:
                assert third == me.target
                self.seen["hit on the move"] += (x, y) != me.aim
            elif kind == Event.STRIKE and self.setup.hits_target:
                assert me.target not in self.units or (time, me.target) in deaths_of(events)
            elif kind == Event.DEATH:
                del self.units[who]
        return self.seen


def deaths_of(events):
    return events[events["kind"] == Event.DEATH][["time", "unit"]].tolist()
