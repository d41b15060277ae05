"""Advice to the optimiser and the processor. None of it changes a result."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic


@intrinsic
def rarely(_typing: Any, condition: Any) -> Any:
    """The condition, with a hint to keep what it guards behind a branch and out of the way."""

    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        answer = cgutils.alloca_once_value(builder, cgutils.false_bit)
        # With weights alone, LLVM may still work out both ways and then select one.
        with builder.if_then(arguments[0], likely=False):
            nothing = ir.FunctionType(ir.VoidType(), [])
            builder.call(builder.module.declare_intrinsic("llvm.sideeffect", (), nothing), [])
            builder.store(cgutils.true_bit, answer)
        return builder.load(answer)

    return types.boolean(types.boolean), generate


@intrinsic
def pick(_typing: Any, condition: Any, chosen: Any, otherwise: Any) -> Any:
    """One of two integers, with a hint that a branch would often guess wrong."""

    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        choice = builder.select(*arguments)
        choice.set_metadata("unpredictable", builder.module.add_metadata([]))
        return choice

    return types.int64(types.boolean, types.int64, types.int64), generate
