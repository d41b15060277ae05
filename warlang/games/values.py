"""Python values as `.war` text, for constants and options."""

from collections.abc import Mapping
from decimal import Decimal


def as_text(value: object) -> str:
    """A Python value as `.war` text. A pair is a range, as for `depth`."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, tuple):
        return "..".join(map(as_text, value))
    return format(Decimal(str(value)), "f") if isinstance(value, float) else str(value)


def as_texts(values: Mapping[str, object] | None) -> dict[str, str]:
    return {name: as_text(value) for name, value in (values or {}).items()}
