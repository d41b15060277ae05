"""What an expression can see from where it stands."""

from collections.abc import Callable, Mapping
from typing import Literal

from attrs import define, evolve, field, frozen

from warlang.compiler.check.context import Context
from warlang.compiler.terms import Candidate, Term
from warlang.grammar import syntax

# Who asks: a deciding unit, the referee in `fitness`, `reward` or `win`, or the compiler itself.
Viewer = Literal["unit", "fitness", "referee", "constant"]


@define
class Tally:
    """The size of one expression so far, with the primitives that it uses written out."""

    nodes: int = 0
    query_depth: int = 0


@frozen
class Scope:
    context: Context
    viewer: Viewer
    checker: Callable[["Scope", syntax.Expr], Term]
    parameters: Mapping[str, Term] = field(factory=dict)
    candidate: Candidate | None = None
    query_depth: int = 0
    tally: Tally = field(factory=Tally)

    def infer(self, node: syntax.Expr) -> Term:
        return self.checker(self, node)

    def looking_at(self, candidate: Candidate) -> "Scope":
        return evolve(self, candidate=candidate, query_depth=self.query_depth + 1)

    def needs_game(self, at: syntax.Syntax, what: str) -> bool:
        if self.viewer == "constant":
            self.context.error(at, f"this must be a constant, but {what} changes during a game")
        return self.viewer != "constant"

    def needs_me(self, at: syntax.Syntax, what: str) -> bool:
        if self.viewer in ("fitness", "referee"):
            self.context.error(
                at,
                f"{what} needs a deciding unit, and there is none here",
                "`fitness`, `reward` and `win` see the whole game: name a side or a role",
            )
            return False
        return self.needs_game(at, what)

    def needs_referee(self, at: syntax.Syntax, what: str) -> bool:
        if self.viewer == "unit":
            self.context.error(
                at,
                f"{what} is only for `fitness`, `reward` and `win`",
                "a deciding unit sees `me`, `allies` and `enemies`",
            )
            return False
        return self.needs_game(at, what)
