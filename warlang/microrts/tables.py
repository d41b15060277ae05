"""Turns a MicroRTS unit table into the declarations of a scenario."""

import re
from pathlib import Path

from warlang.api.importer import OwnTable
from warlang.grammar.problems import WarError
from warlang.microrts.traces import read_table
from warlang.microrts.translation import Catalogue
from warlang.runtime.worlds.setup import UnitType

TIMES = ("made_in", "move", "attack", "harvest")


def own_table(path: Path) -> OwnTable:
    try:
        catalogue = Catalogue(read_table(path))
        units = [declaration(each, catalogue) for each in catalogue.types]
    except WarError as error:
        raise WarError(f"{path}: {error}") from None
    return OwnTable(
        declarations=(*units, f"clash {catalogue.clash.name.lower()}"),
        types={each.name: each for each in catalogue.types},
        resources=tuple(name for name, each in catalogue.stated.items() if each.is_resource),
    )


def declaration(kind: UnitType, catalogue: Catalogue) -> str:
    if not re.fullmatch(r"[A-Za-z_]\w*", kind.name, re.ASCII):
        raise WarError(f"`{kind.name}` cannot name a type\nhint: use letters, digits and `_`")
    stats = {name: f"{value}{' ticks' * (name in TIMES)}" for name, value in kind.stats.items()}
    if "damage" in stats and (most := stats.pop("max_damage")) != stats["damage"]:
        stats["damage"] += f"..{most}"
    for name, unstated in (("carry", "1"), ("cost", "0")):
        if stats.get(name) == unstated:
            del stats[name]
    if "stores" in stats:
        stats["stores"] = "true"
    if kind.makes:
        stats["makes"] = ", ".join(catalogue.types[each].name for each in kind.makes)
    if catalogue.stated[kind.name].is_resource:
        stats = {"hp": stats["hp"]}
    return f"unit {kind.name} {{ {', '.join(map(' '.join, stats.items()))} }}"
