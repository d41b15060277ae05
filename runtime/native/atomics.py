"""Reads and writes of a record's fields that other threads see whole, and in one order."""

from typing import Any

from numba import types
from numba.extending import intrinsic

from warlang.runtime.native.bounds import WORD

ORDERED = "seq_cst"


def field_of(builder: Any, record: Any, value: Any, name: Any) -> Any:
    place = builder.gep(value, [WORD(0), WORD(record.offset(name.literal_value))], True)
    return builder.bitcast(place, WORD.as_pointer())


def reading(ordering: str) -> Any:
    @intrinsic(prefer_literal=True)
    def read(_typing: Any, record: Any, name: Any) -> Any:
        def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
            return builder.load_atomic(field_of(builder, record, arguments[0], name), ordering, 8)

        return types.int64(record, name), generate

    return read


def changing(operation: str) -> Any:
    @intrinsic(prefer_literal=True)
    def change(_typing: Any, record: Any, name: Any, _value: Any) -> Any:
        def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
            field = field_of(builder, record, arguments[0], name)
            return builder.atomic_rmw(operation, field, arguments[2], ORDERED)

        return types.int64(record, name, types.int64), generate

    return change


# `peek(record, "name")` is as cheap as a plain read, but is never moved out of a loop. After
# `read`, this thread also sees all that the writer had written before.
peek, read = reading("monotonic"), reading(ORDERED)
# Each takes a record, a field's name and a value, and returns what the field held.
add, keep_bits, lower_to = changing("add"), changing("and"), changing("min")


@intrinsic(prefer_literal=True)
def replace(_typing: Any, record: Any, name: Any, _old: Any, _new: Any) -> Any:
    """Set the field to `new` if it still holds `old`. Return whether it did."""

    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        field = field_of(builder, record, arguments[0], name)
        return builder.extract_value(builder.cmpxchg(field, *arguments[2:], ORDERED), 1)

    return types.boolean(record, name, types.int64, types.int64), generate
