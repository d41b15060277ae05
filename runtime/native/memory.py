"""Reaches arrays and callbacks through addresses, so that one record can carry a whole game.

Passing arrays between kernels costs tens of nanoseconds a call; passing a record costs one.
Nothing here checks bounds. Whoever stores an address must keep its array alive.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import from_dtype, types
from numba.extending import intrinsic

from warlang.runtime.native.bounds import CHECKS_BOUNDS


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


def field_start(builder: Any, record: Any, value: Any, name: str) -> Any:
    return builder.gep(value, [ir.IntType(64)(0), ir.IntType(64)(record.offset(name))], True)


@intrinsic(prefer_literal=True)
def numbers_in(_typing: Any, record: Any, name: Any) -> Any:
    """A pointer to the array in `record[name]`. Indexing it never tests for a negative index."""
    pointer = types.CPointer(record.typeof(name.literal_value).dtype)

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        start = field_start(builder, record, arguments[0], name.literal_value)
        return builder.bitcast(start, context.get_value_type(pointer))

    return pointer(record, name), generate


@intrinsic(prefer_literal=True)
def record_in(_typing: Any, record: Any, name: Any, index: Any) -> Any:
    """`record[name][index]` for an array of records, without the test for a negative index."""
    item = record.typeof(name.literal_value).dtype

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        start = field_start(builder, record, arguments[0], name.literal_value)
        first = builder.bitcast(start, context.get_value_type(item))
        return builder.gep(first, [arguments[2]], inbounds=True)

    return item(record, name, types.int64), generate
