"""Times in words, in the unit of their world."""

from warlang.compiler.wording import base_unit, plural
from warlang.runtime.worlds.registry import vocabulary_of
from warlang.runtime.worlds.setup import Setup


def time_unit(setup: Setup) -> str:
    return base_unit(vocabulary_of(setup.world).time) or ""


def duration(setup: Setup, time: int) -> str:
    unit = time_unit(setup)
    return plural(time, "tick") if unit == "ticks" else f"{time:,} {unit}"


def moment(setup: Setup, time: int) -> str:
    return f"tick {time:,}" if time_unit(setup) == "ticks" else duration(setup, time)
