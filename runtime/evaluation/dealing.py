"""Gives a game the values of its ranges, by writing each number that depends on them in place."""

from collections.abc import Sequence
from math import prod

import numpy as np

from warlang.runtime.chance import fraction_of, subkey
from warlang.runtime.evaluation.seeds import derived_seed
from warlang.runtime.native.jit import inlined, inner, kernel
from warlang.runtime.native.memory import array_in, numbers_at, numbers_in, record_in
from warlang.runtime.worlds.game import Patch
from warlang.runtime.worlds.ranges import Range

RANGE_PURPOSE = 6
NOT_GIVEN = -1

RANGE = np.dtype(
    [
        ("key", np.uint64),  # from its name, so that no other range affects what it draws
        ("count", np.int64),
        ("stated", np.int64),
        ("is_chosen", np.int64),
        ("given", np.int64),  # a choice that the next game takes in place of a draw, or NOT_GIVEN
        ("choice", np.int64),
    ]
)
# A number in a game's memory. Its place in `tables` is `start` plus each factor's share.
PATCH = np.dtype([(name, np.int64) for name in ("offset", "type", "start", "first", "end")])
FACTOR = np.dtype([("range", np.int64), ("stride", np.int64)])
NUMBER_TYPES = [np.dtype(np.int32), np.dtype(np.int64), np.dtype(np.float64)]
INT32, INT64, FLOAT64 = range(3)


def packed_ranges(ranges: Sequence[Range]) -> np.ndarray:
    rows = [
        (derived_seed(0, each.name), each.count, each.stated, each.is_chosen, NOT_GIVEN, 0)
        for each in ranges
    ]
    return np.array(rows, RANGE)


def packed_patches(patches: Sequence[Patch]) -> dict[str, np.ndarray]:
    """The arrays of a workspace. The units of one `place` line share their tables."""
    rows, factors, tables, known = [], list[tuple[int, int]](), list[float](), {}
    for patch in patches:
        number, sizes = patch.number, [len(each.values) for each in patch.number.ranges]
        if id(number) not in known:
            known[id(number)] = len(tables), len(factors), len(factors) + len(sizes)
            factors += [(each.index, prod(sizes[n + 1 :])) for n, each in enumerate(number.ranges)]
            tables += number.table
        rows.append((patch.offset, NUMBER_TYPES.index(patch.type), *known[id(number)]))
    return {
        "patches": np.array(rows, PATCH),
        "factors": np.array(factors, FACTOR),
        "tables": np.array(tables, np.float64),
    }


@inlined
def drawn_choice(range: np.void, seed: np.uint64) -> int:
    if range["is_chosen"]:
        return range["stated"]
    return int(fraction_of(subkey(subkey(seed, RANGE_PURPOSE), range["key"])) * range["count"])


@kernel
def drawn_choices(ranges: np.ndarray, seeds: np.ndarray, choices: np.ndarray) -> None:
    """Fill in `choices[game, range]`, as games with these seeds would draw them."""
    for game in range(len(seeds)):
        for index in range(len(ranges)):
            choices[game, index] = drawn_choice(ranges[index], seeds[game])


def choices_of(ranges: Sequence[Range], seeds: np.ndarray, draws: bool) -> np.ndarray:
    """By [game, range]."""
    choices = np.tile(np.array([each.stated for each in ranges], np.int64), (len(seeds), 1))
    if draws and ranges:
        drawn_choices(packed_ranges(ranges), np.array(seeds, np.uint64), choices)
    return choices


@inner
def deal(space: np.void, seed: np.uint64, draws: int) -> None:
    ranges, patches = array_in(space, "ranges"), array_in(space, "patches")
    # The team's node has the chosen values as the digits of one number, or 0 for those stated.
    digits = np.int64(record_in(space, "nodes", 0)["value"]) - 1
    for index in range(len(ranges)):
        each = ranges[index]
        each["choice"] = drawn_choice(each, seed) if draws else each["stated"]
        if each["is_chosen"] and digits >= 0:
            digits, each["choice"] = digits // each["count"], digits % each["count"]
        if each["given"] != NOT_GIVEN:
            each["choice"], each["given"] = each["given"], NOT_GIVEN
    for index in range(len(patches)):
        patch = patches[index]
        place, address = patch["start"], space["game"] + patch["offset"]
        for at in range(patch["first"], patch["end"]):
            factor = record_in(space, "factors", at)
            place += ranges[factor["range"]]["choice"] * factor["stride"]
        number = numbers_in(space, "tables")[place]
        if patch["type"] == INT32:
            numbers_at(address, np.int32)[0] = np.int32(number)
        elif patch["type"] == INT64:
            numbers_at(address, np.int64)[0] = np.int64(number)
        else:
            numbers_at(address, np.float64)[0] = number
