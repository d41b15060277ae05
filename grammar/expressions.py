"""Prints expressions, with only the brackets that they need."""

from collections.abc import Iterable
from decimal import Context, Decimal
from enum import IntEnum, auto
from fractions import Fraction
from itertools import groupby
from typing import assert_never

from warlang.grammar import syntax
from warlang.grammar.limits import MAX_DIGITS
from warlang.grammar.words import COMPARISONS
from warlang.grammar.wrapping import INDENTED, UNDER, flat, group


class Level(IntEnum):
    """How tightly an expression binds. These are the rules of `war.lark`, in its order."""

    WHERE = auto()
    CONDITIONAL = auto()
    DISJUNCTION = auto()
    CONJUNCTION = auto()
    NEGATION = auto()
    COMPARISON = auto()
    RANGE = auto()
    SUM = auto()
    PRODUCT = auto()
    SIGNED = auto()
    ATOM = auto()


_OPERATORS = {
    "or": Level.DISJUNCTION,
    "and": Level.CONJUNCTION,
    **dict.fromkeys(COMPARISONS, Level.COMPARISON),
    **dict.fromkeys("+-", Level.SUM),
    **dict.fromkeys("*/", Level.PRODUCT),
}


def print_expression(expr: syntax.Expr, loosest: Level = Level.WHERE) -> str:
    """The text of `expr`, in brackets if it binds more loosely than `loosest`."""
    return flat(breakable(expr, loosest))


def breakable(expr: syntax.Expr, loosest: Level = Level.WHERE) -> str:
    """The same, marked where a line may break and still be read as one statement."""
    text, level = _print(expr)
    return text if level >= loosest else f"({text})"


def print_number(value: Fraction) -> str:
    """The shortest exact decimal. One that never ends, such as a third, is cut to 17 digits."""
    if value.denominator == 1:
        return str(value.numerator)
    ends = pow(10, 4 * MAX_DIGITS, value.denominator) == 0
    context = Context(prec=8 * MAX_DIGITS if ends else 17)
    quotient = context.divide(Decimal(value.numerator), Decimal(value.denominator))
    return f"{quotient.normalize(context):f}"


def _print(expr: syntax.Expr) -> tuple[str, Level]:
    match expr:
        case syntax.Name(text):
            return text, Level.ATOM
        case syntax.Quantity(value, unit):
            unit = "tick" if value == 1 and unit == "ticks" else unit
            return f"{print_number(value)} {unit or ''}".rstrip(), Level.ATOM
        case syntax.Boolean(value):
            return ("true" if value else "false"), Level.ATOM
        case syntax.Attribute(owner, name):
            return f"{breakable(owner, Level.ATOM)}.{name.text}", Level.ATOM
        case syntax.Call(function, arguments):
            return function.text + bracketed(map(breakable, arguments)), Level.ATOM
        case syntax.Pair(x, y):
            return bracketed(map(breakable, (x, y))), Level.ATOM
        case syntax.Choices(options):
            return bracketed(map(breakable, options), "[]"), Level.ATOM
        case syntax.Unary("not", syntax.In(None, _, False)):
            # Without brackets this would read back as one negated test.
            return f"not ({breakable(expr.operand)})", Level.NEGATION
        case syntax.Unary(operator, operand):
            level, space = (Level.SIGNED, "") if operator == "-" else (Level.NEGATION, " ")
            return f"{operator}{space}{breakable(operand, level)}", level
        case syntax.Binary():
            return _chain(expr)
        case syntax.Conditional():
            return _cases(expr), Level.CONDITIONAL
        case syntax.Where(members, condition):
            test = breakable(condition, Level.CONDITIONAL)
            # Indented, it would seem to belong to the last case alone.
            joint = UNDER if isinstance(members, syntax.Conditional) else INDENTED
            return group(f"{breakable(members)} {joint}where {test}"), Level.WHERE
        case syntax.Is(subject, name, negated):
            return _test(subject, "is not" if negated else "is", name), Level.COMPARISON
        case syntax.In(subject, name, negated):
            level = Level.NEGATION if negated and subject is None else Level.COMPARISON
            return _test(subject, "not in" if negated else "in", name), level
        case syntax.Range(low, high, step):
            text = f"{breakable(low, Level.SUM)}..{breakable(high, Level.SUM)}"
            if step is not None:
                text += f" step {breakable(step, Level.SUM)}"
            return text, Level.RANGE
        case _:
            assert_never(expr)


def bracketed(items: Iterable[str], ends: str = "()") -> str:
    inside = f", {INDENTED}".join(items)
    return group(f"{ends[0]}{INDENTED}{inside}{UNDER}{ends[1]}") if inside else ends


def _cases(expr: syntax.Expr) -> str:
    """A chain of `else if` breaks as one, with a line for each case."""
    text = ""
    while isinstance(expr, syntax.Conditional):
        case = f"if {breakable(expr.condition)} then {INDENTED}{breakable(expr.when_true)}"
        text, expr = f"{text}{group(case)} {UNDER}else ", expr.when_false
    return group(text + group(INDENTED + breakable(expr, Level.CONDITIONAL)))


def _test(subject: syntax.Expr | None, words: str, name: syntax.Expr) -> str:
    before = "" if subject is None else breakable(subject, Level.RANGE) + " "
    return f"{before}{words} {breakable(name)}"


def _chain(expr: syntax.Binary) -> tuple[str, Level]:
    first, links = expr.chain()
    text, level = _print(first)
    for own, alike in groupby(links, lambda link: _OPERATORS[link.operator]):
        for link in alike:
            # Comparisons do not chain, so one on the left needs brackets too.
            if level < own or level == own == Level.COMPARISON:
                text = f"({text})"
            # A line that began with `-` or `<` would not go on from the one before.
            joint = f"{INDENTED}{{}} " if own < Level.NEGATION else f"{{}} {INDENTED}"
            text += f" {joint.format(link.operator)}{breakable(link.right, Level(own + 1))}"
            level = own
        text = group(text)
    return text, level
