"""Finds a world's modules by name, so that only the world in use is loaded.

A world is a folder here with four modules:

- `vocabulary` has `VOCABULARY`.
- `senses` has the `STATE` dtype, which begins with `GAME_FIELDS`, and the kernels that the
  vocabulary's code calls.
- `events` has `VALUES`, which names the values of each kind of event, and `WORDS`, which has an
  enum for each value that stands for a word.
- `engine` has `prepare(setup) -> Arena` and two callbacks over the same `reset`, `decide`,
  `apply` and `advance`: `play` loops over them for a whole game, and `step` calls one. `SERVICES`
  lists the other callbacks that every game needs.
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


def events_of(world: str) -> ModuleType:
    return import_module(f"warlang.runtime.worlds.{world}.events")
