"""Python values as text: `.war` text for constants and options, and CSV for tables."""

import csv
import io
from collections.abc import Iterable, Mapping
from decimal import Decimal


def as_text(value: object) -> str:
    """A Python value as `.war` text. A pair is a range, as for `depth`."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, list | range):
        return f"[{', '.join(map(as_text, value))}]"
    if isinstance(value, tuple):
        return "..".join(map(as_text, value))
    return format(Decimal(str(value)), "f") if isinstance(value, float) else str(value)


def as_texts(values: Mapping[str, object] | None) -> dict[str, str]:
    return {name: as_text(value) for name, value in (values or {}).items()}


def csv_text(rows: Iterable[Iterable[object]]) -> str:
    csv.writer(text := io.StringIO(), lineterminator="\n").writerows(rows)
    return text.getvalue()


def split_list(text: str) -> list[str]:
    """A comma inside brackets belongs to its item, as in `Cap(40 km, false), Rush`."""
    items, depth = [""], 0
    for character in text:
        depth += (character in "([{") - (character in ")]}")
        if character == "," and depth <= 0:
            items.append("")
        else:
            items[-1] += character
    return [item.strip() for item in items if item.strip()]
