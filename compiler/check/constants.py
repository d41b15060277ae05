"""Values that are known before a game starts: numbers, ranges, and the types of parameters."""

from collections.abc import Sequence
from fractions import Fraction

from attrs import evolve

from warlang.compiler.check.attributes import coordinates
from warlang.compiler.check.context import Context
from warlang.compiler.check.expressions import new_scope
from warlang.compiler.check.names import VALUE_WORDS
from warlang.compiler.check.operators import expect, expect_number
from warlang.compiler.genetics.productions import Cells, Domain, Parameter, Steps
from warlang.compiler.limits import MAX_NUMBER, MAX_PARAMETERS
from warlang.compiler.terms import INVALID, Constant, Term
from warlang.compiler.wording import UNITS, base_unit, describe, did_you_mean, listing, show
from warlang.grammar import syntax
from warlang.runtime.worlds.types import PLAIN, UNIT_SORTS, Number, Sort, Type
from warlang.runtime.worlds.vocabulary import Setting

FINEST_DEFAULT_STEP = Fraction(1, 10**9)


def evaluate(context: Context, node: syntax.Expr) -> Term:
    failures = context.failures
    term = new_scope(context, "constant").infer(node)
    return term if context.failures == failures else INVALID


def as_constant(context: Context, node: syntax.Expr, term: Term) -> Constant | None:
    if not isinstance(term, Constant) and term is not INVALID:
        context.error(node, "this must be a constant", "use numbers, and names from `let`")
    return term if isinstance(term, Constant) else None


def constant(context: Context, node: syntax.Expr, type: Type, user: str) -> Constant | None:
    return as_constant(context, node, expect(context, node, evaluate(context, node), type, user))


def allowed(context: Context, at: syntax.Expr, value: Fraction, setting: Setting) -> bool:
    unit, user = base_unit(setting.type), f"`{setting.name}`"
    if setting.whole and value.denominator != 1:
        context.error(at, f"{user} must be a whole number")
    elif float(value) < setting.lowest:
        context.error(at, f"{user} must be at least {show(setting.lowest, unit)}")
    elif float(value) > setting.highest:
        context.error(at, f"{user} must be at most {show(setting.highest, unit)}")
    else:
        return True
    return False


def setting_value(context: Context, node: syntax.Expr, setting: Setting) -> float | None:
    term = constant(context, node, setting.type, f"`{setting.name}`")
    if term is None or (
        isinstance(term.type, Number) and not allowed(context, node, term.value, setting)
    ):
        return None
    return float(term.value)


def whole(
    context: Context, node: syntax.Expr, name: str, lowest: int, highest: int, type: Number = PLAIN
) -> int | None:
    value = setting_value(context, node, Setting(name, type, "", lowest, highest))
    return None if value is None else int(value)


def point(context: Context, node: syntax.Expr, user: str) -> tuple[Fraction, Fraction] | None:
    term = expect(context, node, evaluate(context, node), Sort.POINT, user)
    if term is INVALID:
        return None
    x, y = [
        as_constant(context, node, each)
        for each in coordinates(new_scope(context, "constant"), node, term)
    ]
    return (x.value, y.value) if x and y else None


def like(context: Context, node: syntax.Expr, model: Constant, user: str) -> Constant | None:
    """A number of the type of `model`, whose unit it takes if it has none."""
    term = evaluate(context, node)
    if isinstance(term, Constant) and term.type == PLAIN and model.unit:
        return evolve(model, value=term.value * UNITS[model.unit][1])
    return as_constant(context, node, expect(context, node, term, model.type, user))


def bounds(context: Context, node: syntax.Expr, user: str) -> tuple[Constant, Constant] | None:
    """The ends of a range such as `10..40 km`."""
    if not isinstance(node, syntax.Range):
        context.error(node, f"{user} needs a range", "write its two ends, as in `2..6`")
        return None
    term = expect_number(context, node.high, evaluate(context, node.high), "a range")
    high = as_constant(context, node.high, term)
    low = high and like(context, node.low, high, "this range")
    if low is None or high is None:
        return None
    if low.value > high.value:
        context.error(node, "this range is empty", "put the lower end first")
        return None
    return low, high


def setting_bounds(
    context: Context, node: syntax.Expr, setting: Setting
) -> tuple[float, float] | None:
    ends = bounds(context, node, f"`{setting.name}`")
    if ends is None or not isinstance(node, syntax.Range):
        return None
    if node.step:
        context.error(node.step, f"the range of `{setting.name}` takes no `step`")
    for end, at in ((ends[1], node.high), (ends[0], node.low)):
        if expect(context, at, end, setting.type, f"`{setting.name}`") is INVALID:
            return None
        if not allowed(context, at, end.value, setting):
            return None
    return float(ends[0].value), float(ends[1].value)


