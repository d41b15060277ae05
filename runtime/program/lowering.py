"""Turns a controller's genome into rows of a jump table. Nothing is JIT-compiled for it."""

import numpy as np

from warlang.runtime.native.jit import inlined, inner
from warlang.runtime.program.controller import TRAITS, Kind, Trait
from warlang.runtime.worlds.game import FIND, FIND_PLAIN, FINISHED, LOOP, ORDER, TEST

# What `measure` finds out about each node of a genome.
EXTENT = np.dtype(
    [
        ("end", np.int64),  # the node after its subtree
        ("rows", np.int64),  # with repeats expanded
        ("size", np.int64),  # nodes that a reader sees, with repeats expanded
        ("operands", np.int64),  # where its arguments go among the operands
    ]
)

# A subtree that is yet to be lowered. There are never more of these than rows.
TASK = np.dtype(
    [
        ("node", np.int32),
        ("first_row", np.int32),
        ("on_success", np.int32),
        ("on_failure", np.int32),
        ("result", np.int32),
        ("step", np.int32),  # of an action in it
        ("owner", np.int32),  # the leaf or rule that it belongs to, or -1 for none yet
    ]
)


@inlined
def is_call(kind: int) -> bool:
    return TRAITS[kind] & Trait.CALL.value != 0


@inner
def measure(genome: np.ndarray, kinds: np.ndarray, extents: np.ndarray) -> None:
    """Fill an EXTENT for each node. A genome needs no more operands than it has nodes."""
    operands = 0
    for index in range(len(genome) - 1, -1, -1):
        node, extent = genome[index], extents[index]
        kind = kinds[node["production"]]
        end, rows, size = index + 1, 0, 0
        for _ in range(node["children"]):
            rows += extents[end]["rows"]
            size += extents[end]["size"]
            end = extents[end]["end"]
        if kind == Kind.REPEAT.value:
            rows, size = rows * int(node["value"]), size * int(node["value"])
        if is_call(kind):
            extent["operands"] = operands
            operands += node["children"]
            rows, size = rows + 1, 0
        extent["end"], extent["size"] = end, size + (TRAITS[kind] & Trait.COUNTED.value != 0)
        # A script ends in a row to fail at, and an `until` in one that loops.
        extent["rows"] = rows + (kind == Kind.RULES.value or kind == Kind.UNTIL.value)


@inlined
def write_jump(row: np.void, step: int, node: int, on_success: int, on_failure: int) -> None:
    """A row without a primitive of its own."""
    row["production"], row["step"], row["node"] = Kind.NEVER.value, step, node
    row["operands"], row["result"], row["visited"] = 0, 0, 0
    row["on_success"], row["on_failure"] = on_success, on_failure


@inlined
def push(
    tasks: np.ndarray, count: int, parent: tuple[int, int], node: int, rows: tuple[int, int, int]
) -> int:
    task = tasks[count]
    task["node"] = node
    task["step"], task["owner"] = parent
    task["first_row"], task["on_success"], task["on_failure"] = rows
    return count + 1


@inner
def lower(
    genome: np.ndarray,
    kinds: np.ndarray,
    extents: np.ndarray,
    root: int,
    script: np.ndarray,
    tasks: np.ndarray,
    rows: np.ndarray,
    first_row: int,
    operands: np.ndarray,
) -> int:
    """Write the controller at node `root` from `first_row` on, and return the row after it.

    For a rule base, `script` has the nodes of the rules to try, in order.
    """
    root_kind = kinds[genome[root]["production"]]
    count, end_row = 0, first_row
    if root_kind == Kind.RULES.value:
        for rule in script:
            after = end_row + extents[rule]["rows"]
            count = push(tasks, count, (ORDER, np.int64(rule)), rule, (end_row, FINISHED, after))
            end_row = after
        write_jump(rows[end_row], TEST, -1, FINISHED, FINISHED)
        end_row += 1
    else:
        count = push(tasks, count, (ORDER, -1), root + 1, (first_row, FINISHED, FINISHED))
        end_row += extents[root]["rows"]

    while count:
        count -= 1
        task = tasks[count]
        index, at, result = np.int64(task["node"]), np.int64(task["first_row"]), task["result"]
        on_success, on_failure = np.int64(task["on_success"]), np.int64(task["on_failure"])
        step, owner = np.int64(task["step"]), np.int64(task["owner"])
        node = genome[index]
        kind = kinds[node["production"]]
        end = at + extents[index]["rows"]
        if is_call(kind):
            owner = index if owner < 0 else owner
            slot, child = extents[index]["operands"], index + 1
            row = rows[end - 1]
            row["production"], row["operands"], row["result"] = node["production"], slot, 0
            row["on_success"], row["on_failure"] = on_success, on_failure
            row["node"], row["visited"], row["step"] = owner - root, 0, TEST
            if kind == Kind.TARGET.value:
                row["step"], row["result"] = FIND if node["children"] else FIND_PLAIN, result
            elif kind == Kind.DRAWN_TARGET.value:
                row["step"], row["result"] = FIND, result
            elif kind == Kind.ACTION.value:
                row["step"] = step
                if step == ORDER and root_kind != Kind.TREE.value:
                    row["on_success"] = FINISHED
            for argument in range(slot, slot + node["children"]):
                operands[argument] = genome[child]["value"]
                after = at + extents[child]["rows"]
                if after > at:
                    count = push(tasks, count, (step, owner), child, (at, after, after))
                    tasks[count - 1]["result"] = argument
                at, child = after, extents[child]["end"]
        elif kind == Kind.NOT.value or kind == Kind.NEGATE.value:
            count = push(tasks, count, (step, owner), index + 1, (at, on_failure, on_success))
        elif kind == Kind.UNTIL.value:
            test = extents[index + 1]
            body = at + test["rows"]
            count = push(tasks, count, (step, owner), index + 1, (at, on_success, body))
            count = push(tasks, count, (step, owner), test["end"], (body, end - 1, on_failure))
            write_jump(rows[end - 1], LOOP, index - root, at, on_failure)
        else:
            tries_next = kind == Kind.SELECTOR.value or kind == Kind.OR.value
            child = index + 1
            while at < end:
                after = at + extents[child]["rows"]
                if after == end:
                    count = push(tasks, count, (step, owner), child, (at, on_success, on_failure))
                elif tries_next:
                    count = push(tasks, count, (step, owner), child, (at, on_success, after))
                elif after > at:
                    child_step = TEST if kind == Kind.THEN.value else step
                    count = push(tasks, count, (child_step, owner), child, (at, after, on_failure))
                at, child = after, extents[child]["end"]
                if child == extents[index]["end"]:
                    child = index + 1  # the next round of a repeat
    return end_row
