"""Events as tables: columns of whole numbers or words, with rows sorted by `id` and `time`."""

from typing import Any

import numpy as np

Table = dict[str, np.ndarray]
MISSING = -1


def table(ids: np.ndarray, times: np.ndarray, **columns: np.ndarray) -> Table:
    """The rows must come in order of time for each id."""
    order = np.argsort(ids, kind="stable")
    every = {"id": ids, "time": times, **columns}
    return {name: np.rint(column[order]).astype(np.int64) for name, column in every.items()}


def rows(source: Table, chosen: np.ndarray) -> Table:
    return {name: column[chosen] for name, column in source.items()}


def records(source: Table, *names: str) -> list[Any]:
    return list(zip(*(source[name].tolist() for name in names), strict=True))


def of_kinds(events: np.ndarray, *kinds: int) -> np.ndarray:
    return events.take(np.flatnonzero(np.isin(events["kind"], kinds)))


def by_unit(events: np.ndarray, kind: int, *names: str) -> Table:
    """The events of one kind, with names for their first values."""
    chosen = of_kinds(events, kind)
    columns = dict(zip(names, chosen["values"].T, strict=False))
    return table(chosen["unit"], chosen["time"], **columns)


def changes(source: Table, *names: str) -> Table:
    """Only the rows that differ from the one before in their id or in a column named."""
    differs = np.arange(len(source["id"])) == 0
    for name in ("id", *names):
        differs[1:] |= source[name][1:] != source[name][:-1]
    return rows(source, differs)


def worded(source: Table, words: list[str]) -> Table:
    """Words for each row, kept only where they change."""
    found = {"id": source["id"], "time": source["time"], "words": np.array(words, object)}
    return changes(found, "words")


def latest(source: Table, column: str, time: int) -> dict[int, Any]:
    """By id, the value in its last row at or before `time`."""
    past = rows({"id": source["id"], column: source[column]}, source["time"] <= time)
    is_last = np.diff(past["id"], append=MISSING) != 0
    return dict(zip(past["id"][is_last].tolist(), past[column][is_last].tolist(), strict=True))
