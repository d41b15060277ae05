"""Prints expressions, with only the brackets that they need."""

from collections.abc import Iterable
from decimal import Context, Decimal
from enum import IntEnum, auto
from fractions import Fraction
from typing import assert_never

from warlang.grammar import syntax
from warlang.grammar.limits import MAX_DIGITS
from warlang.grammar.words import COMPARISONS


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
            return f"{print_expression(owner, Level.ATOM)}.{name.text}", Level.ATOM
        case syntax.Call(function, arguments):
            return f"{function.text}({_listed(arguments)})", Level.ATOM
        case syntax.Pair(x, y):
            return f"({_listed((x, y))})", Level.ATOM
        case syntax.Choices(options):
            return f"[{_listed(options)}]", Level.ATOM
        case syntax.Unary("not", syntax.In(None, _, False)):
            # Without brackets this would read back as one negated test.
            return f"not ({print_expression(expr.operand)})", Level.NEGATION
        case syntax.Unary(operator, operand):
            level, space = (Level.SIGNED, "") if operator == "-" else (Level.NEGATION, " ")
            return f"{operator}{space}{print_expression(operand, level)}", level
        case syntax.Binary():
            return _chain(expr)
        case syntax.Conditional(condition, when_true, when_false):
            head = f"if {print_expression(condition)} then {print_expression(when_true)}"
            tail = print_expression(when_false, Level.CONDITIONAL)
            return f"{head} else {tail}", Level.CONDITIONAL
        case syntax.Where(members, condition):
            test = print_expression(condition, Level.CONDITIONAL)
            return f"{print_expression(members)} where {test}", Level.WHERE
        case syntax.Is(subject, name, negated):
            return _test(subject, "is not" if negated else "is", name), Level.COMPARISON
        case syntax.In(subject, name, negated):
            level = Level.NEGATION if negated and subject is None else Level.COMPARISON
            return _test(subject, "not in" if negated else "in", name), level
        case syntax.Range(low, high, step):
            text = f"{print_expression(low, Level.SUM)}..{print_expression(high, Level.SUM)}"
            if step is not None:
                text += f" step {print_expression(step, Level.SUM)}"
            return text, Level.RANGE
        case _:
            assert_never(expr)


def _listed(items: Iterable[syntax.Expr]) -> str:
    return ", ".join([print_expression(item) for item in items])


def _test(subject: syntax.Expr | None, words: str, name: syntax.Name) -> str:
    before = "" if subject is None else print_expression(subject, Level.RANGE) + " "
    return f"{before}{words} {name.text}"


def _chain(expr: syntax.Binary) -> tuple[str, Level]:
    first, links = expr.chain()
    text, level = _print(first)
    for link in links:
        own = _OPERATORS[link.operator]
        # Comparisons do not chain, so one on the left needs brackets too.
        if level < own or level == own == Level.COMPARISON:
            text = f"({text})"
        text += f" {link.operator} {print_expression(link.right, Level(own + 1))}"
        level = own
    return text, level
