"""Advice to the optimiser and the processor. None of it changes a result."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic


@intrinsic
def rarely(_typing: Any, condition: Any) -> Any:
    """The condition, with a hint to keep what it guards behind a branch and out of the way."""

    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        flag = ir.IntType(1)
        expect = builder.module.declare_intrinsic(
            "llvm.expect", [flag], ir.FunctionType(flag, [flag, flag])
        )
        return builder.call(expect, [arguments[0], flag(0)])

    return types.boolean(types.boolean), generate


@intrinsic
def prefetch(_typing: Any, address: Any) -> Any:
    """Begin to load the memory at `address` into the cache. Any address is safe."""

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        byte, flag = ir.IntType(8).as_pointer(), ir.IntType(32)
        signature = ir.FunctionType(ir.VoidType(), [byte, flag, flag, flag])
        function = builder.module.declare_intrinsic("llvm.prefetch", [byte], signature)
        builder.call(function, [builder.inttoptr(arguments[0], byte), flag(0), flag(3), flag(1)])
        return context.get_dummy_value()

    return types.none(types.int64), generate
