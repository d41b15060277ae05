"""Checks the expressions that see the whole game: `win` lines, fitness, reward and measures."""

from collections.abc import Sequence
from fractions import Fraction

from attrs import define, field

from warlang.compiler.check import constants
from warlang.compiler.check.context import Context
from warlang.compiler.check.expressions import new_scope
from warlang.compiler.check.operators import expect, expect_number
from warlang.compiler.check.scope import Viewer
from warlang.compiler.limits import MAX_TIME
from warlang.compiler.terms import Constant, Operation, Term
from warlang.grammar import syntax
from warlang.runtime.worlds.scores import FIRST_MEASURE, FITNESS, REWARD
from warlang.runtime.worlds.setup import MAX_WIN_LINES, WinLine
from warlang.runtime.worlds.types import PLAIN, Sort, Type


@define
class Referee:
    context: Context
    wins: list[WinLine] = field(factory=list)
    conditions: list[Term] = field(factory=list)  # of the wins
    scores: dict[int, Term] = field(factory=dict)

    def add_win(self, node: syntax.Win) -> None:
        context = self.context
        if len(self.conditions) == MAX_WIN_LINES:
            context.error(node, f"there are more than {MAX_WIN_LINES} `win` lines")
        side = context.find(node.side, "side")
        condition = new_scope(context, "referee").infer(node.condition)
        self.conditions.append(expect(context, node.condition, condition, Sort.BOOL, "`win`"))
        time = context.world.time
        hold = constants.whole(context, node.hold, "for", 0, MAX_TIME, time) if node.hold else 0
        self.wins.append(WinLine(side.index if side else 0, hold or 0))

    def score(self, place: int, node: syntax.Expr, viewer: Viewer, user: str) -> Type:
        """A number of any dimension, or a condition, which counts as 0 or 1."""
        term = new_scope(self.context, viewer).infer(node)
        if term.type is not Sort.BOOL:
            term = expect_number(self.context, node, term, user)
        self.scores[place] = term
        return PLAIN if term.type is Sort.BOOL else term.type

    def set_fitness(self, node: syntax.Expr) -> None:
        self.score(FITNESS, node, "fitness", "`fitness`")

    def set_measures(self, nodes: Sequence[syntax.Expr]) -> list[Type]:
        places = enumerate(nodes, FIRST_MEASURE)
        return [self.score(place, node, "fitness", "`measure`") for place, node in places]

    def set_reward(self, side: int, node: syntax.Expr | None) -> None:
        """A side that states none is rewarded for winning."""
        if node is not None:
            self.score(REWARD + side, node, "referee", "`reward`")
        else:
            won = Operation(Sort.BOOL, "won", (Constant(PLAIN, Fraction(side)),))
            self.scores[REWARD + side] = won
