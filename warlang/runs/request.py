"""What was asked of a run or a sweep, apart from the scenario's own text."""

from collections.abc import Callable, Container, Mapping
from functools import partial
from operator import index
from typing import Any

from attrs import asdict, evolve, field, frozen
from attrs.converters import optional

from warlang.compiler.frontend import model_from_text
from warlang.compiler.genetics.typed_grammar import plan_of
from warlang.compiler.genetics.writer import scenario_text
from warlang.compiler.limits import MAX_PLANS
from warlang.compiler.methods import METHODS
from warlang.compiler.model import Model, Overrides
from warlang.compiler.scenarios import joined
from warlang.evolution.budget import Budget
from warlang.games.opponents import facing, is_reference
from warlang.games.values import as_texts, split_list
from warlang.grammar.problems import WarError
from warlang.runtime.evaluation.seeds import MAX_SEED
from warlang.runtime.program.controller import Kind

Loader = Callable[[Overrides], Model]


def reloader(model: Model) -> Loader:
    return with_any_opponents(partial(reloaded, model))


def reloaded(model: Model, overrides: Overrides) -> Model:
    if overrides == Overrides():
        return model
    changed = model_from_text(scenario_text(model), model.name, overrides=overrides)
    return changed.with_others_of(model)


def with_any_opponents(load: Loader) -> Loader:
    """A loader for searches, whose `against` may also name other files and runs."""

    def load_facing(overrides: Overrides) -> Model:
        if not (opponents := split_list(overrides.against or "")):
            return load(evolve(overrides, against=None))
        # The method may not suit the file's own opponents, so it comes in with the new ones.
        model = load(Overrides(overrides.constants, side=overrides.side))
        if all(is_reference(model, each) for each in opponents):
            return load(overrides)
        model, against = facing(model, opponents)
        return reloaded(model, evolve(overrides, constants={}, against=against))

    return lambda overrides: joined(load_facing(overrides))


def refuse_ignored_options(model: Model, asked: Container[str]) -> None:
    """Only of those that are asked for now, since a folder must open whatever it was given."""
    plan = plan_of(model)
    for option in METHODS[plan.method].options:
        reason = option.why_ignored(plan.options, "rules" if plan.kind is Kind.RULES else "tree")
        if reason and option.name in asked:
            raise WarError(f"the option `{option.name}` would be ignored {reason}")


def is_seed(_request: object, _attribute: object, seed: int | None) -> None:
    if seed is not None and not 0 <= seed <= MAX_SEED:
        raise ValueError(f"`seed` must be a whole number from 0 to {MAX_SEED}, not {seed!r}")


def is_plan_count(_request: object, _attribute: object, plans: int | None) -> None:
    if plans is not None and not 1 <= plans <= MAX_PLANS:
        raise ValueError(f"`plans` must be a whole number from 1 to {MAX_PLANS}, not {plans!r}")


@frozen
class Request:
    seed: int | None = field(default=None, converter=optional(index), validator=is_seed)
    budget: Budget = field(factory=Budget)
    overrides: Overrides = field(factory=Overrides)
    plans: int | None = field(default=None, converter=optional(index), validator=is_plan_count)

    def to_json(self) -> dict[str, Any]:
        return asdict(self, filter=lambda field, value: field.name != "plans" or value is not None)

    @classmethod
    def from_json(cls, record: Mapping[str, Any]) -> "Request":
        stored = record["overrides"]
        method, against = (stored[name] and str(stored[name]) for name in ("method", "against"))
        overrides = Overrides(
            constants=as_texts(stored["constants"]),
            method=method,
            options=as_texts(stored["options"]),
            against=against,
            primitives=str(stored.get("primitives") or "") or None,
            side=str(stored.get("side") or "") or None,
            aim=str(stored.get("aim") or "") or None,
        )
        return cls(
            index(record["seed"]), Budget(**record["budget"]), overrides, record.get("plans")
        )

    @property
    def setting(self) -> str:
        """What it changes in the file, in words."""
        given = self.overrides
        lists = {"against": given.against, "from": given.primitives, "aim": given.aim}
        changes = {**given.constants, **given.options, **lists}
        return ", ".join(f"{name} = {value}" for name, value in changes.items() if value)

    def continuing(self, earlier: "Request") -> "Request":
        """Whatever is not asked for now is as it was."""
        now, then = self.overrides, earlier.overrides
        overrides = Overrides(
            constants={**then.constants, **now.constants},
            method=now.method or then.method,
            options={**then.options, **now.options},
            against=now.against or then.against,
            primitives=now.primitives or then.primitives,
            side=now.side or then.side,
            aim=now.aim or then.aim,
        )
        budget = self.budget
        if not budget.is_stated:
            budget = evolve(
                earlier.budget,
                until_win=budget.until_win or earlier.budget.until_win,
                target=earlier.budget.target if budget.target is None else budget.target,
            )
        seed = earlier.seed if self.seed is None else self.seed
        return Request(seed, budget, overrides, self.plans or earlier.plans)
