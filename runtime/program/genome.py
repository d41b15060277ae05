"""Controllers as prefix-order arrays, in which every subtree is a slice."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate

import numpy as np
from attrs import evolve, frozen

from warlang.runtime.program.controller import Node

NODE = np.dtype(
    [
        ("production", np.int32),
        ("children", np.int32),
        ("value", np.float64),
        # Notes on a leaf or a rule, and no part of the controller. 0 means no, or not known.
        ("dormant", np.int16),  # its games never reached it
        ("unfailing", np.int16),  # it never failed in them
    ]
)


def prefix_order(root: Node) -> Iterator[Node]:
    pending = [root]
    while pending:
        node = pending.pop()
        yield node
        pending.extend(reversed(node.children))


def encode(root: Node) -> np.ndarray:
    fields = [
        (node.production, len(node.children), node.value, 0, 0) for node in prefix_order(root)
    ]
    return np.array(fields, NODE)


def marked_idle(genome: np.ndarray) -> np.ndarray:
    """The genome, noted as never reached and never failing, until its games show otherwise."""
    genome["dormant"] = genome["unfailing"] = 1
    return genome


def decode(genome: np.ndarray) -> Node:
    built: list[Node] = []
    for production, count, value, _, _ in reversed(genome.tolist()):
        children = tuple([built.pop() for _ in range(count)]) if count else ()
        built.append(Node(production, value, children))
    return built[0]


@frozen(eq=False)
class Genomes:
    """Many genomes end to end. Number i is `nodes[starts[i]:starts[i + 1]]`."""

    nodes: np.ndarray  # NODE
    starts: np.ndarray  # int64, one more than there are genomes

    @classmethod
    def of(cls, genomes: Sequence[np.ndarray]) -> "Genomes":
        # Joining bytes avoids NumPy's slow comparison of structured dtypes.
        return cls.of_bytes([each.tobytes() for each in genomes])

    @classmethod
    def encoded(cls, roots: Iterable[Node]) -> "Genomes":
        return cls.of([encode(root) for root in roots])

    @classmethod
    def of_bytes(cls, genomes: Sequence[bytes]) -> "Genomes":
        starts = np.fromiter(accumulate(map(len, genomes), initial=0), np.int64, len(genomes) + 1)
        return cls(np.frombuffer(bytearray().join(genomes), NODE), starts // NODE.itemsize)

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __getitem__(self, index: int) -> np.ndarray:
        return self.nodes[self.starts[index] : self.starts[index + 1]]

    def __iter__(self) -> Iterator[np.ndarray]:
        return (self[index] for index in range(len(self)))

    def followed_by(self, others: "Genomes") -> "Genomes":
        end = self.starts[-1]
        nodes = Genomes.of([self.nodes[:end], others.nodes]).nodes
        return Genomes(nodes, np.concatenate((self.starts[:-1], others.starts + end)))

    def first(self, count: int) -> "Genomes":
        return evolve(self, starts=self.starts[: count + 1])
