"""Writes terms as straight Python statements, each as far outside of loops as it can stand."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import count

from attrs import define, evolve, field, frozen

from warlang.compiler import terms
from warlang.compiler.limits import MAX_NUMBER, MAX_PRODUCT
from warlang.compiler.terms import Candidate, Constant, Operation, Query, Routine, Set, Term
from warlang.grammar.words import COMPARISONS
from warlang.runtime.worlds.scores import SCORE_NUMBERS
from warlang.runtime.worlds.setup import CELL_STRIDE
from warlang.runtime.worlds.types import UNIT_SORTS, Number, Sort, Type
from warlang.runtime.worlds.vocabulary import Change, Function, Members, Vocabulary

INDENT = "    "
HUGE = f"{MAX_PRODUCT:.0e}"
# A divisor of zero counts as this, so that `1 / 0` is above every number that can be written.
TINY = f"{0.1 / MAX_NUMBER:.0e}"
# Python refuses deep nesting. Past this, both sides of an `and` or an `if` are worked out.
MAX_BRANCHES = 12
# The same holds past this many lines, as each branch repeats what it shares with the others.
MAX_BRANCHED_LINES = 2_000

# Arithmetic is in floats, which cannot wrap round. `&` and `|` compile faster than branches.
TEMPLATES = {
    "+": "float({0}) + {1}",
    "-": "float({0}) - {1}",
    "*": f"min(max(float({{0}}) * {{1}}, -{HUGE}), {HUGE})",
    "/": f"min(max({{0}} / (float({{1}}) if {{1}} != 0 else {TINY}), -{HUGE}), {HUGE})",
    "number": "1.0 if {0} else 0.0",
    "negate": "0 - {0}",
    "abs": "abs({0})",
    "ceil": "np.ceil(float({0}))",
    "floor": "np.floor(float({0}))",
    "sqrt": "np.sqrt(max(float({0}), 0.0))",
    "min": "min({0}, {1})",
    "max": "max({0}, {1})",
    **{name: f"{{0}} {name} {{1}}" for name in COMPARISONS},
    "and": "{0} & {1}",
    "or": "{0} | {1}",
    "not": "not {0}",
    "fail": "False",
    "forget": "senses.memos.forget(state)",
    "limit": "state['limit']",
    "size": "state['size']",
    "won": "state['winner'] == {0}",
    "cell_x": f"np.int64({{0}}) & {CELL_STRIDE - 1}",
    "cell_y": f"np.int64({{0}}) >> {CELL_STRIDE.bit_length() - 1}",
    "point_x": "POINTS[{0}, 0]",
    "point_y": "POINTS[{0}, 1]",
}
MAY_LOOP = re.compile(r"^ *(for|while) |\.routine\(")
FORGET = Operation(Sort.BOOL, "forget")
STARTS = {"any": "False", "sum": "0.0", "least": HUGE, "greatest": f"-{HUGE}"}


@frozen
class Value:
    code: str  # a variable or a literal
    needs: tuple[str, ...] = ()  # tests that fail when a target behind it is absent


@define
class Block:
    """The statements of a loop over `candidate`, of a branch, or of a whole primitive."""

    candidate: Candidate | None = None
    lines: list[str] = field(factory=list)
    known: dict[Term, Value] = field(factory=dict)
    heeded: Change = Change.NOTHING


def all_of(tests: Sequence[str]) -> str:
    return " & ".join(f"({test})" for test in tests) if len(tests) > 1 else tests[0]


def is_clock(term: Term) -> bool:
    return isinstance(term, Operation) and term.operator == "elapsed"


def is_distance(term: Term, unit: Term) -> bool:
    return isinstance(term, terms.Read) and (term.attribute.name, term.unit) == ("distance", unit)


def is_closest(term: Query) -> bool:
    return term.reduce == "lowest" and is_distance(term.value, term.members.candidate)


def needing(value: Value, test: str) -> Value:
    return Value(value.code, (*value.needs, test))


def cast(type: Type, code: str) -> str:
    """Numba would compile a routine again for each mix of whole numbers and floats."""
    if type in (Sort.POINT, Sort.BOOL, Sort.ACTION):
        return code
    return f"float({code})" if isinstance(type, Number) else f"np.int64({code})"


def needs_of(values: Sequence[Value]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(test for value in values for test in value.needs))


@define
class Emitter:
    world: Vocabulary
    # The name of a routine's function, and whether that may give NaN for an absent number.
    function_of: Callable[[Routine], tuple[str, bool]]
    is_primitive: bool = False
    largest_side: int = 0  # its number of units
    score_numbers: list[float] | None = None  # if given, it collects constants in place of the code
    may_branch: bool = True  # round a costly part that is not always needed
    is_in_routine: bool = False
    watch_slots: dict[Term, int] = field(factory=dict)  # by the term that is watched
    blocks: list[Block] = field(factory=lambda: [Block()])
    numbers: Iterator[int] = field(factory=count)
    candidates: dict[Term, frozenset[Candidate]] = field(factory=dict)
    costs: dict[Term, bool] = field(factory=dict)
    written: int = 0  # lines
    locals: dict[Term, Value] = field(factory=dict)
    # Where both sides of a choice are worked out, the tests that pass if this side is the one.
    guards: list[str] = field(factory=list)

    def write(self, line: str) -> None:
        self.written += 1
        self.blocks[-1].lines.append(line)

    def assign(self, code: str) -> str:
        name = f"v{next(self.numbers)}"
        self.write(f"{name} = {code}")
        return name

    @contextmanager
    def block(self, heading: str, candidate: Candidate | None = None) -> Iterator[None]:
        self.blocks.append(Block(candidate))
        yield
        lines = self.blocks.pop().lines
        if candidate is not None and any(map(MAY_LOOP.search, lines)):
            # Queries within queries can take hours over one decision.
            lines.insert(0, "if is_cancelled(state): break")
        self.blocks[-1].lines += [heading, *(INDENT + line for line in lines)]

    def value_if(self, test: str, term: Term) -> Value:
        """For a term whose value counts only if the test passes, and which draws only then."""
        if not terms.draws(term):
            return self.value(term)
        self.guards.append(self.assign(all_of([*self.guards[-1:], test])))
        value = self.value(term)
        self.guards.pop()
        return value

    def depends_on(self, term: Term) -> frozenset[Candidate]:
        if term not in self.candidates:
            found = frozenset([term] if isinstance(term, Candidate) else [])
            for part in terms.parts(term):
                found |= self.depends_on(part)
            self.candidates[term] = (
                found - {term.members.candidate} if isinstance(term, Query) else found
            )
        return self.candidates[term]

    def is_costly(self, term: Term) -> bool:
        if term not in self.costs:
            named = getattr(term, "attribute", None) or getattr(term, "function", None)
            costly = isinstance(term, Query) or (named is not None and named.costly)
            costly |= isinstance(term, Operation) and term.operator == "sqrt"
            for part in terms.parts(term):
                costly |= self.is_costly(part)
            self.costs[term] = costly
        return self.costs[term]

    def value(self, term: Term) -> Value:
        if isinstance(term, Constant):
            return Value(self.constant(term))
        if isinstance(term, terms.Local):
            return self.locals[term]
        for block in self.blocks:
            if term in block.known:
                return block.known[term]
        # Step out of the loops that it does not depend on. A draw is made anew in each round.
        needed, depth = self.depends_on(term), len(self.blocks)
        for index in reversed(range(depth)):
            if self.blocks[index].candidate in needed or terms.draws(term):
                break
            if self.blocks[index].candidate:
                depth = index
        inner, self.blocks = self.blocks[depth:], self.blocks[:depth]
        value = self.blocks[-1].known[term] = self.work_out(term)
        if self.is_primitive and self.world.has_rests:
            self.heed(term)
        self.blocks += inner
        return value

    def heed(self, term: Term) -> None:
        """Add to `heeds` what can change the term, which has just been worked out."""
        change, needs = terms.change_to(term), tuple[str, ...]()
        match term:
            case (
                terms.Read(unit=unit)
                | Operation(operator="in", operands=(unit, _))
                | terms.Request(arguments=(unit, *_))
            ) if unit.type in UNIT_SORTS:
                needs = self.value(unit).needs
                if change is Change.STEP and unit.type is Sort.ENEMY:
                    change = Change.ENEMY_STEP
                elif change is Change.STEP and unit is terms.ME:
                    return  # It matters only to a unit that waits.
            case terms.Invoke(routine=routine) | Query(members=Set(source=Routine() as routine)):
                change = terms.changes_to([routine.body])
            case Query(members=members):
                change = terms.change_to(members)
        if not any(change in each.heeded or Change.TICK in each.heeded for each in self.blocks):
            self.write(f"heeds |= {change.value}" + (f" * ({all_of(needs)})" if needs else ""))
            self.blocks[-1].heeded |= Change.NOTHING if needs else change

    def constant(self, term: Constant) -> str:
        numbers = self.score_numbers
        if numbers is None or len(numbers) == SCORE_NUMBERS or not isinstance(term.type, Number):
            return literal(term)
        numbers.append(float(term.value))
        return f"state['score_numbers'][{len(numbers) - 1}]"

    def work_out(self, term: Term) -> Value:
        match term:
            case terms.Ranged(type, _, slot):
                code = f"state['values'][{slot}]"
                if not isinstance(type, Number):
                    code = f"{code} != 0" if type is Sort.BOOL else f"int({code})"
                return Value(self.assign(code))
            case terms.Argument(type, index):
                if type is Sort.BOOL:
                    return Value(self.assign(f"operands[{index}] != 0"))
                if isinstance(type, Number):
                    return Value(self.assign(f"operands[{index}]"))
                name = self.assign(f"int(operands[{index}])")
                return Value(name, (f"{name} >= 0",) * (type in UNIT_SORTS))
            case terms.Read(_, attribute, unit):
                target = self.value(unit)
                return self.sense(term, attribute.code.format(unit=target.code), [target])
            case terms.Ask(_, function, arguments):
                values = [self.value(each) for each in arguments]
                fields = {name: v.code for name, v in zip(function.parameters, values, strict=True)}
                found = self.sense(term, function.code.format(**fields), values)
                return needing(found, f"{found.code} >= 0") if function.may_be_absent else found
            case terms.Invoke():
                return self.invoke(term)
            case terms.Request():
                return self.request(term)
            case Query():
                return self.query(term)
            case Operation():
                return self.operation(term)
            case _:
                raise AssertionError(f"{term} has no value of its own")

    def invoke(self, term: terms.Invoke) -> Value:
        (name, may_be_absent), arguments = self.function_of(term.routine), term.arguments
        values = [self.value(each) for each in arguments]
        codes = [cast(each.type, value.code) for each, value in zip(arguments, values, strict=True)]
        self.forget_memos()
        guard = Value("", tuple(self.guards[-1:]) * terms.draws(term))
        found = self.sense(term, f"{name}({', '.join(['state', 'me', *codes])})", [*values, guard])
        return needing(found, f"{found.code} == {found.code}") if may_be_absent else found

    def forget_memos(self) -> None:
        if self.world.has_memos and not self.is_in_routine:
            self.value(FORGET)

    def sense(self, term: Term, code: str, inputs: Sequence[Value]) -> Value:
        """Ask the world, but never about an absent unit."""
        needs = needs_of(inputs)
        if not needs:
            return Value(self.assign(code))
        if term.type is Sort.BOOL:
            return Value(self.assign(f"({code}) if {all_of(needs)} else False"))
        return Value(self.assign(f"({code}) if {all_of(needs)} else 0"), needs)

    def operation(self, term: Operation) -> Value:
        name, world = term.operator, self.world
        if name == "me":
            return Value("me")
        if name == "elapsed":
            return Value(self.assign(world.clock_code.format(mark="float(state['time'])")))
        if name in terms.WATCHING:
            slot = self.watch_slots.setdefault(term.operands[0], len(self.watch_slots))
            kept = Value(self.assign(f"watches.{name}(state, {slot})"))
            is_number = isinstance(term.operands[0].type, Number)
            return needing(kept, f"{kept.code} == {kept.code}") if is_number else kept
        if name in COMPARISONS and sum(map(is_clock, term.operands)) == 1:
            return self.clock_test(term)
        if name == "if":
            return self.conditional(term)
        if name in ("and", "or") and self.is_worth_a_branch(term.operands[1]):
            result = self.assign(self.value(term.operands[0]).code)
            with self.block(f"if {result}:" if name == "and" else f"if not {result}:"):
                self.write(f"{result} = {self.value(term.operands[1]).code}")
            return Value(result)
        if name in ("and", "or"):
            first = self.value(term.operands[0]).code
            second = self.value_if(first if name == "and" else f"not {first}", term.operands[1])
            return Value(self.assign(TEMPLATES[name].format(first, second.code)))
        values = [self.value(operand) for operand in term.operands]
        codes, needs = [value.code for value in values], needs_of(values)
        match name:
            case "same" | "bound":
                return values[-1]
            case "over_any":
                # Its start stands for an empty set, and loses to the numbers that follow.
                return Value(codes[0])
            case "pair":
                return Value(f"float({codes[0]}), float({codes[1]})", needs)
            case "chance":
                draw = f"(senses.uniform(state) < {codes[0]})"
                return self.sense(term, draw, [*values, Value("", tuple(self.guards[-1:]))])
            case "is_enemy":
                own, other = (world.side_code.format(unit=unit) for unit in ("me", codes[0]))
                return self.sense(term, f"{other} == 1 - {own}", values)
            case "exists":
                return Value(self.assign(all_of(needs or ("True",))))
            case "has_type" | "has_role":
                field_code = world.type_code if name == "has_type" else world.role_code
                return self.sense(term, f"{field_code.format(unit=codes[0])} == {codes[1]}", values)
            case "in":
                is_point = term.operands[0].type is Sort.POINT
                test = world.point_inside_code if is_point else world.inside_code
                assert test is not None
                return self.sense(term, test.format(unit=codes[0], region=codes[1]), values)
            case "distance":
                ends = dict(zip(("ax", "ay", "bx", "by"), codes, strict=True))
                code = world.distance_code.format(**ends)
            case _:
                code = TEMPLATES[name].format(*codes)
        if term.type is Sort.BOOL:
            return Value(self.assign(all_of([code, *needs])))
        return Value(self.assign(code), needs)

    def clock_test(self, term: Operation) -> Value:
        """The world is told what the time is compared with, and so how long the answer holds."""
        mark = self.value(next(each for each in term.operands if not is_clock(each)))
        time = self.world.clock_code.format(mark=f"float({mark.code})")
        sides = [time if is_clock(each) else mark.code for each in term.operands]
        return Value(self.assign(all_of([TEMPLATES[term.operator].format(*sides), *mark.needs])))

    def is_worth_a_branch(self, term: Term) -> bool:
        has_room = len(self.blocks) < MAX_BRANCHES and self.written < MAX_BRANCHED_LINES
        return self.may_branch and has_room and self.is_costly(term)

    def flat_choice(self, term: Operation) -> Value:
        """A choice among actions, with one level of branches however deeply it is nested."""
        result = self.assign("False")
        pending: list[tuple[Term, str]] = [(term, "True")]
        while pending:
            action, is_chosen = pending.pop()
            if isinstance(action, Operation) and action.operator == "if":
                condition, first, second = action.operands
                test = self.value_if(is_chosen, condition).code
                pending.append((second, self.assign(f"{is_chosen} & (not {test})")))
                pending.append((first, self.assign(f"{is_chosen} & {test}")))
            else:
                with self.block(f"if {is_chosen}:"):
                    self.write(f"{result} = {self.value(action).code}")
        return Value(result)

    def conditional(self, term: Operation) -> Value:
        if term.type is Sort.ACTION and len(self.blocks) >= MAX_BRANCHES:
            return self.flat_choice(term)
        condition, first, second = term.operands
        test = self.value(condition).code
        result, present = (f"v{next(self.numbers)}" for _ in range(2))
        # Only the chosen action may be requested, so actions always branch.
        if term.type is not Sort.ACTION and not self.is_worth_a_branch(term):
            self.value_if(test, first)
            self.value_if(f"not {test}", second)
        can_be_absent = False
        for heading, branch in ((f"if {test}:", first), ("else:", second)):
            with self.block(heading):
                value = self.value(branch)
                self.write(
                    f"{result}, {present} = {value.code}, {all_of(value.needs or ('True',))}"
                )
                can_be_absent |= bool(value.needs)
        return Value(result, (present,) * can_be_absent)

    def request(self, term: terms.Request) -> Value:
        action, values, fields = term.action, [], {}
        for name, argument in zip(action.parameters, term.arguments, strict=True):
            parts = terms.parts(argument) if argument.type is Sort.POINT else (argument,)
            values += [self.value(part) for part in parts]
            fields[name] = ", ".join(value.code for value in values[-len(parts) :])
        guards = [action.guard.format(**fields)] if action.guard else []
        succeeds = self.assign(" and ".join([*needs_of(values), *guards]) or "True")
        numbers = [value.code for value in values] + ["0.0"] * (4 - len(values))
        with self.block(f"if {succeeds}:"):
            if self.world.actions_per_rule == 1:
                # It is 0 already. Saying so lets LLVM write the request to a fixed place.
                self.write("state['request_count'] = 0")
            self.write(f"request(state, {term.number}, {', '.join(numbers)})")
            if term.routine:
                address = f"state['library_actions'][{term.number}]"
                self.write(f"{succeeds} = call({address}, state, me, 0, 0) != 0")
        return Value(succeeds)

    def query(self, term: Query) -> Value:
        result = self.assign(STARTS.get(term.reduce, "-1"))
        best = self.assign("True" if term.reduce == "sum" else "0")
        can_be_absent = False
        for members, side in self.sources(term.members):
            if self.has_shortcut(term, members):
                self.find_closest(term, members, side, result, best)
                continue
            # Among a few units, a visit to each finds the closest as soon as `nearest` would.
            if not is_closest(term) and (guess := self.nearest_within(term, members, side)):
                members = evolve(members, stop=f"({members.stop}) * ({guess} >= 0)")
            with self.loop(term.members, members, side) as unit:
                if term.reduce in ("lowest", "highest"):
                    self.compete(term, unit, result, best)
                    continue
                self.filter(self.in_turn(term.members.tests))
                if term.reduce == "any":
                    self.write(f"{result} = True")
                    self.write("break")
                    continue
                value = self.value(term.value)
                if term.reduce != "sum":
                    if value.needs:
                        self.write(f"if not ({all_of(value.needs)}): continue")
                    pick = "min" if term.reduce == "least" else "max"
                    self.write(f"{result}, {best} = {pick}({result}, float({value.code})), 1")
                    continue
                self.write(f"{result} += {value.code}")
                if value.needs:
                    self.write(f"{best} &= {all_of(value.needs)}")
                    can_be_absent = True
        if term.reduce in ("lowest", "highest"):
            return Value(result, (f"{result} >= 0",))
        if term.reduce in ("least", "greatest"):
            return Value(result, (f"{best} > 0",))
        return Value(result, (best,) * can_be_absent)

    def has_shortcut(self, term: Query, members: Members) -> bool:
        """Whether it asks for the closest of a crowd, with tests short enough to write twice."""
        return (
            members.nearest is not None
            and self.largest_side >= members.crowd
            and is_closest(term)
            and not term.draws
            and isinstance(term.members.source, str)
            and not any(map(self.has_query, term.members.tests))
        )

    def has_query(self, term: Term) -> bool:
        return self.is_costly(term) and (
            isinstance(term, Query) or any(map(self.has_query, terms.parts(term)))
        )

    def find_closest(
        self, term: Query, members: Members, side: str, leader: str, best: str
    ) -> None:
        """The closest of all usually passes the tests, and then no other needs a visit."""
        assert members.nearest is not None
        guess = self.nearest_within(term, members, side)
        guess = guess or self.assign(members.nearest.format(side=side))
        with self.loop(term.members, Members("0", f"int({guess} >= 0)", guess), side) as unit:
            self.compete(term, unit, leader, best)
        rest = evolve(members, stop=f"({members.stop}) if {leader} < 0 <= {guess} else 0")
        with self.loop(term.members, rest, side) as unit:
            self.compete(term, unit, leader, best)

    def nearest_within(self, term: Query, members: Members, side: str) -> str:
        """If a test limits the distance: the closest unit, or -1 if even that is too far."""
        units = term.members
        may_ask = self.is_primitive and members.nearest_within and isinstance(units.source, str)
        for test in conjuncts(units.tests) if may_ask and not term.draws else ():
            if most := self.farthest(test, units.candidate):
                return self.assign(members.nearest_within.format(side=side, most=most))
        return ""

    def farthest(self, test: Term, candidate: Candidate) -> str | None:
        """The greatest `distance` at which the candidate can pass, if the test tells."""
        match test:
            case terms.Read(attribute=attribute, unit=unit) if unit is candidate:
                return attribute.farthest
            case Operation(operator="<" | "<=", operands=(first, most)):
                return self.greatest(most, candidate) if is_distance(first, candidate) else None
        return None

    def greatest(self, term: Term, candidate: Candidate) -> str | None:
        """A number that the term is not above for any candidate, if one is plain."""
        if candidate not in self.depends_on(term):
            return self.value(term).code
        match term:
            case terms.Read(attribute=attribute):
                return attribute.greatest
            case Operation(operator="+" | "*", operands=(first, second)):
                factors = [each for each in term.operands if isinstance(each, Constant)]
                ends = self.greatest(first, candidate), self.greatest(second, candidate)
                if all(ends) and (term.operator == "+" or any(n.value >= 0 for n in factors)):
                    return f"({TEMPLATES[term.operator].format(*ends)})"
        return None

    def compete(self, term: Query, unit: str, leader: str, best: str) -> None:
        """A costly test is left until the candidate would otherwise take the lead."""
        tests = self.in_turn(term.members.tests)
        is_in_order = term.draws or self.is_costly(term.value)
        late = [] if is_in_order else [each for each in tests if self.is_costly(each)]
        self.filter([each for each in tests if each not in late])
        value = self.value(term.value)
        beats = f"({leader} < 0) | ({value.code} {'<' if term.reduce == 'lowest' else '>'} {best})"
        self.write(f"if not ({all_of([beats, *value.needs])}): continue")
        self.filter(late)
        self.write(f"{leader}, {best} = {unit}, {value.code}")

    def in_turn(self, tests: Sequence[Term]) -> list[Term]:
        """A costly `and` as its parts, so that each can end the visit or be used again."""
        return [part for t in tests for part in (conjuncts([t]) if self.is_costly(t) else [t])]

    def filter(self, tests: Sequence[Term]) -> None:
        for test in tests:
            self.write(f"if not {self.value(test).code}: continue")

    def sources(self, units: Set) -> list[tuple[Members, str]]:
        values = [self.value(each) for each in units.arguments]
        if isinstance(units.source, Function):
            function = units.source
            assert function.cells is not None
            given = dict(zip(function.parameters, values, strict=False))
            fields = {name: value.code for name, value in given.items()}
            stop, cell = (each.format(**fields, index="{index}") for each in function.cells)
            if needs := needs_of(list(given.values())):
                stop = f"({stop}) if {all_of(needs)} else 0"
            return [(Members("0", stop, cell, "{unit} >= 0"), "")]
        if isinstance(units.source, Routine):
            self.forget_memos()
            unit, (name, _) = self.assign("-1"), self.function_of(units.source)
            return [(Members("", "", f"{name}(state, me, {unit})"), unit)]
        own_side = self.world.own_side_code or self.world.side_code.format(unit="me")
        if units.source == "enemies":
            return [(self.world.known_enemies, self.assign(f"1 - {own_side}"))]
        if units.source == "allies":
            return [(self.world.members, self.assign(own_side))]
        return [(self.world.members, str(side)) for side in units.source]

    @contextmanager
    def loop(self, units: Set, members: Members, side: str) -> Iterator[str]:
        index = f"v{next(self.numbers)}"
        if isinstance(units.source, Routine):
            # In place of a side, it has the variable for the unit that was last visited.
            with self.block("while True:", units.candidate):
                self.write(f"{index} = {members.unit}")
                self.write(f"if {index} != {index}: break")
                self.write(f"{side} = np.int64({index})")
                self.blocks[-1].known[units.candidate] = Value(side)
                yield side
            return
        ends = ", ".join(end.format(side=side) for end in (members.start, members.stop))
        with self.block(f"for {index} in range({ends}):", units.candidate):
            unit = self.assign(members.unit.format(side=side, index=index))
            self.blocks[-1].known[units.candidate] = Value(unit)
            if members.present:
                self.write(f"if not ({members.present.format(unit=unit)}): continue")
            if units.source == "allies":
                self.write(f"if {unit} == me: continue")
            yield unit


def conjuncts(tests: Sequence[Term]) -> Iterator[Term]:
    pending = list(reversed(tests))
    while pending:
        test = pending.pop()
        if isinstance(test, Operation) and test.operator == "and":
            pending += reversed(test.operands)
        else:
            yield test


def literal(term: Constant) -> str:
    if term.type is Sort.BOOL:
        return str(bool(term.value))
    is_whole = term.value.denominator == 1 and abs(term.value) < 2**53
    return f"({int(term.value) if is_whole else float(term.value)!r})"
