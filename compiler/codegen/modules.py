"""Generates the modules that an engine calls: for primitives, values, the referee and effects.

Their text holds only numbers and names of our own, so a `.war` file cannot put code in them.
"""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any

from attrs import define, field

from warlang.compiler.codegen.effects import write_effect
from warlang.compiler.codegen.emitter import INDENT, TEMPLATES, Emitter, Value, all_of, cast
from warlang.compiler.statements import Effect
from warlang.compiler.terms import Request, Routine, Term, draws, parts, watches, within
from warlang.runtime.native.generated import name_of
from warlang.runtime.program.controller import Kind
from warlang.runtime.worlds.types import UNIT_SORTS, Number, Sort
from warlang.runtime.worlds.vocabulary import Vocabulary
from warlang.storage.cache import key_of

HEADER = """\
import numpy as np

from warlang.runtime.worlds import watches
from warlang.runtime.worlds.{world} import senses
from warlang.runtime.program.interpreter import interpret
from warlang.runtime.program.interpreter import request
from warlang.runtime.native.jit import callback
from warlang.runtime.native.jit import inlined, outlined
from warlang.runtime.native.memory import call, callback_signature, record_in
from warlang.runtime.worlds.referee import is_cancelled
"""
CALLBACK = "@callback(callback_signature(senses.STATE))"
PRIMITIVE = "(state, me, production, operands)"
# Numba's time grows faster than a function's length, so long code is split.
LINES_PER_MODULE = 120
LINES_PER_FUNCTION = 250  # past which a version without branches may be shorter
LINES_AT_DOUBLE_COST = 2_000
LINES_TO_INLINE = 36
EFFORT_PER_MODULE = 15
GENERATED = re.compile(r"warlang_generated_\w+")
ABSENT = "np.nan"


def indented(lines: Sequence[str]) -> list[str]:
    return [INDENT + line for line in lines]


def effort(lines: int) -> int:
    """The work of compiling one function, where a line of a short one counts as 1."""
    return lines + lines * lines // LINES_AT_DOUBLE_COST


def statements(term: Term, emitter: Emitter) -> list[str]:
    """They return 0 or 1, or a target's id, which is -1 if it is absent."""
    value = emitter.value(term)
    is_optional = term.type in UNIT_SORTS and value.needs
    result = f"{value.code} if {all_of(value.needs)} else -1" if is_optional else value.code
    lines = emitter.blocks[0].lines
    if any("heeds" in line for line in lines):
        lines = ["heeds = 0", *lines, "state['heeds'] |= heeds"]
    return [*lines, f"return np.int64({result})"]


def routine_statements(routine: Routine, names: Mapping[Term, str], emitter: Emitter) -> list[str]:
    emitter.is_in_routine, emitter.locals = True, {each: Value(names[each]) for each in names}
    value = emitter.value(routine.body)
    result = cast(routine.body.type, value.code)
    result += f" if {all_of(value.needs)} else {ABSENT}" if value.needs else ""
    return [*emitter.blocks[0].lines, f"return {result}"]


def inputs_of(routine: Routine) -> list[Term]:
    """A point counts as its two coordinates."""
    return [part for each in routine.inputs for part in parts(each) or (each,)]


def function(decorator: str, heading: str, body: Sequence[str]) -> list[str]:
    return [decorator, f"def {heading}:", *indented(body)]


def primitive_function(cases: Sequence[str]) -> list[str]:
    otherwise = f"return np.int64(production == {Kind.ALWAYS.value})"
    return function("@inlined", f"primitive{PRIMITIVE}", [*cases, otherwise])


