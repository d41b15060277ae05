"""Loads generated code as modules, whose machine code is cached like any other kernel's."""

import hashlib
import sys
import tempfile
from functools import cache, lru_cache
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType

from filelock import FileLock

from warlang.runtime.native.cache import cache_folder
from warlang.runtime.native.jit import RUNTIME, source_hash


@cache
def scratch_folder() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="warlang-")


@lru_cache(maxsize=256)
def load(world: str, source: str) -> ModuleType:
    digest = hashlib.sha256(
        (source_hash(RUNTIME / "worlds" / world) + source).encode()
    ).hexdigest()[:24]
    # Each has a folder to itself, because a kernel's cache is keyed on its neighbours.
    folder = cache_folder(f"generated/{digest}") or Path(scratch_folder().name) / digest
    folder.mkdir(exist_ok=True)
    path = folder / "code.py"
    with FileLock(folder / "lock"):
        if not path.exists() or path.read_text() != source:
            path.write_text(source)
    spec = spec_from_file_location(f"warlang_generated_{digest}", path)
    assert spec is not None and spec.loader is not None
    # Numba finds a cached kernel's module by name.
    sys.modules[spec.name] = module = module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
