"""Loads generated code as modules, whose machine code is cached like any other kernel's."""

import sys
from functools import lru_cache
from importlib.abc import SourceLoader
from importlib.util import module_from_spec, spec_from_loader
from types import ModuleType

from warlang.storage.cache import key_of


class TextLoader(SourceLoader):
    def __init__(self, source: str) -> None:
        self.source = source

    def get_filename(self, fullname: str) -> str:
        return f"{fullname}.py"

    def get_data(self, path: str) -> bytes:
        return self.source.encode()


def name_of(source: str) -> str:
    return f"warlang_generated_{key_of(source)}"


@lru_cache(maxsize=256)
def load(source: str) -> ModuleType:
    name = name_of(source)
    spec = spec_from_loader(name, TextLoader(source))
    assert spec is not None and spec.loader is not None
    # Numba finds a cached kernel's module by name.
    sys.modules[name] = module = module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
