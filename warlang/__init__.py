"""Strategy-game scenarios as text, and the evolution of tactics for them."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from warlang.version import VERSION as __version__
from warlang.views import RENDERERS

if TYPE_CHECKING:
    from warlang.api.bases import combine, weaken
    from warlang.api.importer import import_map
    from warlang.api.scenario import Scenario, load, loads
    from warlang.api.sweeping import sweep
    from warlang.games.controllers import Controller
    from warlang.games.learning import Learning
    from warlang.games.results import Result, Results
    from warlang.games.tournament import Tournament
    from warlang.grammar.problems import WarError
    from warlang.microrts.replays import Replay, replay
    from warlang.runs import Run
    from warlang.studies.outcome import Study

# Each is imported on first use, so that `warc check` does not wait for NumPy and Numba.
_HOMES = {
    "Controller": "games.controllers",
    "Learning": "games.learning",
    "Replay": "microrts.replays",
    "Result": "games.results",
    "Results": "games.results",
    "Run": "runs",
    "Scenario": "api.scenario",
    "Study": "studies.outcome",
    "Tournament": "games.tournament",
    "WarError": "grammar.problems",
    "combine": "api.bases",
    "import_map": "api.importer",
    "load": "api.scenario",
    "loads": "api.scenario",
    "replay": "microrts.replays",
    "sweep": "api.sweeping",
    "weaken": "api.bases",
}
__all__ = [
    "Controller", "Learning", "Replay", "Result", "Results", "Run", "Scenario", "Study",
    "Tournament", "WarError", "__version__", "combine", "import_map", "load", "loads",
    "replay", "sweep", "weaken",
]  # fmt: skip

RENDERERS.update(
    notebook=lambda shown: import_module("warlang.report.pages.notebook").notebook_html(shown),
    page=lambda shown: import_module("warlang.report.pages.writing").page_of(shown, True).html(),
    svg=lambda controller: import_module("warlang.export").to_svg(controller),
)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'warlang' has no attribute {name!r}")
    return getattr(import_module(f"warlang.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
