"""Finds a short condition on the ranges that holds where a gain is high, as `.war` text.

A condition is a few boxes joined by `or`, and a box is comparisons joined by `and`, as in PRIM.
"""

from collections.abc import Callable, Iterator, Sequence
from operator import eq, ge, le, ne

import numpy as np
from attrs import evolve, frozen

from warlang.compiler.wording import show
from warlang.studies.design import Factor

MOST_COMPARISONS = 4
MOST_POINTS = 16_384
FEW_PLACES = 8  # With more, a point is compared by its x and y.
STARTS = 3  # Features whose halves a search starts from, since two may matter only together.
# A comparison must add this share of the gain that there is, and so many games' worth.
LEAST_SHARE, LEAST_GAIN = 0.03, 2.0
OPERATORS = {">=": ge, "<=": le, "==": eq, "!=": ne}
OPPOSITES = {">=": ("<=", -1), "<=": (">=", 1), "==": ("!=", 0), "!=": ("==", 0)}


@frozen(eq=False)
class Feature:
    """A constant, or one coordinate of it."""

    name: str
    factor: int
    ranks: np.ndarray  # by the factor's level
    text: Callable[[int], str]  # of a rank
    operators: tuple[str, ...]

    def at(self, points: np.ndarray) -> np.ndarray:
        return self.ranks[points[:, self.factor]]


@frozen
class Comparison:
    feature: Feature
    operator: str
    rank: int

    def holds(self, points: np.ndarray) -> np.ndarray:
        return OPERATORS[self.operator](self.feature.at(points), self.rank)

    def negated(self) -> "Comparison":
        if self.feature.operators == ("==",):  # It has two values.
            return evolve(self, rank=1 - self.rank)
        ends = {0: "<=", self.feature.ranks.max(): ">="} if "<=" in self.feature.operators else {}
        own = ends.get(self.rank, "==") if self.operator == "==" else self.operator
        operator, step = OPPOSITES[own]
        return Comparison(self.feature, operator, self.rank + step)

    def __str__(self) -> str:
        name, value = self.feature.name, self.feature.text(self.rank)
        if value in ("true", "false"):
            return "not " * (value == "false") + name
        return f"{name} {self.operator} {value}"


Box = tuple[Comparison, ...]


def within(box: Box, points: np.ndarray) -> np.ndarray:
    return np.all([np.ones(len(points), bool), *(each.holds(points) for each in box)], axis=0)


@frozen
class Condition:
    boxes: tuple[Box, ...]

    def holds(self, points: np.ndarray) -> np.ndarray:
        return np.any([np.zeros(len(points), bool), *(within(b, points) for b in self.boxes)], 0)

    def __str__(self) -> str:
        boxes = [sorted(box, key=lambda c: (c.feature.factor, c.rank)) for box in self.boxes]
        texts = [" and ".join(map(str, box)) for box in boxes]
        return " or ".join(f"({t})" if " and " in t and len(texts) > 1 else t for t in texts)


def features_of(factors: Sequence[Factor]) -> Iterator[Feature]:
    for index, factor in enumerate(factors):
        if factor.values.ndim > 1 and factor.count > FEW_PLACES:
            for axis, column in zip("xy", factor.values.T, strict=True):
                values, ranks = np.unique(column, return_inverse=True)
                texts = [show(each, factor.range.unit) for each in values.tolist()]
                yield Feature(
                    f"{factor.name}.{axis}", index, ranks, texts.__getitem__, (">=", "<=")
                )
        else:
            operators = ("==", ">=", "<=") if factor.is_number else ("==", "!=")
            needed = operators[:1] if factor.count == 2 else operators
            yield Feature(factor.name, index, np.arange(factor.count), factor.text, needed)


