"""The buffers that growth and variation work in, and the children that come out."""

from collections.abc import Callable, Sequence
from typing import cast

import numpy as np
from attrs import frozen

from warlang.compiler.genetics.methods import LIMITS
from warlang.compiler.genetics.typed_grammar import Symbol, TypedGrammar
from warlang.evolution.draft import DRAFT, SITE
from warlang.evolution.growth import BUD, grow, grow_team
from warlang.evolution.mending import emit_mended
from warlang.evolution.rounds import UNKNOWN
from warlang.evolution.tables import tabulate
from warlang.runtime.chance import subkey
from warlang.runtime.native.jit import kernel
from warlang.runtime.native.memory import address_of
from warlang.runtime.program.controller import Node, expanded_size
from warlang.runtime.program.genome import NODE, Genomes, decode

NURSERY_NODES = 1 << 21


@frozen(eq=False)
class Brood(Genomes):
    """Children. One that is sure to play just as a parent did has that parent's fingerprint."""

    fingerprints: np.ndarray  # or UNKNOWN

    def first(self, count: int) -> "Brood":
        return Brood(self.nodes, self.starts[: count + 1], self.fingerprints[:count])


# Fills (nodes, starts, fingerprints) with the children from a given number on.
Fill = Callable[[int, np.ndarray, np.ndarray, np.ndarray], None]


class Breeder:
    """Each controller that it makes is within the method's `max_size` and `max_depth`."""

    def __init__(self, grammar: TypedGrammar, starts: Sequence[Node] = ()) -> None:
        """`starts` are teams that it must have room for, whatever their size."""
        plan = grammar.plan
        max_size, max_depth = (cast(int, plan.options.get(o.name, o.default)) for o in LIMITS)
        self.tables = tabulate(grammar, max_depth)
        self.max_size = max(max_size, grammar.least_of_symbol[Symbol.CONTROLLER].size)
        started = [
            expanded_size(each) for team in (*plan.starts, *starts) for each in team.children
        ]
        self.largest = max([self.max_size, *started])
        self.capacity = 1 + self.largest * len(plan.members)
        self.drafts = np.zeros(2, DRAFT)  # a child and its mate
        for table in ("shapes", "symbols", "slots", "choices", "values", "accepts"):
            self.drafts[table] = address_of(getattr(self.tables, table))
        if self.tables.barred.any():
            self.drafts["barred"] = address_of(self.tables.barred)
        self.drafts["type_count"] = self.tables.barred.shape[-1]
        self.drafts["production_count"] = len(grammar.productions)
        self.drafts["members"], self.drafts["max_size"] = len(plan.members), self.max_size
        self.buffers = {
            name: [np.zeros(self.capacity, dtype) for _ in self.drafts]
            for name, dtype in {"nodes": NODE, "sites": SITE, "graft": NODE, "buds": BUD}.items()
        }
        for name, buffers in self.buffers.items():
            self.drafts[name] = [address_of(each) for each in buffers]
        self.litter = max(2, NURSERY_NODES // self.capacity // 2 * 2)  # even, for pairs
        self.nursery = np.empty(self.litter * self.capacity, NODE)

    def breed(self, count: int, fill: Fill) -> Brood:
        """Make children a litter at a time, so that memory follows their real sizes."""
        nodes, starts = bytearray(), np.zeros(count + 1, np.int64)
        fingerprints = np.full(count, UNKNOWN, np.uint64)
        for first in range(0, count, self.litter):
            stop = min(first + self.litter, count)
            bounds, offset = starts[first : stop + 1], starts[first]
            bounds[0] = 0
            fill(first, self.nursery, bounds, fingerprints[first:stop])
            nodes += self.nursery.view(np.uint8)[: bounds[-1] * NODE.itemsize].data
            bounds += offset
        return Brood(np.frombuffer(nodes, NODE), starts, fingerprints)

    def sample(self, count: int, seed: int, depths: tuple[int, int] = (2, 6)) -> Brood:
        """New teams, ramped half-and-half."""

        def fill(first: int, nodes: np.ndarray, starts: np.ndarray, _: np.ndarray) -> None:
            sample_teams(self.drafts, seed, *depths, first, nodes, starts)

        return self.breed(count, fill)

    def grow(self, symbol: int, seed: int, depth: int = 3) -> Node:
        """A new subtree of at most `depth` levels, or of as few as the symbol allows."""
        about = self.tables.symbols[symbol]
        depth = max(depth, int(about["least_depth"]))
        length = grow_graft(self.drafts, seed, int(symbol), depth)
        if not length:
            raise ValueError(f"nothing can be grown for symbol {symbol}")
        return decode(self.buffers["graft"][0][:length])


@kernel
def grow_graft(drafts: np.ndarray, seed: int, symbol: int, depth: int) -> int:
    draft = drafts[0]
    draft["stream"], draft["graft_length"] = subkey(seed, symbol), 0
    grow(draft, symbol, 1, depth, draft["max_size"])
    return draft["graft_length"]


@kernel
def sample_teams(
    drafts: np.ndarray,
    seed: int,
    shallowest: int,
    deepest: int,
    first: int,
    nodes: np.ndarray,
    starts: np.ndarray,
) -> None:
    draft = drafts[0]
    for index in range(len(starts) - 1):
        number = first + index
        draft["stream"] = subkey(seed, number)
        depth = shallowest + number // 2 % (deepest - shallowest + 1)
        is_full = number % 2 == 1
        grow_team(draft, depth if is_full else shallowest, depth)
        emit_mended(draft, nodes, starts, index)
