"""Values that are known before a game starts: numbers, points, ranges and settings.

Each function gives None for a mistake.
"""

from collections.abc import Iterable, Sequence
from fractions import Fraction

from attrs import evolve

from warlang.compiler.check import errors
from warlang.compiler.check.scope import Scope, Viewer
from warlang.compiler.check.terms.attributes import Point, fixed_point
from warlang.compiler.check.terms.operators import expect, expect_number
from warlang.compiler.terms import INVALID, Constant, Term
from warlang.compiler.wording import UNITS, base_unit, show
from warlang.grammar import syntax
from warlang.runtime.worlds.types import PLAIN, Number, Sort, Type
from warlang.runtime.worlds.vocabulary import Setting


def evaluate(scope: Scope, node: syntax.Expr) -> Term:
    return scope.seen_by(Viewer.COMPILER).infer(node)


def as_constant(scope: Scope, node: syntax.Expr, term: Term) -> Constant | None:
    if not isinstance(term, Constant) and term is not INVALID:
        scope.error(node, errors.NotConstant())
    return term if isinstance(term, Constant) else None


def constant(scope: Scope, node: syntax.Expr, type: Type, user: str) -> Constant | None:
    return as_constant(scope, node, expect(scope, node, evaluate(scope, node), type, user))


def allowed(scope: Scope, at: syntax.Expr, value: Fraction, setting: Setting) -> bool:
    unit, name = base_unit(setting.type), setting.name
    if setting.whole and value.denominator != 1:
        scope.error(at, errors.NotWhole(name))
    elif float(value) < setting.lowest:
        scope.error(at, errors.OutOfBounds(name, "least", show(setting.lowest, unit)))
    elif float(value) > setting.highest:
        scope.error(at, errors.OutOfBounds(name, "most", show(setting.highest, unit)))
    else:
        return True
    return False


def setting_value(scope: Scope, node: syntax.Expr, setting: Setting) -> float | None:
    term = constant(scope, node, setting.type, f"`{setting.name}`")
    if term is None or (
        isinstance(term.type, Number) and not allowed(scope, node, term.value, setting)
    ):
        return None
    return float(term.value)


def setting_values(
    scope: Scope, nodes: Sequence[syntax.Property], what: str, settings: Iterable[Setting]
) -> dict[str, float] | None:
    known = {each.name: each for each in settings}
    stated = scope.properties(nodes, what, list(known))
    values = {name: setting_value(scope, node, known[name]) for name, node in stated.items()}
    sound = {name: value for name, value in values.items() if value is not None}
    return sound if len(sound) == len(nodes) else None


def whole(
    scope: Scope, node: syntax.Expr, name: str, lowest: int, highest: int, type: Number = PLAIN
) -> int | None:
    value = setting_value(scope, node, Setting(name, type, "", lowest, highest))
    return None if value is None else int(value)


def point(scope: Scope, node: syntax.Expr, user: str) -> Point | None:
    term = expect(scope, node, evaluate(scope, node), Sort.POINT, user)
    if term is INVALID:
        return None
    if (found := fixed_point(scope, node, term)) is None:
        scope.error(node, errors.NotConstant())
    return found


def like(scope: Scope, node: syntax.Expr, model: Constant, user: str) -> Constant | None:
    """A number of the type of `model`, whose unit it takes if it has none."""
    term = evaluate(scope, node)
    if isinstance(term, Constant) and term.type == PLAIN and model.unit:
        return evolve(model, value=term.value * UNITS[model.unit][1])
    return as_constant(scope, node, expect(scope, node, term, model.type, user))


def bounds(scope: Scope, node: syntax.Expr, user: str) -> tuple[Constant, Constant] | None:
    """The ends of a range such as `10..40 km`."""
    if not isinstance(node, syntax.Range):
        scope.error(node, errors.NotARange(user))
        return None
    term = expect_number(scope, node.high, evaluate(scope, node.high), "a range")
    high = as_constant(scope, node.high, term)
    low = high and like(scope, node.low, high, "this range")
    if low is None or high is None:
        return None
    if low.value > high.value:
        scope.error(node, errors.EmptyRange())
        return None
    return low, high


def step_of(scope: Scope, node: syntax.Expr, high: Constant) -> Fraction | None:
    step = like(scope, node, high, "`step`")
    if step and step.value <= 0:
        scope.error(node, errors.NotPositive("`step`"))
    return step.value if step and step.value > 0 else None


def setting_bounds(scope: Scope, node: syntax.Expr, setting: Setting) -> tuple[float, float] | None:
    ends = bounds(scope, node, f"`{setting.name}`")
    if ends is None or not isinstance(node, syntax.Range):
        return None
    if node.step:
        scope.error(node.step, errors.TakesNoStep(f"the range of `{setting.name}`"))
    for end, at in ((ends[1], node.high), (ends[0], node.low)):
        if expect(scope, at, end, setting.type, f"`{setting.name}`") is INVALID:
            return None
        if not allowed(scope, at, end.value, setting):
            return None
    return float(ends[0].value), float(ends[1].value)
