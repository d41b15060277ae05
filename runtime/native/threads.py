"""How threads share work."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic


def available_cores() -> int:
    """Those that this process may use, which a container's quota or `taskset` can limit."""
    from loky import cpu_count  # It is slow to import, and a single game does not need it.

    return cpu_count()


@intrinsic
def claim(_typing: Any, counter: Any) -> Any:
    """Add 1 to `counter[0]` and return what it was, atomically, so workers can share jobs."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array = context.make_array(signature.args[0])(context, builder, arguments[0])
        return builder.atomic_rmw("add", array.data, ir.IntType(64)(1), "monotonic")

    return types.int64(counter), generate


@intrinsic
def is_cancelled(_typing: Any, game: Any) -> Any:
    """Whether another thread has set `cancelled`. A plain read could be moved out of a loop."""

    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        word = ir.IntType(64)
        field = builder.gep(arguments[0], [word(0), word(game.offset("cancelled"))], True)
        flag = builder.load_atomic(builder.bitcast(field, word.as_pointer()), "monotonic", 8)
        return builder.icmp_unsigned("!=", flag, word(0))

    return types.boolean(game), generate
