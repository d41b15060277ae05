"""Finds a world's modules by name, so that only the world in use is loaded.

A world is a folder here with three modules:

- `vocabulary` has `VOCABULARY`.
- `senses` has the `STATE` dtype, which begins with `GAME_FIELDS`, and the kernels that the
  vocabulary's code calls.
- `engine` has `prepare(setup) -> Arena` and two callbacks over the same `reset`, `decide`,
  `apply` and `advance`: `play` loops over them for a whole game, and `step` calls one.
"""

from importlib import import_module
from types import ModuleType

from warlang.runtime.worlds.vocabulary import Vocabulary

WORLDS = ("grid", "air")
DEFAULT_WORLD = "grid"


def vocabulary_of(world: str) -> Vocabulary:
    return import_module(f"warlang.runtime.worlds.{world}.vocabulary").VOCABULARY


def engine_of(world: str) -> ModuleType:
    return import_module(f"warlang.runtime.worlds.{world}.engine")
