"""When a search ends."""

from math import inf, isfinite
from typing import Any

from attrs import Attribute, evolve, field, frozen
from attrs.converters import optional

from warlang.compiler.model import Plan

DEFAULT_EVALUATIONS = 500_000
# In the units of `work_per_decision`. Unlike a time limit, it ends at the same candidate on every
# machine. Racing's takes about a minute on two cores, and the others' a sixth of that.
DEFAULT_WORK, RACING_WORK = 6 * 10**9, 36 * 10**9
FINISHING_SHARES = 0.1, 0.5  # the least and the most of `seconds` that the search leaves over


def positive(_budget: object, attribute: "Attribute[Any]", value: float | None) -> None:
    if value is not None and not 0 < value < inf:
        raise ValueError(f"`{attribute.name}` must be a number above 0, not {value!r}")


def finite(_budget: object, attribute: "Attribute[Any]", value: float | None) -> None:
    if value is not None and not isfinite(value):
        raise ValueError(f"`{attribute.name}` must be a finite number, not {value!r}")


def whole(value: float | None) -> int | None:
    """People write budgets such as `5e5`."""
    if value is not None and value % 1 != 0:
        raise ValueError(f"a budget must be a whole number, not {value!r}")
    return None if value is None else int(value)


@frozen
class Budget:
    """The search ends at the first of these that it reaches. Only the default has `work`."""

    evaluations: int | None = field(default=None, converter=whole, validator=positive)
    generations: int | None = field(default=None, converter=whole, validator=positive)
    seconds: float | None = field(default=None, converter=optional(float), validator=positive)
    work: int | None = field(default=None, converter=whole, validator=positive)
    until_win: bool = False
    games: int | None = field(default=None, converter=whole, validator=positive)
    target: float | None = field(default=None, converter=optional(float), validator=finite)

    def search_seconds(self, finishing: float) -> float:
        """Those that are left for searching, if confirming and testing may take so many."""
        if not self.seconds:
            return inf
        fewest, most = (share * self.seconds for share in FINISHING_SHARES)
        return self.seconds - min(max(finishing, fewest), most)

    def finishing_seconds(self, searched: float) -> float:
        """Those that are left for confirming and testing, after so many of searching."""
        if not self.seconds:
            return inf
        return max(self.seconds - searched, FINISHING_SHARES[0] * self.seconds)

    @property
    def is_stated(self) -> bool:
        return any((self.evaluations, self.generations, self.seconds, self.games, self.work))

    def or_default(self, plan: Plan) -> "Budget":
        if self.is_stated:
            return self
        if generations := plan.options.get("generations"):
            assert isinstance(generations, int | float)
            return evolve(self, generations=int(generations))
        work = RACING_WORK if plan.method in ("racing", "choices") else DEFAULT_WORK
        return evolve(self, evaluations=DEFAULT_EVALUATIONS, work=work)
