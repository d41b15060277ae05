"""Draws and varies the combinations of values that teams choose. Each is one that `keep` allows."""

from contextlib import suppress
from random import Random

from warlang.compiler.choosing import AS_STATED, Choosing
from warlang.evolution.breeding.offspring import Offspring
from warlang.evolution.rounds import UNKNOWN
from warlang.runtime.worlds.ranges import Range, TooManyCombinationsError

MOST_TRIES = 2_000  # to mend one combination
VARIED_SHARE = 0.3  # of the children that have controllers too
ANOTHER_CHANGE = 0.35  # the chance of one more after each
LEAP = 0.25  # the chance that a change is to any value, and not to one close by
MOST_RIVALS = 24  # values, of which the closest is taken


def any_combination(choosing: Choosing, chance: Random) -> float:
    ranges = chance.sample(choosing.ranges, len(choosing.ranges))
    wanted = {each.index: chance.randrange(each.count) for each in ranges}
    return mended(choosing, wanted, choosing.start)


def neighbour(choosing: Choosing, number: float, chance: Random) -> float:
    """One constant changes, or a few. Others give way if `keep` needs that."""
    ranges, old = chance.sample(choosing.ranges, len(choosing.ranges)), choosing.combination(number)
    wanted = {each.index: old[each.index] for each in ranges}
    for each in (each for each in ranges if each.count > 1):
        wanted[each.index] = other_choice(each, old[each.index], chance)
        if chance.random() >= ANOTHER_CHANGE:
            break
    return mended(choosing, wanted, number)


def other_choice(among: Range, old: int, chance: Random) -> int:
    def gap(choice: int) -> float:
        new, was = among.values[choice], among.values[old]
        if isinstance(new, tuple) and isinstance(was, tuple):
            return abs(new[0] - was[0]) + abs(new[1] - was[1])
        return 0 if isinstance(new, str) else abs(choice - old)

    rivals = 1 if chance.random() < LEAP else min(among.count, MOST_RIVALS)
    others = [(old + chance.randrange(1, among.count)) % among.count for _ in range(rivals)]
    return min(others, key=gap)


def mended(choosing: Choosing, wanted: dict[int, int], otherwise: float) -> float:
    with suppress(TooManyCombinationsError):
        return next(choosing.allowed(wanted, MOST_TRIES))
    return otherwise


def vary_choices(choosing: Choosing, children: Offspring, seed: int, spared: int) -> None:
    """A new team gets any combination, and some children get a neighbour of their parent's."""
    chance, numbers = Random(seed), children.nodes["value"]
    for child, root in list(enumerate(children.starts[:-1].tolist()))[spared:]:
        if numbers[root] == AS_STATED:
            numbers[root] = any_combination(choosing, chance)
        elif chance.random() < VARIED_SHARE:
            numbers[root] = neighbour(choosing, numbers[root], chance)
            children.fingerprints[child] = UNKNOWN
