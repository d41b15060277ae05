"""Random streams (SplitMix64). A stream is keyed by what it is for, never by who draws from it."""

import numpy as np

from warlang.runtime.native.jit import inlined

# Any record with this field can draw.
STREAM_FIELD = ("stream", np.uint64)
STREAM = np.dtype([STREAM_FIELD])

GOLDEN_GAMMA = np.uint64(0x9E3779B97F4A7C15)


@inlined
def scramble(bits: np.uint64) -> np.uint64:
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@inlined
def subkey(key: np.uint64, part: int) -> np.uint64:
    """The key of a stream of its own for each `part`, such as a purpose or an index."""
    return scramble(scramble(np.uint64(key) + GOLDEN_GAMMA) + np.uint64(part))


@inlined
def fraction_of(key: np.uint64) -> float:
    """The number in [0, 1) that a key gives."""
    return float(scramble(key) >> np.uint64(11)) * 2.0**-53


@inlined
def uniform(owner: np.void) -> float:
    """The next number in [0, 1) from `owner`'s stream."""
    owner["stream"] += GOLDEN_GAMMA
    return fraction_of(owner["stream"])


@inlined
def below(owner: np.void, bound: int) -> int:
    """The next whole number in [0, bound) from `owner`'s stream."""
    return int(uniform(owner) * bound)
