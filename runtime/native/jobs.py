"""How threads share a round of numbered jobs, without Python.

A leader puts the round in a queue, and helpers that are watching it take part at once. They watch
for a moment after each round, as the next tends to follow soon. Waking a thread and handing it
Python's lock would take as long as a small round does, and the threads would wait for that lock.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from warlang.runtime.native.atomics import add, keep_bits, lower_to, peek, read, replace
from warlang.runtime.native.block import CACHE_LINE
from warlang.runtime.native.bounds import WORD
from warlang.runtime.native.copying import start_of
from warlang.runtime.native.jit import inlined, inner, lean_kernel
from warlang.runtime.native.kernel_cache import cache_for
from warlang.runtime.native.memory import call, field_at, numbers_at, record_at

NO_JOB = -1
UNFINISHED = -1
MOST_SPINS = 1_000_000  # before a thread sleeps, which is about half a millisecond
ONE_AWAKE = 1 << 32
FREE_MASK = ONE_AWAKE - 1


def padded(name: str) -> list[tuple[Any, ...]]:
    """A field with a cache line to itself, to avoid false sharing."""
    return [(name, np.int64), (f"after_{name}", np.uint8, (2 * CACHE_LINE - 8,))]


QUEUE = np.dtype(
    [
        # The high half counts the helpers that are awake, and the low half the round's
        # workspaces that are free. As one word, no helper can leave as a round counts on it.
        *padded("helpers"),
        *padded("next"),  # the first job that nobody has taken
        *padded("finished"),  # how many helpers have done their part of the round
        ("end", np.int64),  # the job after the last, or the first that could not be done
        ("step", np.int64),  # how many jobs are taken at a time
        ("wanted", np.int64),  # how many helpers the round has workspaces for
        ("helper_spins", np.int64),  # how often a helper looks for a round before it sleeps
        ("must_sleep", np.int64),  # helpers are to sleep without watching for more
        ("work", np.int64),  # the address of the callback that takes and does the jobs
        ("workspaces", np.int64),  # the address of `Workspaces.addresses`
        ("arguments", np.int64, (256,)),  # those of the job, as Numba lays them out
    ]
)


def binder_for(work: Any) -> Any:
    @intrinsic
    def bind(typing: Any, queue: Any, arguments: Any) -> Any:
        """Copy the arguments to the queue. Return the address of a callback that gives them to
        `work`, with the queue and a workspace."""
        signature = typing.resolve_function_type(
            types.Dispatcher(work), (queue, types.int64, arguments), {}
        )

        def generate(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
            packed = values[1].type
            assert context.get_abi_sizeof(packed) <= QUEUE["arguments"].itemsize
            builder.store(values[1], field_at(builder, queue, values[0], "arguments", packed))
            shape = context.call_conv.get_function_type(types.int64, [queue, *[types.int64] * 3])
            callback = ir.Function(builder.module, shape, f"{builder.function.name}.work")
            callback.linkage, body = "internal", ir.IRBuilder(callback.append_basic_block())
            record, workspace, *_ = context.call_conv.get_arguments(callback)
            copied = body.load(field_at(body, queue, record, "arguments", packed))
            context.get_function(types.Dispatcher(work), signature)(
                body, [record, workspace, copied]
            )
            context.call_conv.return_value(body, WORD(0))
            return builder.ptrtoint(callback, WORD)

        return types.int64(queue, arguments), generate

    return bind


def shared(function: Callable[..., bool]) -> Any:
    """Make a job for `ThreadPool.share` of `function(workspace, number, previous, *arguments)`.

    `previous` is the job that this thread last did in this round, or NO_JOB. To return False ends
    the round before this job. Like an `inner` kernel, a job cannot allocate.
    """
    job = inner(function)

    @inner
    def work(queue: np.void, workspace: int, arguments: Any) -> None:
        previous, step = NO_JOB, queue["step"]
        while True:
            first, end = add(queue, "next", step), peek(queue, "end")
            if first >= end:
                return
            for number in range(first, min(first + step, end)):
                if not job(workspace, number, previous, *arguments):
                    lower_to(queue, "end", number)
                    return
                previous = number

    bind = binder_for(work)

    @lean_kernel
    def post(address: int, workspaces: np.ndarray, jobs: tuple[int, ...], arguments: Any) -> int:
        queue = record_at(address, 0, QUEUE)
        queue["work"], queue["workspaces"] = bind(queue, arguments), start_of(workspaces)
        queue["next"], queue["end"], queue["step"] = jobs
        return open_round(queue, len(workspaces) - 1)

    post._cache = cache_for(function)
    return post


@inlined
def open_round(queue: np.void, wanted: int) -> int:
    """Return how many helpers must be woken. They count as awake from now on."""
    queue["wanted"], queue["finished"], queue["must_sleep"] = wanted, 0, False
    while True:
        helpers = read(queue, "helpers")
        missing = max(wanted - helpers // ONE_AWAKE, 0)
        if replace(queue, "helpers", helpers, helpers + missing * ONE_AWAKE + wanted):
            return missing


@inlined
def work_in(queue: np.void, workspace: int) -> None:
    call(queue["work"], queue, numbers_at(queue["workspaces"], np.int64)[workspace], 0, 0)


@lean_kernel
def take_part(address: int, is_leader: bool) -> int:
    """A leader returns the round's `end`, or UNFINISHED if it has stopped waiting for helpers."""
    queue = record_at(address, 0, QUEUE)
    if is_leader:
        return lead(queue)
    serve(queue)
    return 0


@inlined
def lead(queue: np.void) -> int:
    work_in(queue, 0)
    # Now that no job is left, a helper that is yet to wake is not needed.
    working = queue["wanted"] - (keep_bits(queue, "helpers", ~FREE_MASK) & FREE_MASK)
    for _ in range(MOST_SPINS):
        # Only the second read makes the helpers' results visible, but it costs more.
        if peek(queue, "finished") == working and read(queue, "finished") == working:
            return queue["end"]
    add(queue, "must_sleep", 1)
    return UNFINISHED


@inlined
def serve(queue: np.void) -> None:
    spins, most_spins = 0, queue["helper_spins"]
    while True:
        helpers, spins = peek(queue, "helpers"), spins + 1
        free, is_done = helpers & FREE_MASK, spins > most_spins or peek(queue, "must_sleep") != 0
        if free and replace(queue, "helpers", helpers, helpers - 1):
            work_in(queue, free)
            add(queue, "finished", 1)
            spins = 0
        elif is_done and not free and replace(queue, "helpers", helpers, helpers - ONE_AWAKE):
            return
