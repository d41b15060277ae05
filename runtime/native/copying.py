"""Copies memory between addresses. A slice assignment can take a second to compile."""

from typing import Any

from numba import types
from numba.core import cgutils
from numba.extending import intrinsic


@intrinsic
def move_bytes(_typing: Any, target: Any, source: Any, count: Any) -> Any:
    """The two ranges may overlap."""

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        pointers = [builder.inttoptr(address, cgutils.voidptr_t) for address in arguments[:2]]
        cgutils.raw_memmove(builder, *pointers, arguments[2], 1)
        return context.get_dummy_value()

    return types.none(types.int64, types.int64, types.int64), generate


@intrinsic
def start_of(_typing: Any, array: Any) -> Any:
    """The address of an array's first item, from inside a kernel."""

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        data = context.make_array(array)(context, builder, arguments[0]).data
        return builder.ptrtoint(data, cgutils.intp_t)

    return types.int64(array), generate
