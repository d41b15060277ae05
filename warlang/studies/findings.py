"""What a study finds out about each controller. Conditions are checked on fresh games."""

from collections.abc import Callable, Iterator, Sequence
from math import hypot
from typing import Any

import numpy as np
from attrs import frozen

from warlang.studies.conditions import Condition, condition_for
from warlang.studies.curves import Even, evens
from warlang.studies.design import sobol_points
from warlang.studies.samples import CLEAR, Estimate, Sample, error_of, is_clear, win_ratio
from warlang.studies.shares import FEWEST_POINTS, Pair, Share, Shares, shares_of

FRESH_POOL = 1 << 16  # points, among which those inside a condition and outside it are picked
FEWEST_FRESH, MOST_FRESH = 100, 500  # games on either side of a condition
TELLING_SHARE = 0.05

# From some controllers' numbers and points, to new games' wins by [controller, point, opponent].
Player = Callable[[Sequence[int], np.ndarray], np.ndarray]


@frozen
class Failure:
    condition: Condition
    share: float  # of the ranges, in which it holds
    inside: Estimate  # win ratios, in fresh games
    outside: Estimate
    games: int  # that were fresh

    @property
    def coverage(self) -> float:
        """The share of all the games not won in which the condition holds."""
        lost = self.share * (1 - self.inside.value)
        return lost / (lost + (1 - self.share) * (1 - self.outside.value))


@frozen
class Lead:
    """Where a controller wins more than every other."""

    condition: Condition
    share: float
    inside: Estimate  # in fresh games
    rival: str  # the next best there
    rivals: Estimate


@frozen
class Findings:
    control: str
    games: int
    wins: int
    win_interval: tuple[float, float]
    worst_tenth: Estimate | None  # its win ratio in the tenth of the ranges that suits it least
    factors: Sequence[Share]  # the strongest first
    pair: Pair | None
    unexplained: float
    even: Sequence[Even]
    failure: Failure | None
    lead: Lead | None

    @property
    def win_ratio(self) -> float:
        return self.wins / self.games

    @property
    def overall(self) -> Estimate:
        return Estimate(self.win_ratio, *self.win_interval)

    @property
    def fails_when(self) -> str | None:
        return str(self.failure.condition) if self.failure else None

    @property
    def best_when(self) -> str | None:
        return str(self.lead.condition) if self.lead else None

    def summary(self) -> dict[str, Any]:
        """What `--json` prints of it."""
        failure, lead, pair, worst = self.failure, self.lead, self.pair, self.worst_tenth
        return {
            **{name: getattr(self, name) for name in ("control", "games", "wins")},
            **self.overall.named("win_ratio", "win"),
            **(worst.named("worst_tenth") if worst else {"worst_tenth": None}),
            "factors": [
                {"name": name, **first.named("first_order"), **total.named("total")}
                for name, first, total in self.factors
            ],
            "pair": pair and {"names": list(pair.names), **pair.share.named("share")},
            "unexplained": self.unexplained,
            "even": [{"name": e.name, **e.at.named("value"), "unit": e.unit} for e in self.even],
            "fails_when": self.fails_when,
            "failure": failure
            and {
                **{name: getattr(failure, name) for name in ("share", "coverage", "games")},
                **failure.inside.named("inside"),
                **failure.outside.named("outside"),
            },
            "best_when": self.best_when,
            "lead": lead
            and {"share": lead.share, "rival": lead.rival}
            | lead.inside.named("inside")
            | lead.rivals.named("rival_inside"),
        }

    def sentences(self) -> Iterator[str]:
        """Code is between backticks."""
        if not self.factors:
            return
        if self.wins in (0, self.games):
            yield f"It won {'every' if self.wins else 'no'} game, so no constant made a difference."
            return
        yield from self.causes()
        if failure := self.failure:
            yield (
                f"It fails when `{failure.condition}`. In {failure.games:,} fresh games it won "
                f"{failure.inside} there, and {failure.outside} elsewhere. That is "
                f"{failure.share:.0%} of the ranges, with {failure.coverage:.0%} of its failures."
            )
        elif self.factors[0].total.value:
            yield "No short condition for where it fails held up in fresh games."
        if self.even:
            places = ", or at ".join(map(str, self.even))
            rest = ", while the rest vary" * (len(self.factors) > 1)
            yield f"It wins half its games at {places}{rest}."
        if lead := self.lead:
            yield (
                f"It is the best plan when `{lead.condition}`. In fresh games it won {lead.inside} "
                f"there, and the next best, {lead.rival}, won {lead.rivals}."
            )

    def causes(self) -> Iterator[str]:
        top, idle = self.factors[0], [each.name for each in self.factors if not each.total.value]
        if not top.total.value:
            yield "These games show no constant's effect. More games could show a small one."
        else:
            close = [each.name for each in self.factors[1:2] if each.total.high > top.total.value]
            doubt = "".join(f", though not clearly more than {name}" for name in close)
            yield (
                f"{top.name} matters most{doubt}. Alone it decides {top.first_order.value:.0%} of "
                f"the variance in the chance to win, and it has a part in {top.total.value:.0%}."
            )
            if self.pair:
                one, other = self.pair.names
                yield f"{one} and {other} act together, for a further share of {self.pair.share}."
            if idle:
                yield f"No effect was seen of {', '.join(idle)}."
        if self.unexplained >= TELLING_SHARE:
            yield (
                f"{self.unexplained:.0%} of the variance depends on the values too finely for "
                "so few games to say on which. The intervals allow for it."
            )


