"""Strategy-game scenarios as text, and the evolution of tactics for them."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from warlang.version import VERSION as __version__

if TYPE_CHECKING:
    from warlang.api.bases import combine, weaken
    from warlang.api.controllers import Controller
    from warlang.api.learning import Learning
    from warlang.api.results import Result, Results
    from warlang.api.scenario import Scenario, load, loads
    from warlang.grammar.errors.problems import WarError
    from warlang.runs import Run
    from warlang.sweeps import sweep

# Each is imported on first use, so that `warc check` does not wait for NumPy and Numba.
_HOMES = {
    "Controller": "api.controllers",
    "Learning": "api.learning",
    "Result": "api.results",
    "Results": "api.results",
    "Run": "runs",
    "Scenario": "api.scenario",
    "WarError": "grammar.errors.problems",
    "combine": "api.bases",
    "load": "api.scenario",
    "loads": "api.scenario",
    "sweep": "sweeps",
    "weaken": "api.bases",
}
__all__ = [
    "Controller", "Learning", "Result", "Results", "Run", "Scenario", "WarError", "__version__",
    "combine", "load", "loads", "sweep", "weaken",
]  # fmt: skip


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'warlang' has no attribute {name!r}")
    return getattr(import_module(f"warlang.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
