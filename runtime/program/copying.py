"""Copies runs of a genome's nodes, inside kernels."""

from warlang.runtime.native.copying import move_bytes
from warlang.runtime.native.jit import inlined
from warlang.runtime.program.genome import NODE

NODE_BYTES = NODE.itemsize


@inlined
def copy_nodes(source: int, first: int, target: int, place: int, count: int) -> None:
    """Copy between the NODE arrays at two addresses, which may be the same."""
    move_bytes(target + place * NODE_BYTES, source + first * NODE_BYTES, count * NODE_BYTES)