def printing_unit(
    context: Context, node: syntax.Expr, number: Constant
) -> tuple[str | None] | None:
    """The unit that a domain prints in, if its numbers can be written at all."""
    unit = number.unit or base_unit(number.type)
    if unit is None and number.type != PLAIN:
        context.error(node, f"a parameter cannot be {describe(number.type)}")
        return None
    return (unit,)


def stepped(context: Context, node: syntax.Range) -> Domain | None:
    ends = bounds(context, node, "a parameter")
    printing = ends and printing_unit(context, node, ends[1])
    if ends is None or printing is None:
        return None
    low, high = ends
    # Without a `step`, it is the last decimal place of the ends.
    step = Fraction(UNITS[high.unit][1])
    while (low.value % step or high.value % step) and step > FINEST_DEFAULT_STEP:
        step /= 10
    if node.step:
        stated = like(context, node.step, high, "`step`")
        if stated is None:
            return None
        step = stated.value
    if step <= 0:
        context.error(node.step or node, "`step` must be more than 0")
    elif (
        max(abs(low.value), abs(high.value), Fraction(1))
        * (low.value.denominator * step.denominator)
        > MAX_NUMBER
    ):
        context.error(node, "the steps of this range are too fine to tell apart")
    else:
        assert isinstance(high.type, Number)
        return Domain(high.type, Steps(low.value, high.value, step), *printing)
    return None


def listed(context: Context, node: syntax.Choices) -> Domain | None:
    last = as_constant(context, node.options[-1], evaluate(context, node.options[-1]))
    if last is None:
        return None
    options = [like(context, each, last, "this list") for each in node.options]
    values = tuple(dict.fromkeys(each.value for each in options if each))
    if None in options:
        return None
    if isinstance(last.type, Number):
        printing = printing_unit(context, node, last)
        return printing and Domain(last.type, values, *printing)
    if last.type not in (Sort.BOOL, *context.world.declared_sorts):
        context.error(node, f"a parameter cannot be {describe(last.type)}")
        return None
    assert isinstance(last.type, Sort)
    return evolve(every(context, last.type), values=values)


def every(context: Context, sort: Sort) -> Domain:
    names = ("false", "true") if sort is Sort.BOOL else context.names(sort.value)
    return Domain(sort, tuple(map(Fraction, range(len(names)))), names=names)


def parameter(context: Context, node: syntax.Parameter) -> Parameter | None:
    sorts = {sort.value: sort for sort in (*UNIT_SORTS, Sort.BOOL, *context.world.declared_sorts)}
    domain = None
    match node.type:
        case syntax.Name(text) if text in sorts:
            if sorts[text] in UNIT_SORTS:
                return Parameter(node.name.text, sorts[text], None)
            domain = every(context, sorts[text])
        case syntax.Name("cell") if context.world.has_map:
            domain = Domain(Sort.POINT, Cells(context.terrain))
        case syntax.Range():
            domain = stepped(context, node.type)
        case syntax.Choices():
            domain = listed(context, node.type)
        case _:
            words = [*sorts, *["cell"] * context.world.has_map]
            hint = f"write a range such as `1..8`, a list such as `[2, 5]`, or {listing(words)}"
            context.error(
                node.type, "this is not a type", did_you_mean(node.type.span.text, words) or hint
            )
    return Parameter(node.name.text, domain.type, domain) if domain else None


def parameters(context: Context, nodes: Sequence[syntax.Parameter]) -> list[Parameter | None]:
    """One for each node, or None where a mistake has been reported."""
    if len(nodes) > MAX_PARAMETERS:
        context.error(nodes[MAX_PARAMETERS], f"there are more than {MAX_PARAMETERS} parameters")
    seen = set()
    for node in nodes:
        text = node.name.text
        if text in seen:
            context.error(node.name, f"there are two parameters called `{text}`")
        elif text in VALUE_WORDS:
            context.error(node.name, f"`{text}` is built in", "choose another name")
        elif context.world.attribute(text):
            hint = "in a set query the two could not be told apart; choose another name"
            context.error(node.name, f"the parameter `{text}` is named like an attribute", hint)
        seen.add(text)
    return [parameter(context, node) for node in nodes]
