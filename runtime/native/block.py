"""One piece of memory that holds a record and, after it, arrays of any length.

The record says where each array starts by its offset, so a copy of the bytes is a copy of it all.
Kernels take the record alone, and reach the arrays with `numbers_in` and `record_in`.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

CACHE_LINE = 64


def array_of(item: Any) -> np.dtype:
    """The type of a field that stands for an array. `item` takes no room, and tells its type."""
    return np.dtype([("start", np.int64), ("length", np.int64), ("item", item, (0,))])


def whole_lines(size: int) -> int:
    return -(-size // CACHE_LINE) * CACHE_LINE


class Block:
    def __init__(self, header: np.dtype, lengths: Mapping[str, int]) -> None:
        """All zero. `lengths` has an entry for each of the header's arrays."""
        self.extents: dict[str, slice] = {}
        end = header.itemsize
        for name in header.names or ():
            if "item" in (header[name].names or ()):
                start = whole_lines(end)
                end = start + int(lengths[name]) * header[name]["item"].base.itemsize
                self.extents[name] = slice(start, end)
        # The system hands out zeroed pages as they are touched, so unused room costs nothing.
        room = np.zeros(end + CACHE_LINE, np.uint8)
        self.memory = room[-room.ctypes.data % CACHE_LINE :][:end]
        self.header = self.memory[: header.itemsize].view(header)
        for name, extent in self.extents.items():
            self.header[name]["start"], self.header[name]["length"] = extent.start, lengths[name]

    def offset_of(self, part: np.ndarray) -> int:
        """Where a view of this memory starts."""
        return part.ctypes.data - self.memory.ctypes.data

    def array(self, name: str) -> np.ndarray:
        return self.memory[self.extents[name]].view(self.header.dtype[name]["item"].base)
