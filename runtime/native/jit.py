"""How kernels are compiled."""

import warnings
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numba
from numba.core.ccallback import CFunc
from numba.core.compiler_lock import global_compiler_lock
from numba.core.errors import NumbaExperimentalFeatureWarning
from numba.core.registry import CPUDispatcher
from numba.core.sigutils import normalize_signature

from warlang.runtime.native.bounds import CHECKS_BOUNDS
from warlang.runtime.native.forks import at_fork
from warlang.runtime.native.interrupts import off_main_thread
from warlang.runtime.native.kernel_cache import cache_for
from warlang.runtime.native.pipeline import ColdPipeline, Pipeline

EVERY_KERNEL = {"error_model": "numpy", "boundscheck": CHECKS_BOUNDS}
# Without reference counting a kernel cannot allocate, but it runs and compiles much faster.
NO_ALLOCATION = {"_nrt": False}
NO_WRAPPERS = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}

# Every world's state begins with GAME on purpose, and Numba warns when it notices.
warnings.filterwarnings("ignore", "(?s).*considered a subtype", NumbaExperimentalFeatureWarning)

# A fork waits for any compiling to end, or the child could never compile or load a kernel.
at_fork(
    before=global_compiler_lock.acquire,
    after_in_parent=global_compiler_lock.release,
    after_in_child=global_compiler_lock.release,
)


def uninterrupted(compiling: Callable[..., Any], *arguments: Any) -> Any:
    """Numba does not survive a Ctrl-C, and LLVM does not hear one."""
    if global_compiler_lock.is_locked():  # by this thread, so another would wait for ever
        return compiling(*arguments)
    return off_main_thread(compiling, *arguments)


class OuterDispatcher(CPUDispatcher):  # type: ignore[misc]
    def compile(self, signature: Any) -> Any:
        return uninterrupted(super().compile, signature)


class InnerDispatcher(CPUDispatcher):  # type: ignore[misc]
    def get_call_template(self, arguments: Any, keywords: Any) -> Any:
        """Widens signed integers, or each width and each constant would be compiled anew."""
        widened = [
            numba.int64 if isinstance(each, numba.types.Integer) and each.signed else each
            for each in arguments
        ]
        return super().get_call_template(widened, keywords)

    def add_overload(self, compiled: Any) -> None:
        """It has no machine code for Python to call, so its description stands for it."""
        compiled = compiled._replace(entry_point=compiled.fndesc)
        self.targetctx.insert_user_function(compiled.fndesc, compiled.fndesc, [compiled.library])
        self.overloads[tuple(compiled.signature.args)] = compiled


def jit(function: Callable[..., Any], kind: Any, pipeline: Any = Pipeline, **options: Any) -> Any:
    options = {"nopython": True, **EVERY_KERNEL, **options}
    dispatcher = kind(function, targetoptions=options, pipeline_class=pipeline)
    dispatcher._cache = cache_for(function)
    return dispatcher


def kernel(function: Callable[..., Any]) -> Any:
    """A kernel that Python calls. It may allocate, and it releases the GIL."""
    return jit(function, OuterDispatcher, nogil=True, no_cfunc_wrapper=True)


def lean_kernel(function: Callable[..., Any]) -> Any:
    """A `kernel` that cannot allocate, so that each array costs less to hand to it."""
    return jit(function, OuterDispatcher, nogil=True, no_cfunc_wrapper=True, **NO_ALLOCATION)


def inner(function: Callable[..., Any]) -> Any:
    """A kernel that only other kernels call. It cannot allocate or return an array."""
    return jit(function, InnerDispatcher, **NO_ALLOCATION, **NO_WRAPPERS)


def inlined(function: Callable[..., Any]) -> Any:
    """An `inner` kernel that is always merged into its callers."""
    return jit(function, InnerDispatcher, forceinline=True, **NO_ALLOCATION, **NO_WRAPPERS)


def outlined(function: Callable[..., Any]) -> Any:
    """An `inner` kernel that is merged only where LLVM thinks fit, even into an `inlined` one."""
    return jit(function, InnerDispatcher, forceinline=False, **NO_ALLOCATION, **NO_WRAPPERS)


def cold(function: Callable[..., Any]) -> Any:
    """An `inner` kernel that seldom runs, and is kept out of its callers' way."""
    options = NO_ALLOCATION | NO_WRAPPERS | {"forceinline": False}  # or it inherits its caller's
    return jit(function, InnerDispatcher, ColdPipeline, **options)


class Callback(CFunc):
    _cache: Any
    _library: Any
    _sig: Any
    _targetdescr: Any

    @cached_property
    def address(self) -> int:
        """Of the kernel itself, for `memory.call`. The wrapper for C would cost a second call."""
        return uninterrupted(self.compile_and_locate)

    @property
    def is_cached(self) -> bool:
        return self._cache.holds(self._sig, self._targetdescr.target_context)

    @property
    def is_ready(self) -> bool:
        """Whether asking for its address would compile nothing."""
        return self.native_name is not None or self.is_cached

    @global_compiler_lock
    def compile_and_locate(self) -> int:
        if self.native_name is None:
            self.compile()
        return self._library.get_pointer_to_function(self.native_name.removeprefix("cfunc."))


def callback(signature: Any, variant: object = None) -> Callable[[Callable[..., Any]], Any]:
    """A kernel that is called by its `.address`, so that its callers stay in the cache.

    It is compiled when that is first asked for. A closure's `variant` has all that it captures.
    """

    def declare(function: Callable[..., Any]) -> Any:
        options = EVERY_KERNEL | NO_ALLOCATION
        declared = Callback(function, normalize_signature(signature), {}, options, Pipeline)
        declared._cache = cache_for(function, variant)
        return declared

    return declare
