"""The axes of variety for `method elites`, where a file names none."""

from warlang.compiler.model import Axis
from warlang.grammar import syntax
from warlang.runtime.setup import Setup


def default_measures(setup: Setup, side: int) -> list[tuple[Axis, syntax.Expr]]:
    measures: list[tuple[Axis, syntax.Expr]] = []
    for index in (side, 1 - side):
        name = setup.sides[index]
        total = sum(recruit.hp for recruit in setup.recruits if recruit.side == index)
        value = syntax.Call(syntax.Name("hp"), (syntax.Name(name),))
        measures.append((Axis(f"hp({name})", 0, total, None), value))
    return [*measures, (Axis("elapsed", 0, setup.limit, None), syntax.Name("elapsed"))]
