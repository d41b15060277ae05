"""The runs that a sweep is made of."""

from collections.abc import Mapping, Sequence
from itertools import product
from math import prod
from pathlib import Path

from attrs import evolve, frozen

from warlang.compiler.genetics.methods import METHODS
from warlang.compiler.genetics.typed_grammar import plan_of
from warlang.compiler.model import Model, Overrides
from warlang.compiler.wording import did_you_mean, listing
from warlang.grammar import syntax
from warlang.grammar.errors.problems import WarError
from warlang.runs.folder import safe_name
from warlang.runs.request import Request
from warlang.runs.session import Loader
from warlang.runtime.evaluation.seeds import MAX_SEED

MAX_RUNS = 100_000

Variations = Mapping[str, Sequence[str]]


@frozen(eq=False)
class Job:
    name: str  # of its folder
    setting: int  # the number of its file and values, which its repeats share
    repeat: int
    values: Mapping[str, str]
    model: Model
    request: Request


def jobs_of(loaders: Sequence[Loader], request: Request, vary: Variations, runs: int) -> list[Job]:
    """Every setting is checked before any run starts.

    Seeds count up through all the settings before the next repeat, so more repeats can be added.
    """
    assert request.seed is not None
    if not loaders or runs < 1 or not all(vary.values()):
        raise ValueError(
            "a sweep needs a scenario, a run, and a value for each name that it varies"
        )
    if (total := len(loaders) * runs * prod(map(len, vary.values()))) > MAX_RUNS:
        raise WarError(f"this sweep has {total:,} runs, but the limit is {MAX_RUNS:,}")
    if "generations" in vary and request.budget.is_stated:
        raise WarError("a budget would override the `generations` that are varied; give only one")
    settings = []
    for load in loaders:
        base = load(request.overrides)
        for chosen in product(*vary.values()):
            values = dict(zip(vary, chosen, strict=True))
            overrides = varied(base, request.overrides, values)
            settings.append((values, overrides, load(overrides) if values else base))
    jobs: list[Job] = []
    for repeat, (setting, (values, overrides, model)) in product(range(runs), enumerate(settings)):
        seed = (request.seed + len(jobs)) & MAX_SEED
        words = [Path(model.name).stem, *(f"{name}={value}" for name, value in values.items())]
        name = f"{len(jobs) + 1:03}-{safe_name('-'.join(words))}"
        asked = Request(seed, request.budget.or_default(plan_of(model)), overrides)
        jobs.append(Job(name, setting, repeat + 1, values, model, asked))
    return jobs


def varied(base: Model, overrides: Overrides, values: Mapping[str, str]) -> Overrides:
    constants = [
        each.name.text for each in base.standalone.declarations if isinstance(each, syntax.Let)
    ]
    method = METHODS.get(values.get("method", ""), METHODS[plan_of(base).method])
    options = [option.name for option in method.options]
    for name, value in values.items():
        if name in options and name in constants:
            raise WarError(
                f"{base.name}: `{name}` is both a constant and an option of the method\n"
                "hint: rename the constant"
            )
        if name in options:
            overrides = evolve(overrides, options={**overrides.options, name: value})
        elif name in constants:
            overrides = evolve(overrides, constants={**overrides.constants, name: value})
        elif name == "against":
            overrides = evolve(overrides, against=value)
        elif name == "method":
            overrides = evolve(overrides, method=value)
        else:
            known = [*options, *constants, "against", "method"]
            raise WarError(
                f"{base.name}: cannot vary `{name}`: it is not a constant, `against`, or an "
                f"option of `method {method.name}`\nhint: {variation_hint(name, known)}"
            )
    return overrides


def variation_hint(name: str, known: Sequence[str]) -> str:
    for method in METHODS.values():
        if name in method.defaults():
            return f"`method {method.name}` has it, so add `--method {method.name}`"
    return did_you_mean(name, known) or f"you can vary {listing(known)}"
