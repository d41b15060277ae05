"""The runs that a sweep is made of."""

from collections.abc import Sequence
from itertools import product
from math import prod
from pathlib import Path

from attrs import evolve, frozen

from warlang.compiler.genetics.typed_grammar import plan_of
from warlang.compiler.model import Model
from warlang.grammar.problems import WarError
from warlang.runs.destination import safe_name
from warlang.runs.folder import Folder
from warlang.runs.names import RUN_RECORD
from warlang.runs.request import Loader, Request
from warlang.runtime.evaluation.seeds import MAX_SEED
from warlang.sweeps.settings import Values, Variations, settings_of

MAX_RUNS = 100_000
MOST_PAGES = 12  # A page takes about a second, so only the first runs get one.


@frozen(eq=False)
class Job:
    name: str  # of its folder
    setting: int  # the number of its file and values, which its repeats share
    repeat: int
    values: Values
    model: Model
    request: Request
    has_page: bool


def jobs_of(
    loaders: Sequence[Loader], request: Request, vary: Variations, runs: int, pages: int
) -> list[Job]:
    """Every setting is checked before any run starts. More repeats only add to the end."""
    assert request.seed is not None
    if not loaders or runs < 1 or not all(vary.values()):
        raise ValueError(
            "a sweep needs a scenario, a run, and a value for each name that it varies"
        )
    if (total := len(loaders) * runs * prod(map(len, vary.values()))) > MAX_RUNS:
        raise WarError(f"this sweep has {total:,} runs, but the limit is {MAX_RUNS:,}")
    if "generations" in vary and request.budget.is_stated:
        raise WarError("a budget would override the `generations` that are varied; give only one")
    settings = [each for load in loaders for each in settings_of(load, request, vary)]
    budgets = [request.budget.or_default(plan_of(each.model)) for each in settings]
    jobs: list[Job] = []
    for repeat, (number, setting) in product(range(runs), enumerate(settings)):
        seed = (request.seed + repeat) & MAX_SEED
        words = [Path(setting.model.name).stem, *map("=".join, setting.values.items())]
        name = f"{len(jobs) + 1:03}-{safe_name('-'.join(words))}"
        asked = Request(seed, budgets[number], setting.overrides)
        jobs.append(
            Job(name, number, repeat + 1, setting.values, setting.model, asked, len(jobs) < pages)
        )
    return jobs


def with_stored_seeds(jobs: Sequence[Job], parent: Path) -> list[Job]:
    """A run that has begun keeps its seed, and the next of its setting counts on from there."""
    found, following = [], dict[int, int]()
    for job in jobs:
        with Folder(parent / job.name, RUN_RECORD).reading_record() as record:
            seed = record["seed"] if record else following.get(job.setting, job.request.seed or 0)
            found.append(evolve(job, request=evolve(job.request, seed=seed)))
            following[job.setting] = (seed + 1) & MAX_SEED
    return found
