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

CHILD = np.dtype([("length", np.int64), ("fingerprint", np.uint64)])


class Output(NamedTuple):
    """Room for the children from number `first` on. Each has its own, so any thread may make it."""

    first: int
    nodes: np.ndarray  # NODE[child, node]
    children: np.ndarray  # CHILD[child]

    def gathered(self) -> np.ndarray:
        """The children's nodes, end to end."""
        nodes = np.empty(np.add.reduce(self.children["length"]), NODE)
        gather(self.nodes, self.children, nodes)
        return nodes


@frozen(eq=False)
class Offspring(Genomes):
    """Children. One that is sure to play just as a parent did has that parent's fingerprint."""

    fingerprints: np.ndarray  # or UNKNOWN


@inlined
def drafts_at(workspace: int) -> tuple[np.void, np.void]:
    """A child and its mate."""
    return record_at(workspace, 0, DRAFT), record_at(workspace, 1, DRAFT)


@inner
def store_child(draft: np.void, output: Output, number: int, fingerprint: np.uint64) -> None:
    """Mend the draft, and make it that child. `fingerprint` is its parent's, or UNKNOWN."""
    mend(draft)
    index = number - output.first
    copy_nodes(draft["nodes"], 0, start_of(output.nodes[index]), 0, draft["length"])
    child = output.children[index]
    child["length"] = draft["length"]
    child["fingerprint"] = fingerprint * np.uint64(draft["is_neutral"] != 0)


@lean_kernel
def gather(rows: np.ndarray, children: np.ndarray, nodes: np.ndarray) -> None:
    used = 0
    for index in range(len(children)):
        copy_nodes(start_of(rows[index]), 0, start_of(nodes), used, children[index]["length"])
        used += children[index]["length"]
