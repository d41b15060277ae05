"""The ways in which two plans differ, by so much and so steadily that a reader would see it."""

from collections import Counter
from collections.abc import Iterator
from itertools import permutations

import numpy as np

from warlang.briefing.conduct import Conduct, Mark
from warlang.briefing.sentences import about, joined, name_of
from warlang.compiler.model import Axis, Model
from warlang.compiler.terms import watches
from warlang.runtime.worlds.scores import FIRST_MEASURE

AVOIDED = 2.5  # A plan avoids another's mark if it uses that so many times less.
HARDLY = 0.1  # the share of its units with which it still does not go somewhere
ANOTHER_WAY = 0.45  # the share of the other's marks, by their use, that it must avoid
STEADY = 0.75  # the share of games in which an order must hold
TIMES_LATER, TIMES_WIDER = 1.75, 2
MEASURE_GAP = 0.25  # of its range
OTHER_FORCE = 0.4  # the share of the units that are of other types


def contrasts(one: Conduct, other: Conduct) -> list[str]:
    """What `one` does that `other` does not, with the verbs. With none, they play alike."""
    kinds = by_measures, by_way, by_order, by_force, by_time, by_mass
    return [words for kind in kinds for words in kind(one, other)]


def stated_measures(model: Model) -> dict[int, Axis]:
    """By their places among the scores, the file's measures over a whole game."""
    axes = enumerate(model.plan.axes if model.plan else (), FIRST_MEASURE)
    return {place: axis for place, axis in axes if watches([model.scores[place]])}


def measured(conduct: Conduct, place: int) -> np.ndarray:
    return conduct.results.outcomes["scores"][:, place]


def median(values: np.ndarray) -> float:
    return float(np.quantile(values, 0.5, method="lower"))


def are_apart(one: np.ndarray, other: np.ndarray, gap: float, factor: float = 0) -> bool:
    """Whether the medians differ by the gap and the factor, and the middle halves do not meet."""
    if not (len(one) and len(other)):
        return False
    quartiles = (
        np.quantile(each, [0.25, 0.5, 0.75], method="lower").tolist() for each in (one, other)
    )
    low, high = sorted(quartiles)
    return (
        low[2] < high[0] and high[1] >= low[1] + gap and (not factor or high[1] >= low[1] * factor)
    )


def by_measures(one: Conduct, other: Conduct) -> Iterator[str]:
    for place, axis in stated_measures(one.results.model).items():
        values = measured(one, place)
        if are_apart(values, measured(other, place), MEASURE_GAP * (axis.high - axis.low)):
            yield f"has `{axis.name}` at {median(values):,.6g}"


def avoided_marks(one: Conduct, other: Conduct) -> list[Mark]:
    """Those of `one` that `other` keeps away from, if they are enough to make another way."""
    marks = [m for m in one.marks if AVOIDED * other.use_of(m.place, m.is_post) <= m.use]
    is_enough = sum(m.use for m in marks) >= ANOTHER_WAY * sum(m.use for m in one.marks)
    return marks if is_enough else []


def places_of(marks: list[Mark]) -> str:
    """The file's own names say enough. On open ground, the mark that is used most does."""
    names = [each.place.name for each in marks[: 1 + 2 * (marks[0].place.verb == "cross")]]
    return joined([each for each in names if not each.startswith("the ")] or names)


def by_way(one: Conduct, other: Conduct) -> Iterator[str]:
    in_the_open = all(each.marks and each.marks[0].place.verb == "go by" for each in (one, other))
    if in_the_open and not (avoided_marks(one, other) and avoided_marks(other, one)):
        return  # One goes where the other does, and on a detour as well.
    for user, avoider in ((one, other), (other, one)):
        if marks := avoided_marks(user, avoider):
            place, _, is_post = marks[0]
            if is_post:
                yield f"{'stays' if user is one else 'does not stay'} {place.name}"
            elif max(avoider.use_of(each.place, False) for each in marks) < HARDLY:
                yield f"{'goes' if user is one else 'does not go'} by {places_of(marks)}"
            else:
                share = f"{'only ' * (user is other)}{round(one.use_of(place, False), 1):.0%}"
                yield f"sends {share} of its units by {place.name}"
            return


def orders(conduct: Conduct) -> list[tuple[int, int]]:
    """Pairs of the enemy's groups, of which the first is steadily destroyed before the second."""
    pairs = permutations(list(conduct.falls.items())[:16], 2)
    return [(a, b) for (a, first), (b, second) in pairs if (first < second).mean() >= STEADY]


def by_order(one: Conduct, other: Conduct) -> Iterator[str]:
    theirs = {(other.tracks.groups[b], other.tracks.groups[a]) for a, b in orders(other)}
    for a, b in orders(one):
        if (one.tracks.groups[a], one.tracks.groups[b]) in theirs:
            yield f"destroys {name_of(one, a)} before {name_of(one, b)}"
            return


def force_of(conduct: Conduct) -> Counter[int]:
    """By type, its mobile units in a mean game."""
    force = Counter[int]()
    for group in conduct.tracks.mobile_groups:
        force[conduct.tracks.groups[group].type] += round(conduct.count(group))
    return +force


def force_words(conduct: Conduct) -> str:
    types, force = conduct.setup.types, force_of(conduct).most_common(4)
    return joined([f"{count:,} {types[type].name}" for type, count in force] or ["none that moves"])


def by_force(one: Conduct, other: Conduct) -> Iterator[str]:
    ours, theirs = force_of(one), force_of(other)
    shared = sum(
        min(ours[type] / ours.total(), n / theirs.total())
        for type, n in (theirs.items() if ours else ())
    )
    if ours != theirs and shared <= 1 - OTHER_FORCE:
        yield f"fields {force_words(one)}"


def by_time(one: Conduct, other: Conduct) -> Iterator[str]:
    gap = max(one.horizon, other.horizon) / 6
    if are_apart(one.first_attacks, other.first_attacks, gap, TIMES_LATER):
        time, theirs = median(one.first_attacks), median(other.first_attacks)
        when = "late" if time > theirs else "early"
        yield f"attacks {when}, at {about(one, time)}" if time < np.inf else "does not attack"


def by_mass(one: Conduct, other: Conduct) -> Iterator[str]:
    if are_apart(one.spreads, other.spreads, one.tracks.near, TIMES_WIDER):
        yield f"attacks {'spread out' if median(one.spreads) > median(other.spreads) else 'massed'}"
