"""Strategy-game scenarios as text, and the evolution of tactics for them."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from warlang.version import VERSION as __version__

if TYPE_CHECKING:
    from warlang.bases import combine, weaken
    from warlang.controllers import Controller
    from warlang.grammar.problems import WarError
    from warlang.learning import Learning
    from warlang.results import Result, Results
    from warlang.runs import Run
    from warlang.scenario import Scenario, load, loads
    from warlang.sweeps import sweep

# Each is imported on first use, so that `warc check` does not wait for NumPy and Numba.
_HOMES = {
    "Controller": "controllers",
    "Learning": "learning",
    "Result": "results",
    "Results": "results",
    "Run": "runs",
    "Scenario": "scenario",
    "WarError": "grammar.problems",
    "combine": "bases",
    "load": "scenario",
    "loads": "scenario",
    "sweep": "sweeps",
    "weaken": "bases",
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
