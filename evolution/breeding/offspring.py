"""Where the jobs that breed put their children, and how those are gathered."""

from typing import NamedTuple

import numpy as np
from attrs import frozen

from warlang.evolution.breeding.draft import DRAFT
from warlang.evolution.breeding.repair import mend
from warlang.runtime.native.copying import start_of
from warlang.runtime.native.jit import inlined, inner, lean_kernel
from warlang.runtime.native.memory import record_at
from warlang.runtime.program.copying import copy_nodes
from warlang.runtime.program.genome import NODE, Genomes

BIRTH = np.dtype([("length", np.int64), ("fingerprint", np.uint64)])


class Litter(NamedTuple):
    """Room for the children from number `first` on. Each has its own, so any thread may make it."""

    first: int
    nodes: np.ndarray  # NODE[child, node]
    births: np.ndarray  # BIRTH[child]


@frozen(eq=False)
class Brood(Genomes):
    """Children. One that is sure to play just as a parent did has that parent's fingerprint."""

    fingerprints: np.ndarray  # or UNKNOWN

    @classmethod
    def from_litter(cls, litter: Litter) -> "Brood":
        starts = np.zeros(len(litter.births) + 1, np.int64)
        np.add.accumulate(litter.births["length"], out=starts[1:])
        nodes = np.empty(starts[-1], NODE)
        gather(litter.nodes, nodes, starts)
        return cls(nodes, starts, litter.births["fingerprint"])

    @classmethod
    def joined(cls, broods: list["Brood"]) -> "Brood":
        nodes = Genomes.of([brood.nodes for brood in broods]).nodes
        starts = np.concatenate([[0], *(np.diff(brood.starts) for brood in broods)]).cumsum()
        fingerprints = np.concatenate([brood.fingerprints for brood in broods])
        return cls(nodes, starts, fingerprints)

    def first(self, count: int) -> "Brood":
        return Brood(self.nodes, self.starts[: count + 1], self.fingerprints[:count])


@inlined
def drafts_at(nursery: int) -> tuple[np.void, np.void]:
    """A child and its mate."""
    return record_at(nursery, 0, DRAFT), record_at(nursery, 1, DRAFT)


@inner
def deliver(draft: np.void, litter: Litter, number: int, fingerprint: np.uint64) -> None:
    """Mend the draft, and make it that child. `fingerprint` is its parent's, or UNKNOWN."""
    mend(draft)
    index = number - litter.first
    copy_nodes(draft["nodes"], 0, start_of(litter.nodes[index]), 0, draft["length"])
    birth = litter.births[index]
    birth["length"] = draft["length"]
    birth["fingerprint"] = fingerprint * np.uint64(draft["is_neutral"] != 0)


@lean_kernel
def gather(children: np.ndarray, nodes: np.ndarray, starts: np.ndarray) -> None:
    """Lay the children end to end."""
    for index in range(len(starts) - 1):
        length = starts[index + 1] - starts[index]
        copy_nodes(start_of(children[index]), 0, start_of(nodes), starts[index], length)