@define
class Writer:
    """The modules of one scenario. Each routine has its own, which other scenarios can share."""

    world: Vocabulary
    points: Sequence[tuple[float, float]]
    largest_side: int  # its number of units
    functions: dict[Routine, tuple[str, bool]] = field(factory=dict)
    routine_modules: list[str] = field(factory=list)  # each after those that it calls
    routine_effort: int = 0
    watch_slots: dict[Term, int] = field(factory=dict)

    def module(self, lines: list[str]) -> str:
        body = "\n".join(lines)
        imports = "".join(f"import {name}\n" for name in sorted(set(GENERATED.findall(body))))
        table = f"POINTS = np.array({list(self.points) or [(0.0, 0.0)]})\n" * ("POINTS[" in body)
        return f"{HEADER.format(world=self.world.name)}{imports}\n{table}\n{body}\n"

    def emitter(self, **options: Any) -> Emitter:
        return Emitter(self.world, self.function_of, watch_slots=self.watch_slots, **options)

    def concise(self, write: Callable[[Emitter], list[str]], **options: Any) -> list[str]:
        lines = write(self.emitter(**options))
        if len(lines) <= LINES_PER_FUNCTION:
            return lines
        # Each branch repeats what it shares with the others, which can multiply the code.
        straight = write(self.emitter(**options, may_branch=False))
        return straight if 2 * len(straight) < len(lines) else lines

    def function_of(self, routine: Routine) -> tuple[str, bool]:
        if routine not in self.functions:
            inputs = inputs_of(routine)
            names = {each: f"a{index}" for index, each in enumerate(inputs)}
            body = self.concise(partial(routine_statements, routine, names))
            heading = f"({', '.join(['state', 'me', *names.values()])})"
            is_short = len(body) <= LINES_TO_INLINE
            lines = function("@inlined" if is_short else "@outlined", f"routine{heading}", body)
            if self.is_worth_a_memo(routine):
                tag = int(key_of(lines, self.points if "POINTS[" in str(lines) else ())[:12], 16)
                key = f"state, {tag} + {'a0' if inputs else 0}"
                miss = f"if not senses.memos.has({key}): senses.memos.keep({key}, work{heading})"
                found = f"return senses.memos.slot({key})['value']"
                lines = function("@outlined", f"work{heading}", body)
                lines += function("@inlined", f"routine{heading}", [miss, found])
            self.routine_effort += effort(len(lines)) + EFFORT_PER_MODULE
            self.routine_modules.append(source := self.module(lines))
            self.functions[routine] = f"{name_of(source)}.routine", body[-1].endswith(ABSENT)
        return self.functions[routine]

    def is_worth_a_memo(self, routine: Routine) -> bool:
        """A costly number that depends on one unit at most is worked out once for each."""
        body, types = routine.body, [each.type for each in routine.inputs]
        return (
            self.world.has_memos
            and isinstance(body.type, Number)
            and (not types or (len(types) == 1 and types[0] in UNIT_SORTS))
            and not draws(body)
            and self.emitter().is_costly(body)
        )

    def answers(self, bodies: Mapping[int, Term], budget: int) -> tuple[dict[int, list[str]], int]:
        """The statements for each production, and their effort. It stops when over budget."""
        found, spent = {}, 0
        self.functions, self.routine_modules, self.routine_effort = {}, [], 0
        for number, body in bodies.items():
            write = partial(statements, body)
            found[number] = self.concise(write, is_primitive=True, largest_side=self.largest_side)
            spent += effort(len(found[number]))
            if spent + self.routine_effort > budget:
                break
        return found, spent + self.routine_effort

    def action_modules(self, bodies: Iterable[Term]) -> tuple[tuple[int, str], ...]:
        """A module for each action that is asked for and that the library has written, by number.

        It is called by its address, so that no edit compiles it again. It takes its arguments from
        the request, and puts its own in that place.
        """
        asked = {
            t.number: t.routine for t in within(bodies) if isinstance(t, Request) and t.routine
        }
        return tuple((number, self.action_module(asked[number])) for number in sorted(asked))

    def action_module(self, routine: Routine) -> str:
        given = "record_in(state, 'requests', 0)['arguments']"
        codes = [cast(each.type, f"{given}[{n}]") for n, each in enumerate(inputs_of(routine))]
        name, _ = self.function_of(routine)
        body = [TEMPLATES["forget"], f"return np.int64({name}(state, me, {', '.join(codes)}))"]
        return self.module(function(CALLBACK, "act(state, me, _a, _b)", body))

    def primitives_modules(self, bodies: Mapping[int, list[str]]) -> tuple[str, ...]:
        """The last has `decide`, and passes early productions to the others.

        Each is cached by itself, so an edit to a file's own leaves the library's compiled.
        """
        sources, passes, cases = [*self.routine_modules], list[str](), list[str]()
        for number in sorted(bodies):
            if len(cases) > LINES_PER_MODULE:
                sources.append(self.module(primitive_function(cases)))
                earlier = f"{name_of(sources[-1])}.primitive{PRIMITIVE}"
                passes.append(f"if production < {number}: return {earlier}")
                cases = []
            cases += [f"if production == {number}:", *indented(bodies[number])]
        lines = primitive_function([*passes, *cases])
        decide = ["senses.forget_nearest(state)"] if self.world.members.nearest else []
        decide += ["return interpret(primitive, state, me, entry, cursor)"]
        lines += function(CALLBACK, "decide(state, me, entry, cursor)", decide)
        return *sources, self.module(lines)

    def referee_module(
        self, wins: Sequence[Term], scores: Mapping[int, Term]
    ) -> tuple[str, tuple[float, ...]]:
        """The module, and the numbers that it reads. A question is a `win` line, or the scores."""
        cases: list[str] = []
        for line, condition in enumerate(wins):
            answer = self.concise(partial(statements, condition))
            cases += [f"if question == {line}:", *indented(answer)]
        numbers: list[float] = []
        emitter = self.emitter(score_numbers=numbers)
        for place, term in sorted(scores.items()):
            value = emitter.value(term)
            known = f" if {all_of(value.needs)} else 0.0" if value.needs else ""
            emitter.write(f"state['scores'][{place}] = {value.code} + 0.0{known}")
        if watching := self.watching(scores.values(), numbers):
            cases = ["if question == 0:", *indented(watching), *cases, "if question == 0: return 0"]
        body = [*cases, *emitter.blocks[0].lines, "return 0"]
        # Routines are passed a `me`, but none that the referee may call reads it.
        lines = function(CALLBACK, "referee(state, question, me, _b)", body)
        return self.module(lines), tuple(numbers)

    def watching(self, scores: Iterable[Term], numbers: list[float]) -> list[str]:
        """The statements that follow what the scores, which are written already, are about."""
        averaged = {each.operands[0] for each in watches(scores) if each.operator == "mean"}
        emitter, slots = self.emitter(score_numbers=numbers), self.watch_slots
        if slots:
            emitter.write(f"if state['time'] == 0: watches.begin(state, {len(slots)})")
        for term, slot in slots.items():
            observe = f"watches.observe(state, {slot}, {{}}, {term in averaged})"
            if term.type is Sort.BOOL:
                with emitter.block(f"if not watches.ever(state, {slot}):"):
                    emitter.write(f"if {emitter.value(term).code}: {observe.format(1.0)}")
            else:
                value = emitter.value(term)
                known = f" if {all_of(value.needs)} else {ABSENT}" if value.needs else ""
                emitter.write(observe.format(f"float({value.code}){known}"))
        return emitter.blocks[0].lines

    def effects_module(self, effects: Mapping[int, Effect], budget: int) -> str | None:
        """It has a function for each effect. None if their effort is over `budget`."""
        lines: list[str] = []
        cases: list[str] = []
        for index, (number, effect) in enumerate(effects.items()):
            body = self.concise(partial(write_effect, effect=effect))
            if (budget := budget - effort(len(body))) < 0:
                return None
            lines += function("@inlined", f"effect_{index}(state, me, target)", body)
            cases += [f"if number == {number}: return effect_{index}(state, me, target)"]
        lines += function(CALLBACK, "effects(state, me, target, number)", [*cases, "return 0"])
        return self.module(lines) if effects else ""
