"""Reaches arrays and callbacks through addresses, so that one record can carry a whole game.

Passing arrays between kernels costs tens of nanoseconds a call; passing a record costs one.
Bounds are checked only as `bounds` says, and never for a bare address. Whoever stores
an address must keep its array alive.
"""

import operator
from typing import Any

import numpy as np
from llvmlite import ir
from numba import from_dtype, types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model

from warlang.runtime.native.bounds import CHECKS_BOUNDS, WORD, check_index


def address_of(array: np.ndarray) -> int:
    return array.ctypes.data


@intrinsic
def record_at(_typing: Any, address: Any, index: Any, dtype: Any) -> Any:
    """Record number `index` of the array of `dtype` at `address`."""
    record = dtype.dtype

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        first = builder.inttoptr(arguments[0], context.get_value_type(record))
        return builder.gep(first, [arguments[1]], inbounds=True)

    return record(types.int64, types.int64, dtype), generate


@intrinsic
def numbers_at(_typing: Any, address: Any, scalar: Any) -> Any:
    """A pointer, to be indexed, to the array of `scalar` (such as `np.int32`) at `address`."""
    pointer = types.CPointer(scalar.instance_type)

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.inttoptr(arguments[0], context.get_value_type(pointer))

    return pointer(types.int64, scalar), generate


@intrinsic
def call(_typing: Any, address: Any, state: Any, first: Any, second: Any, third: Any) -> Any:
    """Call the callback at `address`, which has the signature `callback_signature` gives."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        shape = types.int64, signature.args[1:]
        pointer = context.call_conv.get_function_type(*shape).as_pointer()
        callee = builder.inttoptr(arguments[0], pointer)
        status, answer = context.call_conv.call_function(builder, callee, *shape, arguments[1:])
        if CHECKS_BOUNDS:  # A callback raises nothing else.
            with builder.if_then(status.is_error, likely=False):
                context.call_conv.return_status_propagate(builder, status)
        return answer

    return types.int64(types.int64, state, types.int64, types.int64, types.int64), generate


def callback_signature(state: np.dtype) -> Any:
    """Every callback takes the state and three integers, and returns an integer."""
    return types.int64(from_dtype(state), types.int64, types.int64, types.int64)


class CheckedPointer(types.CPointer):  # type: ignore[misc]
    """A pointer that carries its array's length and name, while bounds are checked."""

    def __init__(self, dtype: Any, what: str) -> None:
        super().__init__(dtype)
        self.what, self.name = what, f"{dtype}* into {what}"

    @property
    def key(self) -> Any:
        return self.dtype, self.what


@register_model(CheckedPointer)
class CheckedPointerModel(models.StructModel):  # type: ignore[misc]
    def __init__(self, manager: Any, pointer: CheckedPointer) -> None:
        members = [("first", types.CPointer(pointer.dtype)), ("length", types.int64)]
        super().__init__(manager, pointer, members)


def checked_place(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    first, length = cgutils.unpack_tuple(builder, arguments[0], 2)
    index = context.cast(builder, arguments[1], signature.args[1], types.int64)
    check_index(context, builder, index, length, signature.args[0].what)
    return builder.gep(first, [index])


@lower_builtin(operator.getitem, CheckedPointer, types.Integer)
def checked_read(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.load(checked_place(context, builder, signature, arguments))


@lower_builtin(operator.setitem, CheckedPointer, types.Integer, types.Any)
def checked_write(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
    builder.store(arguments[2], checked_place(context, builder, signature, arguments))


def pointer_type(item: Any, what: str) -> Any:
    return CheckedPointer(item, what) if CHECKS_BOUNDS else types.CPointer(item)


def pointer_value(context: Any, builder: Any, item: Any, start: Any, length: Any) -> Any:
    first = builder.bitcast(start, context.get_value_type(types.CPointer(item)))
    return cgutils.make_anonymous_struct(builder, [first, length]) if CHECKS_BOUNDS else first


def item_type(record: Any, name: str) -> Any:
    field = record.typeof(name)
    return (field.typeof("item") if isinstance(field, types.Record) else field).dtype


def field_at(builder: Any, record: Any, value: Any, name: str, content: Any = WORD) -> Any:
    """A pointer to the record's field, as one to `content`."""
    place = builder.gep(value, [WORD(0), WORD(record.offset(name))], inbounds=True)
    return builder.bitcast(place, content.as_pointer())


def locate(builder: Any, record: Any, value: Any, name: str) -> tuple[Any, Any]:
    """The start and the length of an array that is in the record, or after it in its `Block`."""
    field, byte = record.typeof(name), ir.IntType(8)
    if not isinstance(field, types.Record):
        return field_at(builder, record, value, name, byte), WORD(field.nitems)
    words, base = field_at(builder, record, value, name), builder.bitcast(value, byte.as_pointer())
    start, length = (builder.load(builder.gep(words, [WORD(index)])) for index in range(2))
    # Otherwise LLVM would load it again after every store.
    start.set_metadata("invariant.load", builder.module.add_metadata([]))
    return builder.gep(base, [start], inbounds=True), length


@intrinsic(prefer_literal=True)
def numbers_in(_typing: Any, record: Any, name: Any) -> Any:
    """A pointer to the record's array `name`. Indexing it never tests for a negative index."""
    item = item_type(record, name.literal_value)

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        start, length = locate(builder, record, arguments[0], name.literal_value)
        return pointer_value(context, builder, item, start, length)

    return pointer_type(item, name.literal_value)(record, name), generate


@intrinsic(prefer_literal=True)
def array_in(_typing: Any, record: Any, name: Any) -> Any:
    """The record's array `name`, for code that wants its length or its slices."""
    array = types.Array(item_type(record, name.literal_value), 1, "C")

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        start, length = locate(builder, record, arguments[0], name.literal_value)
        made = context.make_array(array)(context, builder)
        size = WORD(context.get_abi_sizeof(context.get_data_type(array.dtype)))
        data = builder.bitcast(start, made.data.type)
        context.populate_array(
            made, data=data, shape=[length], strides=[size], itemsize=size, meminfo=None
        )
        return made._getvalue()

    return array(record, name), generate


@intrinsic(prefer_literal=True)
def record_in(_typing: Any, record: Any, name: Any, index: Any) -> Any:
    """Record number `index` of the record's array `name`."""
    item = item_type(record, name.literal_value)

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        start, length = locate(builder, record, arguments[0], name.literal_value)
        check_index(context, builder, arguments[2], length, name.literal_value)
        first = builder.bitcast(start, context.get_value_type(item))
        return builder.gep(first, [arguments[2]], inbounds=True)

    return item(record, name, types.int64), generate


@intrinsic
def words_of(_typing: Any, record: Any) -> Any:
    """A pointer to the record as words of 64 bits, to copy or compare it whatever its fields."""

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return pointer_value(context, builder, types.uint64, arguments[0], WORD(record.size // 8))

    return pointer_type(types.uint64, "a record")(record), generate


@intrinsic(prefer_literal=True)
def local_words(_typing: Any, count: Any) -> Any:
    """A pointer to a constant number of words. If each index is known, they become registers."""

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        start = cgutils.alloca_once(builder, ir.ArrayType(WORD, count.literal_value))
        return pointer_value(context, builder, types.uint64, start, arguments[0])

    return pointer_type(types.uint64, "local words")(count), generate
