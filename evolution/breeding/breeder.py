"""The buffers that growth and variation work in, and the children that come out."""

from collections.abc import Sequence
from typing import Any, cast

import numpy as np

from warlang.compiler.genetics.typed_grammar import Symbol, TypedGrammar
from warlang.compiler.methods import LIMITS
from warlang.evolution.breeding.choices import vary_choices
from warlang.evolution.breeding.draft import DRAFT, SITE
from warlang.evolution.breeding.growth import HOLE, grow, grow_team
from warlang.evolution.breeding.offspring import CHILD, Offspring, Output, drafts_at, store_child
from warlang.evolution.breeding.tables import Tables, tabulate
from warlang.evolution.rounds import UNKNOWN
from warlang.runtime.chance import subkey
from warlang.runtime.native.block import Block, array_of
from warlang.runtime.native.jit import kernel
from warlang.runtime.native.jobs import shared
from warlang.runtime.native.memory import address_of
from warlang.runtime.native.threads import ThreadPool, Workspaces
from warlang.runtime.program.controller import Node, expanded_size
from warlang.runtime.program.genome import NODE, Genomes, decode

BUFFERS = {"nodes": NODE, "sites": SITE, "graft": NODE, "holes": HOLE}
WORKSPACE = np.dtype(
    [(name, array_of(item)) for name, item in {"drafts": DRAFT, **BUFFERS}.items()]
)
BATCH_NODES = 1 << 21
CHILDREN_AT_A_TIME = 4  # that a thread takes on
CHILDREN_PER_THREAD = 16  # the fewest for which another thread is worth its overhead


class Workspace:
    """One thread's room to make children in."""

    def __init__(self, tables: Tables, blank: np.ndarray, capacity: int) -> None:
        self.tables = tables  # After Ctrl-C a helper may read them when the breeder is gone.
        self.block = Block(WORKSPACE, dict.fromkeys(BUFFERS, 2 * capacity) | {"drafts": 2})
        self.drafts = self.block.array("drafts")  # a child and its mate
        self.drafts[:], self.address = blank, address_of(self.drafts)
        for name in BUFFERS:
            self.drafts[name] = [address_of(each) for each in np.split(self.block.array(name), 2)]


class Breeder:
    """Each controller that it makes is within the method's `max_size` and `max_depth`."""

    def __init__(
        self, grammar: TypedGrammar, starts: Sequence[Node] = (), threads: ThreadPool | None = None
    ) -> None:
        """`starts` are teams that it must have room for, whatever their size."""
        plan, self.grammar, self.threads = grammar.plan, grammar, threads or ThreadPool(1)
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
        self.own = Workspace(self.tables, blank, self.capacity)  # for the calling thread alone
        self.drafts = self.own.drafts

    def admits(self, team: Node) -> bool:
        """Whether it is well typed, and fits in a workspace."""
        sizes = map(expanded_size, team.children)
        return self.grammar.fits(Symbol.TEAM, team) and max(sizes) <= self.largest

    def breed(self, count: int, job: Any, seed: int, *arguments: Any, spared: int = 0) -> Offspring:
        """Run a `shared` job for each child, which takes an `Output`, the seed and the arguments.

        Children are made a batch at a time, so that memory follows their real sizes. The first
        few may be `spared` any change to what they choose.
        """
        # After Ctrl-C a helper may go on working in these, which must then not be used again.
        workspaces, rows = vars(self).pop("kept_buffers", None) or self.new_buffers()
        threads = min(self.threads.size, max(count // CHILDREN_PER_THREAD, 1))
        while len(workspaces.owners) < threads:
            added = Workspace(self.tables, self.blank, self.capacity)
            workspaces = Workspaces([*workspaces.owners, added])
        children, batches = np.empty(count, CHILD), []
        for first in range(0, count, len(rows)):
            output = Output(first, rows, children[first : first + len(rows)])
            numbers = range(first, first + len(output.children), CHILDREN_AT_A_TIME)
            self.threads.share(job, numbers, (output, seed, *arguments), workspaces, threads)
            batches.append(output.gathered())
        self.kept_buffers = workspaces, rows
        starts = np.zeros(count + 1, np.int64)
        np.add.accumulate(children["length"], out=starts[1:])
        nodes = batches[0] if len(batches) == 1 else Genomes.of(batches).nodes
        offspring = Offspring(nodes, starts, children["fingerprint"])
        if choosing := self.grammar.plan.choosing:
            vary_choices(choosing, offspring, seed, spared)
        return offspring

    def new_buffers(self) -> tuple[Workspaces, np.ndarray]:
        batch = max(2, BATCH_NODES // self.capacity // 2 * 2)  # even, for pairs
        return Workspaces([self.own]), np.empty((batch, self.capacity), NODE)

    def sample(self, count: int, seed: int, depths: tuple[int, int] = (2, 6)) -> Offspring:
        """New teams, ramped half-and-half."""
        return self.breed(count, sample_team, seed, *depths)

    def grow(self, symbol: int, seed: int, depth: int = 3) -> Node:
        """A new subtree of at most `depth` levels, or of as few as the symbol allows."""
        about = self.tables.symbols[symbol]
        depth = max(depth, int(about["least_depth"]))
        length = grow_graft(self.drafts, seed, int(symbol), depth)
        if not length:
            raise ValueError(f"nothing can be grown for symbol {symbol}")
        return decode(self.own.block.array("graft")[:length])


@kernel
def grow_graft(drafts: np.ndarray, seed: int, symbol: int, depth: int) -> int:
    draft = drafts[0]
    draft["stream"], draft["graft_length"] = subkey(seed, symbol), 0
    grow(draft, symbol, 1, depth, draft["max_size"])
    return draft["graft_length"]


@shared
def sample_team(
    workspace: int, number: int, _: int, output: Output, seed: int, shallowest: int, deepest: int
) -> bool:
    draft = drafts_at(workspace)[0]
    draft["stream"] = subkey(seed, number)
    depth = shallowest + number // 2 % (deepest - shallowest + 1)
    is_full = number % 2 == 1
    grow_team(draft, depth if is_full else shallowest, depth)
    store_child(draft, output, number, np.uint64(UNKNOWN))
    return True
