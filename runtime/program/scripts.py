"""Picks the rules of a base that play, and puts them in the order in which they are tried."""

import numpy as np

from warlang.runtime.chance import uniform
from warlang.runtime.native.jit import inlined, inner
from warlang.runtime.program.controller import Kind

WHOLE_BASE = 0  # as a script's size: a fixed script, with every rule


@inlined
def weight_of(rule: np.void, default_weight: float) -> float:
    return rule["value"] if rule["value"] > 0 else default_weight


@inlined
def outranks(genome: np.ndarray, rule: int, other: int, default_weight: float) -> bool:
    """Fallbacks come last. Then it goes by priority, by weight, and by order in the file."""
    if genome[rule]["production"] != genome[other]["production"]:
        return genome[rule]["production"] == Kind.RULE.value
    if genome[rule + 1]["value"] != genome[other + 1]["value"]:
        return genome[rule + 1]["value"] > genome[other + 1]["value"]
    weight = weight_of(genome[rule], default_weight)
    other_weight = weight_of(genome[other], default_weight)
    return weight > other_weight if weight != other_weight else rule < other


@inner
def draw_script(
    owner: np.void,
    genome: np.ndarray,
    extents: np.ndarray,
    root: int,
    size: int,
    default_weight: float,
    script: np.ndarray,
) -> int:
    """Put the nodes of a script's rules in `script`, best first, and return how many there are.

    It has every fallback, and `size` other rules drawn from `owner`'s stream in proportion to
    weight, without replacement.
    """
    count, chosen, rule = genome[root]["children"], 0, root + 1
    for index in range(count):
        script[index] = rule
        if size == WHOLE_BASE or genome[rule]["production"] == Kind.FALLBACK.value:
            script[index], script[chosen] = script[chosen], script[index]
            chosen += 1
        rule = extents[rule]["end"]
    for _ in range(min(size, count - chosen)):
        total = 0.0
        for index in range(chosen, count):
            total += weight_of(genome[script[index]], default_weight)
        left, pick = uniform(owner) * total, chosen
        while pick < count - 1:
            left -= weight_of(genome[script[pick]], default_weight)
            if left < 0:
                break
            pick += 1
        script[pick], script[chosen] = script[chosen], script[pick]
        chosen += 1
    for index in range(1, chosen):
        place = index
        while place and outranks(genome, script[place], script[place - 1], default_weight):
            script[place], script[place - 1] = script[place - 1], script[place]
            place -= 1
    return chosen
