"""`warlang.sweep`"""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

from warlang.api.scenario import Scenario
from warlang.compiler.frontend import load_model
from warlang.compiler.model import Overrides
from warlang.evolution.budget import Budget
from warlang.games.teams import listed
from warlang.games.values import as_text, as_texts
from warlang.progress import notebook_meter
from warlang.runs import names
from warlang.runs.destination import Destination
from warlang.runs.request import Request, reloader, with_any_opponents
from warlang.sweeps.outcome import Sweep, SweepRun
from warlang.sweeps.session import SweepOptions, run_sweep

Subject = Scenario | str | PathLike[str]


def sweep(
    scenarios: Subject | Iterable[Subject],
    *,
    vary: Mapping[str, Iterable[object]] | None = None,
    runs: int | None = None,
    seed: int | None = None,
    workers: int | None = None,
    method: str | None = None,
    options: Mapping[str, object] | None = None,
    against: str | Iterable[str] | None = None,
    out: str | PathLike[str] | None = None,
    resume: bool = False,
    scheduler: str | None = None,
    report: bool = True,
    progress: Callable[[SweepRun, int, int], None] | None = None,
    **budget: Any,
) -> Sweep:
    """Evolve each scenario `runs` times for each combination of the values in `vary`.

    A name in `vary` is an option of the method, a constant, `against`, `from` or `method`. Nothing
    is kept on disk unless `out` names a folder. `budget` is as for `Scenario.evolve`.
    """
    if any(isinstance(values, str) for values in (vary or {}).values()):
        raise TypeError("each value of `vary` must be a list of values, not one string")
    subjects = [scenarios] if isinstance(scenarios, Scenario | str | PathLike) else scenarios
    loaders = [
        reloader(each.model)
        if isinstance(each, Scenario)
        else with_any_opponents(partial(load_model, Path(each)))
        for each in subjects
    ]
    opponents = ", ".join(map(str, listed(against))) or None
    overrides = Overrides(method=method, options=as_texts(options), against=opponents)
    request = Request(seed, Budget(**budget), overrides)
    texts = {name: list(map(as_text, values)) for name, values in (vary or {}).items()}
    destination = Destination.given(names.SWEEP_RECORD, out, resume)
    how = SweepOptions(workers, scheduler, progress or notebook_meter().show_sweep, report)
    return run_sweep(loaders, request, texts, runs, destination, how)
