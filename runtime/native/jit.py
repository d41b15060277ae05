"""How kernels are compiled, and where their machine code is kept."""

import hashlib
import inspect
import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
from filelock import FileLock
from numba.core.caching import FunctionCache
from numba.core.ccallback import CFunc
from numba.core.errors import NumbaExperimentalFeatureWarning
from numba.core.registry import CPUDispatcher
from numba.core.sigutils import normalize_signature

from warlang.runtime.native.cache import cache_folder, compiling

RUNTIME = Path(__file__).parents[1]
# Without reference counting a kernel cannot allocate, but it runs and compiles much faster.
NO_ALLOCATION = {"_nrt": False, "error_model": "numpy"}
NO_WRAPPERS = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}

# Every world's state begins with GAME on purpose, and Numba warns when it notices.
warnings.filterwarnings("ignore", "(?s).*considered a subtype", NumbaExperimentalFeatureWarning)


@cache
def source_hash(folder: Path) -> str:
    """Numba misses edits to a callee in another file, so the cache is keyed on all of them."""
    shared = [*RUNTIME.glob("[nps]*/*.py"), *RUNTIME.glob("worlds/*.py"), RUNTIME / "chance.py"]
    files = sorted({*shared, *folder.glob("*.py")})
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:16]


class KernelCache(FunctionCache):  # type: ignore[misc]
    """Numba's cache, with a lock on its index and a notice when it misses."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        loaded = super().load_overload(signature, context)
        if loaded is None:
            compiling()
        return loaded

    def save_overload(self, signature: Any, data: Any) -> None:
        # A full disk costs only the next start its speed.
        with suppress(OSError), FileLock(Path(self.cache_path) / "lock"):
            super().save_overload(signature, data)


def attach_cache(compiled: Any, function: Callable[..., Any]) -> None:
    source = Path(inspect.getfile(function))
    folder = cache_folder(f"kernels-{source_hash(source.parent)}") if source.is_file() else None
    if folder is None:
        return
    previous, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
    try:
        compiled._cache = KernelCache(function)
    finally:
        numba.config.CACHE_DIR = previous


class InnerDispatcher(CPUDispatcher):  # type: ignore[misc]
    """Widens signed integer arguments, or each width and each constant would be compiled anew."""

    def get_call_template(self, arguments: Any, keywords: Any) -> Any:
        widened = [
            numba.int64 if isinstance(each, numba.types.Integer) and each.signed else each
            for each in arguments
        ]
        return super().get_call_template(widened, keywords)


def jit(function: Callable[..., Any], kind: Any = CPUDispatcher, **options: Any) -> Any:
    dispatcher = kind(function, targetoptions={"nopython": True, **options})
    attach_cache(dispatcher, function)
    return dispatcher


def kernel(function: Callable[..., Any]) -> Any:
    """A kernel that Python calls. It may allocate, and it releases the GIL."""
    return jit(function, nogil=True, error_model="numpy", no_cfunc_wrapper=True)


def inner(function: Callable[..., Any]) -> Any:
    """A kernel that only other kernels call. It cannot allocate or return an array."""
    return jit(function, InnerDispatcher, **NO_ALLOCATION, **NO_WRAPPERS)


def inlined(function: Callable[..., Any]) -> Any:
    """An `inner` kernel that is always merged into its callers."""
    return jit(function, InnerDispatcher, forceinline=True, **NO_ALLOCATION, **NO_WRAPPERS)


class Callback(CFunc):
    _library: Any

    @property
    def address(self) -> int:
        """Of the kernel itself, for `memory.call`. The wrapper for C would cost a second call."""
        return self._library.get_pointer_to_function(self.native_name.removeprefix("cfunc."))


def callback(signature: Any) -> Callable[[Callable[..., Any]], Any]:
    """A kernel that is called by its `.address`, so that its callers stay in the cache."""

    def compile_now(function: Callable[..., Any]) -> Any:
        compiled = Callback(function, normalize_signature(signature), {}, dict(NO_ALLOCATION))
        attach_cache(compiled, function)
        compiled.compile()
        return compiled

    return compile_now
