"""How threads share a round of numbered jobs, without Python.

A leader posts the round on a board, and helpers that are watching it take part at once. They watch
for a moment after each round, as the next tends to follow soon. Waking a thread and handing it
Python's lock would take as long as a small round does, and the threads would queue for that lock.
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
VACANCIES = ONE_AWAKE - 1


def padded(name: str) -> list[tuple[Any, ...]]:
    """A field with a cache line to itself, to avoid false sharing."""
    return [(name, np.int64), (f"after_{name}", np.uint8, (2 * CACHE_LINE - 8,))]


BOARD = np.dtype(
    [
        # The high half counts the helpers that are awake, and the low half the round's places
        # that no helper has taken. As one word, no helper can leave just as a round counts on it.
        *padded("staff"),
        *padded("next"),  # the first job that nobody has taken
        *padded("finished"),  # how many helpers have done their part of the round
        ("end", np.int64),  # the job after the last, or the first that could not be done
        ("grain", np.int64),  # how many jobs are taken at a time
        ("wanted", np.int64),  # how many helpers the round has places for
        ("helper_spins", np.int64),  # how often a helper looks for a round before it sleeps
        ("is_dismissed", np.int64),  # helpers are to leave without watching for more
        ("work", np.int64),  # the address of the callback that takes and does the jobs
        ("places", np.int64),  # the address of `Places.addresses`
        ("arguments", np.int64, (256,)),  # those of the job, as Numba lays them out
    ]
)


def binder_for(work: Any) -> Any:
    @intrinsic
    def bind(typing: Any, board: Any, arguments: Any) -> Any:
        """Copy the arguments to the board. Return the address of a callback that gives them to
        `work`, with the board and a place."""
        signature = typing.resolve_function_type(
            types.Dispatcher(work), (board, types.int64, arguments), {}
        )

        def generate(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
            packed = values[1].type
            assert context.get_abi_sizeof(packed) <= BOARD["arguments"].itemsize
            builder.store(values[1], field_at(builder, board, values[0], "arguments", packed))
            shape = context.call_conv.get_function_type(types.int64, [board, *[types.int64] * 3])
            callback = ir.Function(builder.module, shape, f"{builder.function.name}.work")
            callback.linkage, body = "internal", ir.IRBuilder(callback.append_basic_block())
            record, place, *_ = context.call_conv.get_arguments(callback)
            copied = body.load(field_at(body, board, record, "arguments", packed))
            context.get_function(types.Dispatcher(work), signature)(body, [record, place, copied])
            context.call_conv.return_value(body, WORD(0))
            return builder.ptrtoint(callback, WORD)

        return types.int64(board, arguments), generate

    return bind


def shared(function: Callable[..., bool]) -> Any:
    """Make a job for `ThreadPool.share` of `function(place, number, previous, *arguments)`.

    `previous` is the job that this thread last did in this round, or NO_JOB. To return False ends
    the round before this job. Like an `inner` kernel, a job cannot allocate.
    """
    job = inner(function)

    @inner
    def work(board: np.void, place: int, arguments: Any) -> None:
        previous, grain = NO_JOB, board["grain"]
        while True:
            first, end = add(board, "next", grain), peek(board, "end")
            if first >= end:
                return
            for number in range(first, min(first + grain, end)):
                if not job(place, number, previous, *arguments):
                    lower_to(board, "end", number)
                    return
                previous = number

    bind = binder_for(work)

    @lean_kernel
    def post(address: int, places: np.ndarray, jobs: tuple[int, int, int], arguments: Any) -> int:
        board = record_at(address, 0, BOARD)
        board["work"], board["places"] = bind(board, arguments), start_of(places)
        board["next"], board["end"], board["grain"] = jobs
        return call_for_help(board, len(places) - 1)

    post._cache = cache_for(function)
    return post


@inlined
def call_for_help(board: np.void, wanted: int) -> int:
    """Return how many helpers must be woken. They count as awake from now on."""
    board["wanted"], board["finished"], board["is_dismissed"] = wanted, 0, False
    while True:
        staff = read(board, "staff")
        missing = max(wanted - staff // ONE_AWAKE, 0)
        if replace(board, "staff", staff, staff + missing * ONE_AWAKE + wanted):
            return missing


@inlined
def work_at(board: np.void, place: int) -> None:
    call(board["work"], board, numbers_at(board["places"], np.int64)[place], 0, 0)


@lean_kernel
def take_part(address: int, is_leader: bool) -> int:
    """A leader returns the round's `end`, or UNFINISHED if it has stopped waiting for helpers."""
    board = record_at(address, 0, BOARD)
    if is_leader:
        return lead(board)
    serve(board)
    return 0


@inlined
def lead(board: np.void) -> int:
    work_at(board, 0)
    # Now that no job is left, a helper that is yet to wake is not needed.
    helpers = board["wanted"] - (keep_bits(board, "staff", ~VACANCIES) & VACANCIES)
    for _ in range(MOST_SPINS):
        # Only the second read makes the helpers' results visible, but it costs more.
        if peek(board, "finished") == helpers and read(board, "finished") == helpers:
            return board["end"]
    add(board, "is_dismissed", 1)
    return UNFINISHED


@inlined
def serve(board: np.void) -> None:
    spins, most_spins = 0, board["helper_spins"]
    while True:
        staff, spins = peek(board, "staff"), spins + 1
        vacancy, is_done = staff & VACANCIES, spins > most_spins or peek(board, "is_dismissed") != 0
        if vacancy and replace(board, "staff", staff, staff - 1):
            work_at(board, vacancy)
            add(board, "finished", 1)
            spins = 0
        elif is_done and not vacancy and replace(board, "staff", staff, staff - ONE_AWAKE):
            return
