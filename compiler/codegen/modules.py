"""Generates the modules that an engine calls: for primitives, for the referee and for effects.

Their text holds only numbers and names of our own, so a `.war` file cannot put code in them.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from warlang.compiler.codegen.effects import write_effect
from warlang.compiler.codegen.emitter import INDENT, Emitter, all_of
from warlang.compiler.statements import Effect
from warlang.compiler.terms import Term
from warlang.runtime.native.generated import name_of
from warlang.runtime.program.controller import Kind
from warlang.runtime.worlds.types import UNIT_SORTS
from warlang.runtime.worlds.vocabulary import Vocabulary

HEADER = """\
import numpy as np

from warlang.runtime.worlds.{world} import senses
from warlang.runtime.program.interpreter import interpret
from warlang.runtime.program.interpreter import request
from warlang.runtime.native.jit import callback
from warlang.runtime.native.jit import inlined
from warlang.runtime.native.memory import callback_signature
from warlang.runtime.worlds.referee import is_cancelled
"""
CALLBACK = "@callback(callback_signature(senses.STATE))"
PRIMITIVE = "(state, me, production, operands)"
# Numba's time grows faster than a function's length, so long code is split.
LINES_PER_MODULE = 120
LINES_PER_FUNCTION = 250  # past which a version without branches may be shorter
LINES_AT_DOUBLE_COST = 2_000

Points = Sequence[tuple[float, float]]


def indented(lines: Sequence[str]) -> list[str]:
    return [INDENT + line for line in lines]


def module(world: Vocabulary, points: Points, lines: list[str]) -> str:
    body = "\n".join(lines)
    table = f"POINTS = np.array({list(points) or [(0.0, 0.0)]})\n" * ("POINTS[" in body)
    return f"{HEADER.format(world=world.name)}\n{table}\n{body}\n"


def answer(world: Vocabulary, term: Term, largest_side: int = 0) -> list[str]:
    """Statements that return 0 or 1, or a target's id, which is -1 if it is absent."""
    return concise(world, largest_side, lambda emitter: statements(emitter, term))


def concise(
    world: Vocabulary, largest_side: int, write: Callable[[Emitter], list[str]]
) -> list[str]:
    lines = write(Emitter(world, largest_side))
    if len(lines) <= LINES_PER_FUNCTION:
        return lines
    # Each branch repeats what it shares with the others, which can multiply the code.
    straight = write(Emitter(world, largest_side, may_branch=False))
    return straight if 2 * len(straight) < len(lines) else lines


def statements(emitter: Emitter, term: Term) -> list[str]:
    value = emitter.value(term)
    is_optional = term.type in UNIT_SORTS and value.needs
    result = f"{value.code} if {all_of(value.needs)} else -1" if is_optional else value.code
    return [*emitter.blocks[0].lines, f"return np.int64({result})"]


def effort(lines: int) -> int:
    """The work of compiling one function, where a line of a short one counts as 1."""
    return lines + lines * lines // LINES_AT_DOUBLE_COST


def answers(
    world: Vocabulary, bodies: Mapping[int, Term], largest_side: int, budget: int
) -> tuple[dict[int, list[str]], int]:
    """The statements for each production, and their effort. It stops once that is over budget."""
    found, spent = {}, 0
    for number, body in bodies.items():
        found[number] = answer(world, body, largest_side)
        spent += effort(len(found[number]))
        if spent > budget:
            break
    return found, spent


def primitives_modules(
    world: Vocabulary, points: Points, bodies: Mapping[int, list[str]]
) -> tuple[str, ...]:
    """The last has `decide`, and passes early productions to the others.

    Each is cached by itself, so an edit to a file's own primitives leaves the library's compiled.
    """
    sources, imports, passes, cases = list[str](), list[str](), list[str](), list[str]()
    for number in sorted(bodies):
        if len(cases) > LINES_PER_MODULE:
            sources.append(module(world, points, primitive_function(cases)))
            imports.append(f"from {name_of(sources[-1])} import primitive as before_{number}")
            passes.append(f"if production < {number}: return before_{number}{PRIMITIVE}")
            cases = []
        cases += [f"if production == {number}:", *indented(bodies[number])]
    lines = [*imports, *primitive_function([*passes, *cases])]
    lines += [CALLBACK, "def decide(state, me, entry, cursor):"]
    lines += indented(["return interpret(primitive, state, me, entry, cursor)"])
    return *sources, module(world, points, lines)


def primitive_function(cases: Sequence[str]) -> list[str]:
    otherwise = f"return np.int64(production == {Kind.ALWAYS.value})"
    return ["@inlined", f"def primitive{PRIMITIVE}:", *indented([*cases, otherwise])]


def referee_module(
    world: Vocabulary, points: Points, wins: Sequence[Term], scores: Mapping[int, Term]
) -> tuple[str, tuple[float, ...]]:
    """The module, and the numbers that it reads. A question is a `win` line, or else the scores."""
    cases: list[str] = []
    for line, condition in enumerate(wins):
        cases += [f"if question == {line}:", *indented(answer(world, condition))]
    numbers: list[float] = []
    emitter = Emitter(world, score_numbers=numbers)
    for place, term in sorted(scores.items()):
        value = emitter.value(term)
        known = f" if {all_of(value.needs)} else 0.0" if value.needs else ""
        emitter.write(f"state['scores'][{place}] = {value.code} + 0.0{known}")
    body = [*cases, *emitter.blocks[0].lines, "return 0"]
    lines = [CALLBACK, "def referee(state, question, _a, _b):", *indented(body)]
    return module(world, points, lines), tuple(numbers)


def effects_module(
    world: Vocabulary, points: Points, effects: Mapping[int, Effect], budget: int
) -> str | None:
    """It has a function for each effect. None if compiling them takes more effort than `budget`."""
    lines: list[str] = []
    cases: list[str] = []
    for index, (number, effect) in enumerate(effects.items()):
        body = concise(world, 0, partial(write_effect, effect=effect))
        if (budget := budget - effort(len(body))) < 0:
            return None
        lines += ["@inlined", f"def effect_{index}(state, me, target):", *indented(body)]
        cases += [f"if number == {number}: return effect_{index}(state, me, target)"]
    lines += [CALLBACK, "def effects(state, me, target, number):", *indented([*cases, "return 0"])]
    return module(world, points, lines) if effects else ""
