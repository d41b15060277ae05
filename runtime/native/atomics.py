"""Reads and writes of a record's fields that other threads see whole, and in one order."""

from typing import Any

from numba import types
from numba.extending import intrinsic

from warlang.runtime.native.memory import field_at

ORDERED = "seq_cst"


def reading(ordering: str) -> Any:
    @intrinsic(prefer_literal=True)
    def read(_typing: Any, record: Any, name: Any) -> Any:
        def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
            field = field_at(builder, record, arguments[0], name.literal_value)
            return builder.load_atomic(field, ordering, 8)

        return types.int64(record, name), generate

    return read


def changing(operation: str) -> Any:
    @intrinsic(prefer_literal=True)
    def change(_typing: Any, record: Any, name: Any, _value: Any) -> Any:
        def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
            field = field_at(builder, record, arguments[0], name.literal_value)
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
        field = field_at(builder, record, arguments[0], name.literal_value)
        return builder.extract_value(builder.cmpxchg(field, *arguments[2:], ORDERED), 1)

    return types.boolean(record, name, types.int64, types.int64), generate
