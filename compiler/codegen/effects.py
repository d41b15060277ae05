"""Writes the statements of an effect as Python."""

from collections.abc import Sequence
from typing import assert_never

from warlang.compiler.codegen.emitter import Block, Emitter, Value, all_of, needs_of
from warlang.compiler.statements import Assign, Bind, Branch, Effect, Loop, Statement


def write_effect(emitter: Emitter, effect: Effect) -> list[str]:
    emitter.locals[effect.target] = Value("target")
    write_all(emitter, effect.body, loops=0)
    answer = f"np.int64({emitter.value(effect.answer).code})" if effect.answer else "0"
    return [*emitter.blocks[0].lines, f"return {answer}"]


def write_all(emitter: Emitter, statements: Sequence[Statement], loops: int) -> None:
    """Any statement may change what the next reads, so they share nothing but their locals."""
    for statement in statements:
        emitter.blocks = [Block(lines=block.lines) for block in emitter.blocks]
        write(emitter, statement, loops)
    if not statements:
        emitter.write("pass")


def write(emitter: Emitter, statement: Statement, loops: int) -> None:
    rules = emitter.world.own_rules
    assert rules is not None
    match statement:
        case Bind(local, value):
            emitter.locals[local] = emitter.value(value)
            emitter.write("pass")
        case Assign(unit, variable, value, is_assigned):
            values = emitter.value(unit), emitter.value(value)
            template = rules.set_hp_code if variable is None else rules.set_variable_code
            code = template.format(
                unit=values[0].code, index=variable, value=values[1].code, is_assigned=is_assigned
            )
            needs = needs_of(values)
            emitter.write(f"if {all_of(needs)}: {code}" if needs else code)
        case Branch(condition, when_true, when_false):
            with emitter.block(f"if {emitter.value(condition).code}:"):
                write_all(emitter, when_true, loops)
            if when_false:
                with emitter.block("else:"):
                    write_all(emitter, when_false, loops)
        case Loop(local, units, body):
            count = emitter.assign("0")
            for members, side in emitter.sources(units):
                with emitter.loop(units, members, side) as member:
                    emitter.filter(units.tests)
                    place = rules.chosen_code.format(depth=loops, index=count)
                    emitter.write(f"{place} = {member}")
                    emitter.write(f"{count} += 1")
            index = f"v{next(emitter.numbers)}"
            with emitter.block(f"for {index} in range({count}):"):
                emitter.write("if is_cancelled(state): break")
                place = rules.chosen_code.format(depth=loops, index=index)
                emitter.locals[local] = Value(emitter.assign(f"np.int64({place})"))
                write_all(emitter, body, loops + 1)
        case _:
            assert_never(statement)
