"""A scenario's `win` lines in plain words. What has no common form stays as code, in backticks."""

from warlang.compiler.check.scope import Scope
from warlang.compiler.model import Model
from warlang.compiler.terms import Constant, Ranged
from warlang.grammar import syntax
from warlang.grammar.printer import print_expression
from warlang.report.replay import names
from warlang.runtime.worlds.setup import CIVILIAN

AMOUNTS = {">=": "at least", ">": "more than", "<=": "at most", "<": "fewer than", "==": "exactly"}
GROUPS = {"neutrals": "neutral", "resources": "resource"}
NONE = (("==", 0), ("<=", 0), ("<", 1))


class Goal:
    def __init__(self, model: Model, scope: Scope) -> None:
        self.setup, self.scope = model.setup, scope
        self.lines = syntax.of_type(model.standalone.declarations, syntax.Win)

    def ways_to_win(self, side: int) -> list[str]:
        own = [self.line(n) for n, each in enumerate(self.setup.wins) if each.side == side]
        return [*dict.fromkeys([*own, f"no {self.setup.sides[1 - side]} unit is left"])]

    @property
    def is_won_at_limit(self) -> bool:
        times = (self.deadline(each.condition) for each in self.lines if not each.hold)
        return any(time is not None and time <= self.setup.limit for time in times)

    def deadline(self, node: syntax.Expr) -> int | None:
        """From when it holds, if it tests only the clock."""
        match node:
            case syntax.Binary(">=" | ">" as sign, syntax.Name("elapsed"), right):
                time = self.number(right)
                return None if time is None else time + (sign == ">")
        return None

    def line(self, index: int) -> str:
        words, hold = self.words(self.lines[index].condition), int(self.setup.wins[index].hold)
        return words + f", for {names.duration(self.setup, hold)} without a break" * bool(hold)

    def number(self, node: syntax.Expr) -> int | None:
        if node == syntax.Name("limit"):
            return int(self.setup.limit)
        match self.scope.infer(node):
            case Constant(value=value) if value % 1 == 0:
                return int(value)
            case Ranged(slot=slot) if self.setup.values[slot] % 1 == 0:
                return int(self.setup.values[slot])  # as this game has drawn it
        return None

    def words(self, node: syntax.Expr, within: str = "") -> str:
        match node:
            case syntax.Binary("and" | "or" as word, left, right) if within in ("", word):
                return f"{self.words(left, word)} {word} {self.words(right, word)}"
            case syntax.Call(syntax.Name("any"), (units,)):
                found = self.counted(units, ">=", 1)
            case syntax.Unary("not", syntax.Call(syntax.Name("any"), (units,))):
                found = self.counted(units, "==", 0)
            case syntax.Binary(sign, syntax.Call(syntax.Name("count"), (units,)), right):
                found = self.counted(units, sign, self.number(right))
            case _:
                time = self.deadline(node)
                found = f"the game reaches {names.moment(self.setup, time)}" if time else None
        return found or f"`{print_expression(node)}`"

    def counted(self, units: syntax.Expr, sign: str, count: int | None) -> str | None:
        tests, type, place = list[syntax.Expr](), "", "left"
        if isinstance(units, syntax.Where):
            tests.append(units.condition)
            units = units.members
        while tests:
            match tests.pop():
                case syntax.Binary("and", left, right):
                    tests += [left, right]
                case syntax.Is(None, syntax.Name(name), False) if not type:
                    type = name
                case syntax.In(None, syntax.Name(region), negated) if place == "left":
                    place = f"{'outside' if negated else 'in'} {region}"
                case _:
                    return None
        if count is None or sign not in AMOUNTS or not isinstance(units, syntax.Name):
            return None
        group, setup = GROUPS.get(units.text, units.text), self.setup
        civilians = {
            setup.types[each.type].name for each in setup.placements if each.side == CIVILIAN
        }
        if units.text == "neutrals" and len(civilians) == 1:
            type = type or civilians.pop()
        one, several = (
            f"{group} {type or 'unit'} is",
            f"{group} {type} units are".replace("  ", " "),
        )
        if (sign, count) in NONE:
            return f"no {one} {place}"
        return f"{AMOUNTS[sign]} {count:,} {one if count == 1 else several} {place}"
