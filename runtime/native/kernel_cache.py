"""Keeps each kernel's machine code under a hash of all the source that it can depend on.

Numba's own cache goes by a file's path and age, misses edits to a callee or a constant in another
file, and trusts whatever it reads.
"""

import itertools
import logging
import pickle
import re
import secrets
import sys
from collections.abc import Callable
from functools import cache
from typing import Any

import llvmlite
import numba
import numpy as np
from numba.core import serialize
from numba.core.bytecode import FunctionIdentity
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult, compile_result
from numba.core.runtime import rtsys

import warlang.storage.cache as store
from warlang.runtime.native.bounds import CHECKS_BOUNDS
from warlang.runtime.native.pipeline import Fragment

# Parsing each module instead would add a tenth of a second to every start.
IMPORT = re.compile(r"^(?:from|import) (warlang[\w.]*)(?: import (\([^)]*|.*))?", re.MULTILINE)
TOOLS = (
    sys.implementation.cache_tag, numba.__version__, llvmlite.__version__, np.__version__,
    numba.config.OPT, numba.config.BOUNDSCHECK, CHECKS_BOUNDS,
)  # fmt: skip

# Numba tells functions of one name apart by a serial number in their symbols. Counted from 1,
# code that two processes cached could share a symbol, and one would be linked for the other.
FunctionIdentity._unique_ids = itertools.count(secrets.randbits(60))


@cache
def source_and_imports(module: str) -> tuple[str, frozenset[str]]:
    """The hash of a loaded module's text, and the modules of ours that it imports at its top."""
    loader: Any = sys.modules[module].__loader__
    source = loader.get_data(loader.get_filename(module)).decode().replace("\r\n", "\n")
    named = set()
    for origin, names in IMPORT.findall(source):
        # A name that is taken from a package may be a module.
        named |= {origin, *(f"{origin}.{name}" for name in re.findall(r"\w+", names))}
    return store.key_of(source), frozenset(named & sys.modules.keys())


@cache
def dependencies(module: str) -> frozenset[str]:
    """The module and all of ours that it imports, directly or not."""
    found, waiting = set(), {module}
    while waiting:
        found.add(name := waiting.pop())
        waiting |= source_and_imports(name)[1] - found
    return frozenset(found)


@cache
def module_key(module: str) -> str:
    sources = [(name, source_and_imports(name)[0]) for name in sorted(dependencies(module))]
    return store.key_of(TOOLS, sources)


def reduced(compiled: Any) -> tuple[Any, ...]:
    if not isinstance(compiled.library, Fragment):
        return False, *compiled._reduce()
    compiled.fndesc.typemap = compiled.fndesc.calltypes = None  # They are large, and done with.
    return True, compiled.library.bitcode(), compiled.fndesc, compiled.signature


def restored(context: Any, is_fragment: bool, *parts: Any) -> Any:
    if not is_fragment:
        rtsys.initialize(context)  # All else that `context.refresh` loads is only for compiling.
        return CompileResult._rebuild(context, *parts)
    bitcode, description, signature = parts
    library = Fragment.of_bitcode(context.codegen(), description.qualname, bitcode)
    return compile_result(
        library=library, fndesc=description, signature=signature, objectmode=False
    )


@cache
def warn_once(cause: str) -> None:
    logging.getLogger("warlang").warning(
        "warning: machine code cannot be kept in %s\n"
        "hint: every run will compile it again, unless WARLANG_CACHE names another folder",
        cause,
    )


class KernelCache(NullCache):  # type: ignore[misc]
    def __init__(self, function: Callable[..., Any], variant: object) -> None:
        # Read now, while the files are as they were imported.
        self.source_key = module_key(function.__module__)
        line = function.__code__.co_firstlineno
        self.place = function.__module__, function.__qualname__, line, variant

    def key(self, signature: Any, context: Any) -> str | None:
        arguments = getattr(signature, "args", signature)
        if any(isinstance(each, numba.types.Dispatcher) for each in arguments):
            return None  # A kernel as an argument is another object in every process.
        described = [(str(each), getattr(each, "fields", None)) for each in arguments]
        machine = context.codegen().magic_tuple()
        return store.key_of(self.source_key, self.place, described, machine)

    def holds(self, signature: Any, context: Any) -> bool:
        return store.read(self.key(signature, context) or "") is not None

    def load_overload(self, signature: Any, context: Any) -> Any:
        key = self.key(signature, context)
        if key and (content := store.read(key)):
            return restored(context, *pickle.loads(content))
        store.ON_COMPILING.get()()
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        key = self.key(signature, compiled.target_context)
        if not key or compiled.library.has_dynamic_globals:
            return
        if error := store.write(key, serialize.dumps(reduced(compiled))):
            warn_once(f"{store.folder()}: {error.strerror}")


def cache_for(function: Callable[..., Any], variant: object = None) -> Any:
    """No hash covers what a module that is not ours imports, or what a closure holds, unless that
    is given as its `variant`."""
    is_covered = function.__module__.startswith("warlang") and (variant or not function.__closure__)
    return KernelCache(function, variant) if is_covered else NullCache()
