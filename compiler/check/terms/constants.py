"""Values that are known before a game starts: numbers, points, ranges and settings.

Each function gives None for a mistake.
"""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import partial
from operator import gt

from attrs import evolve

from warlang.compiler.check import errors
from warlang.compiler.check.scope import Scope, Viewer
from warlang.compiler.check.terms.attributes import Point, coordinates, fixed_point
from warlang.compiler.check.terms.operators import expect, expect_number
from warlang.compiler.check.terms.varying import first_objection, is_never, ranges_in, table_of
from warlang.compiler.terms import INVALID, Constant, Ranged, Term, within
from warlang.compiler.wording import UNITS, base_unit, show
from warlang.grammar import syntax
from warlang.runtime.worlds.ranges import combined, tabulated
from warlang.runtime.worlds.types import PLAIN, Number, Sort, Type
from warlang.runtime.worlds.vocabulary import Setting


def evaluate(scope: Scope, node: syntax.Expr) -> Term:
    return scope.seen_by(Viewer.COMPILER).infer(node)


def as_constant(scope: Scope, node: syntax.Expr, term: Term) -> Constant | None:
    if not isinstance(term, Constant) and term is not INVALID:
        scope.error(node, why_not_constant(term))
    return term if isinstance(term, Constant) else None


def why_not_constant(term: Term) -> errors.Error:
    name = next((each.range.name for each in within([term]) if isinstance(each, Ranged)), None)
    return errors.CannotVary(name) if name else errors.NotConstant()


def varies(scope: Scope, node: syntax.Expr, term: Term) -> bool:
    """Whether it is a constant but for its ranges."""
    parts = coordinates(scope, node, term) if term.type is Sort.POINT else (term,)
    found = [ranges_in(each) for each in parts] if scope.ranges else []
    return any(found) and None not in found


def constant(scope: Scope, node: syntax.Expr, type: Type, user: str) -> Constant | None:
    return as_constant(scope, node, expect(scope, node, evaluate(scope, node), type, user))


def objection(setting: Setting, value: Fraction | int) -> errors.Error | None:
    unit, name = base_unit(setting.type), setting.name
    if not isinstance(setting.type, Number):
        return None
    if setting.whole and value.denominator != 1:
        return errors.NotWhole(name)
    if float(value) < setting.lowest:
        return errors.OutOfBounds(name, "least", show(setting.lowest, unit))
    if float(value) > setting.highest:
        return errors.OutOfBounds(name, "most", show(setting.highest, unit))
    return None


def number_for(scope: Scope, at: syntax.Expr, term: Term, setting: Setting) -> float | None:
    """The value of a term, which is `Varying` if it depends on ranges."""
    term = expect(scope, at, term, setting.type, f"`{setting.name}`")
    ranges = ranges_in(term)
    if not ranges or setting.type is Sort.UNIT_TYPE:
        if as_constant(scope, at, term) is None:
            return None
        ranges = []
    with scope.combining(at):
        table = table_of(term, ranges)
        error = first_objection(ranges, table, partial(objection, setting))
        if error is None:
            return tabulated(ranges, list(map(float, table)))
        scope.error(at, error)
    return None


def varying_value(scope: Scope, node: syntax.Expr, setting: Setting) -> float | None:
    return number_for(scope, node, evaluate(scope, node), setting)


def setting_value(scope: Scope, node: syntax.Expr, setting: Setting) -> float | None:
    """One that is the same in every game."""
    term = constant(scope, node, setting.type, f"`{setting.name}`")
    return None if term is None else number_for(scope, node, term, setting)


def setting_values(
    scope: Scope, nodes: Sequence[syntax.Property], what: str, settings: Iterable[Setting]
) -> dict[str, float] | None:
    known = {each.name: each for each in settings}
    stated = scope.properties(nodes, what, list(known))
    values = {name: varying_value(scope, node, known[name]) for name, node in stated.items()}
    sound = {name: value for name, value in values.items() if value is not None}
    return sound if len(sound) == len(nodes) else None


def whole(
    scope: Scope, node: syntax.Expr, name: str, lowest: int, highest: int, type: Number = PLAIN
) -> int | None:
    value = setting_value(scope, node, Setting(name, type, "", lowest, highest))
    return None if value is None else int(value)


def varying_whole(
    scope: Scope, node: syntax.Expr, name: str, lowest: int, highest: int, type: Number = PLAIN
) -> float | None:
    value = varying_value(scope, node, Setting(name, type, "", lowest, highest))
    return None if value is None else combined(int, value)


def point(scope: Scope, node: syntax.Expr, user: str) -> Point | None:
    term = expect(scope, node, evaluate(scope, node), Sort.POINT, user)
    if term is INVALID:
        return None
    if (found := fixed_point(scope, node, term)) is None:
        scope.error(node, why_not_constant(term))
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
        if number_for(scope, at, end, setting) is None:
            return None
    return float(ends[0].value), float(ends[1].value)


def varying_bounds(scope: Scope, node: syntax.Expr, setting: Setting) -> tuple[float, float] | None:
    """As `setting_bounds`, but either end may depend on ranges."""
    ends = (node.low, node.high) if isinstance(node, syntax.Range) and not node.step else ()
    terms = [evaluate(scope, each) for each in ends]
    if not any(map(ranges_in, terms)):
        return setting_bounds(scope, node, setting)
    if isinstance(terms[0], Constant) and terms[0].type == PLAIN:
        unit = getattr(terms[1], "unit", None) or base_unit(setting.type)
        terms[0] = Constant(setting.type, terms[0].value * UNITS[unit][1])
    low, high = (number_for(scope, *each, setting) for each in zip(ends, terms, strict=True))
    if low is None or high is None:
        return None
    with scope.combining(node):
        if is_never(scope, node, combined(gt, low, high), errors.EmptyRange()):
            return low, high
    return None
