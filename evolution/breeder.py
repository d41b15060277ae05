"""The buffers that growth and variation work in, and the children that come out."""

from collections.abc import Sequence
from typing import Any, cast

import numpy as np
from attrs import frozen

from warlang.compiler.genetics.typed_grammar import Symbol, TypedGrammar
from warlang.compiler.methods import LIMITS
from warlang.evolution.draft import DRAFT, SITE
from warlang.evolution.growth import BUD, grow, grow_team
from warlang.evolution.mending import emit_mended
from warlang.evolution.rounds import UNKNOWN
from warlang.evolution.tables import tabulate
from warlang.runtime.chance import subkey
from warlang.runtime.native.crew import Crew
from warlang.runtime.native.jit import kernel
from warlang.runtime.native.memory import address_of
from warlang.runtime.program.controller import Node, expanded_size
from warlang.runtime.program.genome import NODE, Genomes, decode

NURSERY_NODES = 1 << 21
CHILDREN_PER_THREAD = 48  # with fewer to make, waking it costs more than it saves

# A kernel and its own arguments. It also takes a nursery's drafts before them, and after them the
# number of its first child and the arrays to fill: nodes, starts and fingerprints.
Making = tuple[Any, ...]
Litter = tuple[bytes, np.ndarray]  # nodes and starts


@frozen(eq=False)
class Brood(Genomes):
    """Children. One that is sure to play just as a parent did has that parent's fingerprint."""

    fingerprints: np.ndarray  # or UNKNOWN

    def first(self, count: int) -> "Brood":
        return Brood(self.nodes, self.starts[: count + 1], self.fingerprints[:count])


class Nursery:
    """One thread's room to make children in."""

    def __init__(self, blank: np.ndarray, capacity: int, litter: int) -> None:
        self.drafts = blank.repeat(2)  # a child and its mate
        self.buffers = {
            name: [np.zeros(capacity, dtype) for _ in self.drafts]
            for name, dtype in {"nodes": NODE, "sites": SITE, "graft": NODE, "buds": BUD}.items()
        }
        for name, buffers in self.buffers.items():
            self.drafts[name] = [address_of(each) for each in buffers]
        self.nodes = np.empty(litter * capacity, NODE)

    def fill(self, making: Making, first: int, fingerprints: np.ndarray) -> Litter:
        kernel, *arguments = making
        starts = np.zeros(len(fingerprints) + 1, np.int64)
        kernel(self.drafts, *arguments, first, self.nodes, starts, fingerprints)
        return bytes(self.nodes.view(np.uint8)[: starts[-1] * NODE.itemsize].data), starts


class Breeder:
    """Each controller that it makes is within the method's `max_size` and `max_depth`."""

    def __init__(
        self, grammar: TypedGrammar, starts: Sequence[Node] = (), crew: Crew | None = None
    ) -> None:
        """`starts` are teams that it must have room for, whatever their size."""
        plan, self.crew = grammar.plan, crew or Crew(1)
        max_size, max_depth = (cast(int, plan.options.get(o.name, o.default)) for o in LIMITS)
        self.tables = tabulate(grammar, max_depth)
        self.max_size = max(max_size, grammar.least_of_symbol[Symbol.CONTROLLER].size)
        started = [
            expanded_size(each) for team in (*plan.starts, *starts) for each in team.children
        ]
        self.largest = max([self.max_size, *started])
        self.capacity = 1 + self.largest * len(plan.members)
        self.blank = blank = np.zeros(1, DRAFT)
        for table in ("shapes", "symbols", "slots", "choices", "values", "accepts"):
            blank[table] = address_of(getattr(self.tables, table))
        if self.tables.barred.any():
            blank["barred"] = address_of(self.tables.barred)
        blank["type_count"] = self.tables.barred.shape[-1]
        blank["production_count"] = len(grammar.productions)
        blank["members"], blank["max_size"] = len(plan.members), self.max_size
        self.litter = max(2, NURSERY_NODES // self.capacity // 2 * 2)  # even, for pairs
        self.nurseries = [Nursery(blank, self.capacity, self.litter)]
        self.drafts = self.nurseries[0].drafts

    def breed(self, count: int, *making: Any) -> Brood:
        """Make children a litter at a time, so that memory follows their real sizes.

        A child depends only on its number, so it does not matter which thread makes it.
        """
        hands = min(self.crew.size, max(count // CHILDREN_PER_THREAD, 1))
        size = min(self.litter, 2 * (count // (2 * hands) + 1))
        while len(self.nurseries) < hands:
            self.nurseries.append(Nursery(self.blank, self.capacity, self.litter))
        fingerprints, litters = np.full(count, UNKNOWN, np.uint64), dict[int, Litter]()
        unclaimed = iter(range(0, count, size))

        def work(nursery: Nursery) -> None:
            for first in unclaimed:
                litters[first] = nursery.fill(making, first, fingerprints[first : first + size])

        # After Ctrl-C a helper may go on working in its nursery, which must then not be used again.
        nurseries, self.nurseries = self.nurseries, self.nurseries[:1]
        self.crew.share(work, nurseries[:hands])
        self.nurseries = nurseries
        nodes, starts = bytearray(), np.zeros(count + 1, np.int64)
        for first in range(0, count, size):
            made, bounds = litters.pop(first)
            starts[first : first + size + 1] = starts[first] + bounds
            nodes += made
        return Brood(np.frombuffer(nodes, NODE), starts, fingerprints)

    def sample(self, count: int, seed: int, depths: tuple[int, int] = (2, 6)) -> Brood:
        """New teams, ramped half-and-half."""
        return self.breed(count, sample_teams, seed, *depths)

    def grow(self, symbol: int, seed: int, depth: int = 3) -> Node:
        """A new subtree of at most `depth` levels, or of as few as the symbol allows."""
        about = self.tables.symbols[symbol]
        depth = max(depth, int(about["least_depth"]))
        length = grow_graft(self.drafts, seed, int(symbol), depth)
        if not length:
            raise ValueError(f"nothing can be grown for symbol {symbol}")
        return decode(self.nurseries[0].buffers["graft"][0][:length])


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
    _fingerprints: np.ndarray,
) -> None:
    draft = drafts[0]
    for index in range(len(starts) - 1):
        number = first + index
        draft["stream"] = subkey(seed, number)
        depth = shallowest + number // 2 % (deepest - shallowest + 1)
        is_full = number % 2 == 1
        grow_team(draft, depth if is_full else shallowest, depth)
        emit_mended(draft, nodes, starts, index)
