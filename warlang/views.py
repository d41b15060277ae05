"""How objects show themselves, without importing the reports and exports that are built on them.

The package's `__init__` fills these in.
"""

from collections.abc import Callable
from typing import Any

# From an object to its text, by name: "notebook" is a fragment of HTML, "page" is a whole report,
# and "svg" is a picture of a controller.
RENDERERS: dict[str, Callable[[Any], str]] = {}


class ShownAsHtml:
    __slots__ = ()

    def _repr_html_(self) -> str:
        return RENDERERS["notebook"](self)
