"""How threads share work, and how Ctrl-C reaches them.

Python hears Ctrl-C only on the main thread, and only between calls to machine code. So that thread
leaves games and compiling to others and waits. When it is interrupted, it sets their games'
`cancelled` and goes on without them.
"""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextvars import copy_context
from threading import current_thread, main_thread
from typing import Any, TypeVar

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

Result = TypeVar("Result")
WAKE_SECONDS = 0.1


def available_cores() -> int:
    """Those that this process may use, which a container's quota or `taskset` can limit."""
    from loky import cpu_count  # It is slow to import, and a single game does not need it.

    return cpu_count()


def wait_for(future: Future[Result]) -> Result:
    """A wait without end would not hear Ctrl-C on Windows, or in a notebook."""
    while not future.done():
        wait([future], WAKE_SECONDS)
    return future.result()


def off_main_thread(function: Callable[..., Result], *arguments: Any) -> Result:
    """Call it where Ctrl-C cannot break into it. If the caller is interrupted, it runs on."""
    if current_thread() is not main_thread():
        return function(*arguments)
    pool = ThreadPoolExecutor(1, "warlang")
    try:
        return wait_for(pool.submit(copy_context().run, function, *arguments))
    finally:
        pool.shutdown(wait=False)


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