@frozen(eq=False)
class Search:
    """For the box whose points have the highest sum of gains, less a price for each comparison."""

    features: Sequence[Feature]
    points: np.ndarray
    gains: np.ndarray
    price: float

    def worth(self, box: Box) -> float:
        return float(self.gains[within(box, self.points)].sum()) - self.price * len(box)

    def narrowed(self, box: Box) -> Box:
        """With the best comparison added."""
        inside, found = within(box, self.points), []
        points, gains = self.points[inside], self.gains[inside]
        for feature in self.features:
            sums = np.bincount(feature.at(points), gains, feature.ranks.max() + 1)
            below, total = np.cumsum(sums), sums.sum()
            kept = {"==": sums, "!=": total - sums, "<=": below, ">=": total - below + sums}
            for operator in feature.operators:
                rank = int(kept[operator].argmax())
                found.append((round(kept[operator][rank], 6), Comparison(feature, operator, rank)))
        return (*box, max(found, key=lambda pair: pair[0])[1])

    def climbed(self, box: Box, room: int) -> Box:
        """Comparisons are dropped, replaced and added for as long as that pays."""
        while True:
            fewer = [box[:n] + box[n + 1 :] for n in range(len(box))]
            moves = [*filter(None, fewer), *map(self.narrowed, fewer + [box] * (len(box) < room))]
            best = max(moves, key=self.worth)
            if box and self.worth(best) <= self.worth(box) + 1e-6:
                return box
            box = best

    def best_box(self, room: int) -> Box:
        starts: list[Box] = [()]
        for feature in self.features[:STARTS] if room > 1 else ():
            middle = int(feature.ranks.max()) // 2
            halves = ("<=", ">=") if "<=" in feature.operators else ("==", "==")
            starts += [(Comparison(feature, each, middle + n),) for n, each in enumerate(halves)]
        return max((self.climbed(each, room) for each in starts), key=self.worth)

    def beside(self, boxes: Sequence[Box]) -> "Search":
        rest = ~Condition(tuple(boxes)).holds(self.points)
        return evolve(self, points=self.points[rest], gains=self.gains[rest])

    def covering(self) -> Condition:
        """Each box is the best among the points that the earlier ones leave."""
        boxes: list[Box] = []
        while room := MOST_COMPARISONS - sum(map(len, boxes)):
            rest = self.beside(boxes)
            if rest.worth(box := rest.best_box(room)) <= 0:
                break
            boxes.append(box)
            # An earlier box may have been stretched to cover what the new one now does.
            for n, each in enumerate(boxes[:-1]):
                boxes[n] = self.beside(boxes[:n] + boxes[n + 1 :]).climbed(each, len(each))
        return Condition(tuple(boxes))

    def condition_worth(self, condition: Condition) -> float:
        gain = float(self.gains[condition.holds(self.points)].sum())
        return gain - self.price * sum(map(len, condition.boxes))


def condition_for(
    factors: Sequence[Factor], weights: Sequence[float], points: np.ndarray, gains: np.ndarray
) -> Condition | None:
    """It is made of the factors that have a weight. None if no part of the space stands out."""
    features = [f for f in features_of(factors) if weights[f.factor] and f.ranks.max()]
    features.sort(key=lambda feature: -weights[feature.factor])
    points, gains = points[:MOST_POINTS], gains[:MOST_POINTS]
    if not features:
        return None
    # Against the better of "everywhere" and "nowhere", which need no comparison.
    rough = [Search(features, points, sign * gains, LEAST_GAIN) for sign in (1, -1)]
    at_stake = max(each.worth(each.best_box(2)) - max(each.gains.sum(), 0) for each in rough)
    search, against = (evolve(e, price=max(LEAST_GAIN, LEAST_SHARE * at_stake)) for e in rough)
    # Where the gain is high nearly everywhere, the shortest condition denies a box.
    denial = [(each.negated(),) for each in against.best_box(MOST_COMPARISONS)]
    options = Condition(()), Condition(((),)), search.covering(), Condition(tuple(denial))
    best = max(options, key=search.condition_worth)
    return best if any(best.boxes) else None