@frozen(eq=False)
class Checker:
    """Plays games that had no part in finding a condition."""

    pool: np.ndarray
    count: int
    play: Player

    def chances(self, controllers: Sequence[int], where: np.ndarray) -> np.ndarray:
        """By [controller, point]."""
        return self.play(controllers, np.resize(self.pool[where], self.shape)).mean(axis=2)

    @property
    def shape(self) -> tuple[int, int]:
        return self.count, self.pool.shape[1]


def failure_of(number: int, sample: Sample, shares: Shares, checker: Checker) -> Failure | None:
    """A controller fails where its chance is nearer to its worst than to its best."""
    weights = [each.total.value for each in shares.factors]

    def below(level: float) -> Condition | None:
        return condition_for(sample.factors, weights, sample.points, level - sample.chances)

    # If its best or its worst is too rare to be put in a few words, its mean has to do.
    middle = np.quantile(shares.guesses, [0.01, 0.99]).mean()
    condition = below(float(middle)) or below(sample.chances.mean())
    if not condition or not 0 < (holds := condition.holds(checker.pool)).mean() < 1:
        return None
    inside, outside = (checker.chances([number], where)[0] for where in (holds, ~holds))
    if outside.mean() - inside.mean() <= CLEAR * hypot(error_of(inside), error_of(outside)):
        return None
    opponents = sample.won.shape[2]
    ratios = win_ratio(inside, opponents), win_ratio(outside, opponents)
    return Failure(condition, float(holds.mean()), *ratios, 2 * checker.count * opponents)


def lead_of(
    number: int,
    names: Sequence[str],
    samples: Sequence[Sample],
    shares: Sequence[Shares],
    checker: Checker,
) -> Lead | None:
    own, others = samples[number], [n for n in range(len(samples)) if n != number]
    if not others:
        return None
    # The best rival at a point is judged from other points, or it would be the luckiest.
    best = np.argmax([shares[n].guesses for n in others], axis=0)
    rivals = np.array([samples[n].chances for n in others])[best, np.arange(len(best))]
    weights = np.sum([[each.total.value for each in its.factors] for its in shares], axis=0)
    gains = own.chances - rivals - TELLING_SHARE
    condition = condition_for(own.factors, weights.tolist(), own.points, gains)
    if not condition or not (holds := condition.holds(checker.pool)).any():
        return None
    fresh = checker.chances(range(len(samples)), holds)
    if not all(is_clear(fresh[number] - fresh[n]) for n in others):
        return None
    rival = max(others, key=lambda n: fresh[n].mean())
    ratios = [win_ratio(fresh[n], own.won.shape[2]) for n in (number, rival)]
    return Lead(condition, float(holds.mean()), ratios[0], names[rival], ratios[1])


def worst_tenth(sample: Sample, shares: Shares) -> Estimate | None:
    """Games at other points pick its points, so that bad luck does not count as weakness."""
    if len(sample.points) < FEWEST_POINTS or not sample.factors:
        return None
    if np.ptp(shares.guesses) == 0:
        return sample.ratio()
    return sample.ratio(np.argsort(shares.guesses, kind="stable")[: len(sample.points) // 10])


def findings_of(
    names: Sequence[str], samples: Sequence[Sample], won: np.ndarray, seed: int, play: Player
) -> list[Findings]:
    """`won` is by [controller, game, opponent]."""
    shares, found = list(map(shares_of, samples)), []
    count = min(max(won.shape[1] // 10, FEWEST_FRESH), MOST_FRESH)
    checker = Checker(sobol_points(samples[0].factors, FRESH_POOL, seed, "fresh"), count, play)
    for number, (name, sample, its) in enumerate(zip(names, samples, shares, strict=True)):
        order = sorted(range(len(its.factors)), key=lambda n: -its.factors[n].total.value)
        games, wins = won[number].size, int(won[number].sum())
        _, low, high = sample.ratio()
        found.append(
            Findings(
                name,
                games,
                wins,
                (min(low, wins / games), max(high, wins / games)),
                worst_tenth(sample, its),
                [its.factors[n] for n in order],
                its.pair,
                its.unexplained,
                [even for n in order if its.factors[n].total.value for even in evens(sample, n)],
                failure_of(number, sample, its, checker),
                lead_of(number, names, samples, shares, checker),
            )
        )
    return found
