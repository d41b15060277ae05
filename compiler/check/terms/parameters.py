"""Checks the parameters of primitives and controllers. A parameter's type is its search space."""

from collections.abc import Sequence
from fractions import Fraction

from attrs import evolve, frozen

from warlang.compiler.check import errors
from warlang.compiler.check.names import VALUE_WORDS, NameKind
from warlang.compiler.check.scope import Scope
from warlang.compiler.check.terms import constants
from warlang.compiler.limits import MAX_NUMBER, MAX_PARAMETERS
from warlang.compiler.productions import Cells, Domain, Parameter, Steps
from warlang.compiler.terms import INVALID, Argument, Constant, Local, Operation, Term, cell
from warlang.compiler.wording import UNITS, base_unit
from warlang.grammar import syntax
from warlang.runtime.worlds.types import PLAIN, UNIT_SORTS, Number, Sort, Type
from warlang.runtime.worlds.vocabulary import Vocabulary

FINEST_DEFAULT_STEP = Fraction(1, 10**9)
CELL, TYPE, NUMBER = "cell", "type", "number"


@frozen
class Signature:
    parameters: tuple[Parameter, ...] | None  # None after a mistake
    terms: dict[str, Term]  # what the body sees of each


def signature_of(scope: Scope, nodes: Sequence[syntax.Parameter]) -> Signature:
    if len(nodes) > MAX_PARAMETERS:
        scope.error(nodes[MAX_PARAMETERS], errors.TooMany(MAX_PARAMETERS, "parameters"))
    sound: list[Parameter] = []
    terms: dict[str, Term] = {}
    for index, node in enumerate(nodes):
        text, found = node.name.text, parameter(scope, node)
        if text in terms:
            scope.error(node.name, errors.TwoCalled("parameters", text))
        elif text in VALUE_WORDS:
            scope.error(node.name, errors.BuiltInName(text))
        elif found and index < MAX_PARAMETERS:
            sound.append(found)
        terms[text] = passed(found, index) if found else INVALID
    return Signature(tuple(sound) if len(sound) == len(nodes) else None, terms)


def passed(parameter: Parameter, index: int) -> Term:
    if parameter.domain and isinstance(parameter.domain.values, Cells):
        return cell(Argument(PLAIN, index))
    return Argument(parameter.type, index)


def input_of(world: Vocabulary, type: Type) -> Term:
    """What a routine sees of a parameter."""
    if type is Sort.POINT:
        return Operation(type, "pair", (Local(world.length), Local(world.length)))
    return INVALID if type is Sort.INVALID else Local(type)


def type_words(world: Vocabulary) -> list[str]:
    sorts = (*UNIT_SORTS, Sort.BOOL, *world.declared_sorts)
    return [sort.value for sort in sorts] + [CELL] * world.has_map + [TYPE, NUMBER]


def parameter(scope: Scope, node: syntax.Parameter) -> Parameter | None:
    domain = None
    match node.type:
        case syntax.Name(text) if text == NUMBER or text in UNITS:
            return Parameter(node.name.text, UNITS.get(text, UNITS[None])[0], None)
        case syntax.Name(text) if text in type_words(scope.world):
            if text == CELL:
                domain = Domain(Sort.POINT, Cells(scope.terrain))
            elif text == TYPE:
                domain = every(scope, Sort.UNIT_TYPE)
            elif Sort(text) in UNIT_SORTS:
                return Parameter(node.name.text, Sort(text), None)
            else:
                domain = every(scope, Sort(text))
        case syntax.Range():
            domain = stepped(scope, node.type)
        case syntax.Choices():
            domain = listed(scope, node.type)
        case _:
            scope.error(node.type, errors.NotAType(node.type.span.text, type_words(scope.world)))
    return Parameter(node.name.text, domain.type, domain) if domain else None


def every(scope: Scope, sort: Sort) -> Domain:
    names = ("false", "true") if sort is Sort.BOOL else scope.names.texts(NameKind(sort.value))
    return Domain(sort, tuple(map(Fraction, range(len(names)))), names=names)


def numbers(
    scope: Scope, at: syntax.Expr, model: Constant, values: Steps | tuple[Fraction, ...]
) -> Domain | None:
    """The values print in the unit of `model`, so its dimension must have a unit."""
    unit = model.unit or base_unit(model.type)
    if not isinstance(model.type, Number) or (unit is None and model.type != PLAIN):
        scope.error(at, errors.UnfitParameter(model.type))
        return None
    return Domain(model.type, values, unit)


def stepped(scope: Scope, node: syntax.Range) -> Domain | None:
    ends = constants.bounds(scope, node, "a parameter")
    if ends is None:
        return None
    low, high = ends
    step = constants.step_of(scope, node.step, high) if node.step else last_place(low, high)
    if step is None:
        return None
    largest = max(abs(low.value), abs(high.value), Fraction(1))
    if largest * low.value.denominator * step.denominator > MAX_NUMBER:
        scope.error(node, errors.StepsTooFine())
        return None
    return numbers(scope, node, high, Steps(low.value, high.value, step))


def last_place(low: Constant, high: Constant) -> Fraction:
    """The last decimal place of the ends."""
    step = Fraction(UNITS[high.unit][1])
    while (low.value % step or high.value % step) and step > FINEST_DEFAULT_STEP:
        step /= 10
    return step


def listed(scope: Scope, node: syntax.Choices) -> Domain | None:
    last = constants.as_constant(
        scope, node.options[-1], constants.evaluate(scope, node.options[-1])
    )
    if last is None:
        return None
    options = [constants.like(scope, each, last, "this list") for each in node.options]
    if None in options:
        return None
    values = tuple(dict.fromkeys(each.value for each in options if each))
    if isinstance(last.type, Sort) and last.type in (
        Sort.BOOL,
        Sort.UNIT_TYPE,
        *scope.world.declared_sorts,
    ):
        return evolve(every(scope, last.type), values=values)
    return numbers(scope, node, last, values)
