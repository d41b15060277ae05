"""Words of 64 bits, as sets. They are unsigned, so that sums wrap round and shifts bring in 0."""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

NONE, ONE, ALL = np.uint64(0), np.uint64(1), np.uint64(2**64 - 1)
LAST_BIT = np.uint64(63)
# Widens a field to the type that all arithmetic here is done in.
int64: Callable[[Any], int] = np.int64  # type: ignore[assignment]


@intrinsic
def bit(_typing: Any, index: Any) -> Any:
    """The word with only bit `index` modulo 64."""

    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        word = ir.IntType(64)
        return builder.shl(word(1), builder.and_(arguments[0], word(63)))

    return types.uint64(types.int64), generate


@intrinsic
def lowest(_typing: Any, word: Any) -> Any:
    """The index of the lowest bit, or 64 if there is none."""

    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], ir.IntType(1)(0))

    return types.int64(types.uint64), generate


@intrinsic
def size_of(_typing: Any, word: Any) -> Any:
    """The number of bits that are set."""

    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.ctpop(arguments[0])

    return types.int64(types.uint64), generate


@intrinsic
def mirrored(_typing: Any, word: Any) -> Any:
    """The word with its bits in reverse order."""

    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.bitreverse(arguments[0])

    return types.uint64(types.uint64), generate


@intrinsic
def rotated(_typing: Any, word: Any, first: Any) -> Any:
    """The word turned so that bit `first` modulo 64 is lowest."""

    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        word = ir.IntType(64)
        shift = builder.module.declare_intrinsic(
            "llvm.fshr", [word], ir.FunctionType(word, [word] * 3)
        )
        return builder.call(shift, [arguments[0], *arguments])

    return types.uint64(types.uint64, types.int64), generate
