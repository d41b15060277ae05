"""Says what a side does, in the file's own names. Times are medians, and are rounded."""

from collections import Counter
from collections.abc import Iterator, Sequence
from math import floor, log10
from typing import NamedTuple

import numpy as np

from warlang.briefing.conduct import Conduct, Story
from warlang.briefing.phases import Activity, Phase
from warlang.briefing.routes import Visit
from warlang.compiler.wording import plural
from warlang.games.results import REASONS, explanation
from warlang.games.times import moment
from warlang.runtime.worlds.game import NO_WINNER
from warlang.runtime.worlds.setup import NO_ROLE

MOST_CLAUSES, MOST_FALLS = 4, 3
NEARLY_ALL = 0.75  # of a group, which a sentence then speaks of as a whole
SAME_TIME = 0.08  # of the horizon, within which two groups share a sentence
# A name that ends so may take no plain `s`.
ODD_ENDINGS = ("a", "ed", "h", "man", "o", "s", "x", "y", "z")


class Clause(NamedTuple):
    verb: str
    rest: str  # with a `{}` for each of the times
    times: tuple[float, ...]
    when: float
    weight: float  # the least are left out


def joined(words: Sequence[str], last: str = " and ") -> str:
    return last.join(filter(None, (", ".join(words[:-1]), words[-1])))


def capitalised(text: str) -> str:
    """A name of the file's keeps its case."""
    return f"T{text[1:]}" if text.startswith("the ") else text


def rounded(time: float) -> int:
    return int(round(time, min(1 - floor(log10(max(time, 1))), -int(time >= 20))))


def about(conduct: Conduct, time: float) -> str:
    return f"about {moment(conduct.setup, rounded(time))}"


def is_one(conduct: Conduct, group: int) -> bool:
    return bool(
        np.bincount(conduct.tracks.tracks["game"][conduct.tracks.of_group(group)]).max() < 2
    )


def label_of(conduct: Conduct, group: int) -> str:
    setup, (_, role, type, cell) = conduct.setup, conduct.tracks.groups[group]
    return (
        setup.types[type].name if role == NO_ROLE else setup.roles[role]
    ) + f" at {cell}" * bool(cell)


def name_of(conduct: Conduct, group: int) -> str:
    """Such as `the Mortar`, `Tanks`, `the Heavy units` or `red's Tanks`."""
    label, (side, role, type, _) = label_of(conduct, group), conduct.tracks.groups[group]
    is_shared = any(
        each.type == type and each.side == conduct.side for each in conduct.tracks.groups
    )
    whose = f"{conduct.setup.sides[side]}'s " if side != conduct.side and is_shared else ""
    if is_one(conduct, group):
        return f"{whose or 'the '}{label}" + " unit" * (role != NO_ROLE)
    if role != NO_ROLE or label.endswith(ODD_ENDINGS):
        return f"{whose or 'the '}{label} units"
    return f"{whose}{label}s"


def clause_of(conduct: Conduct, phase: Phase, is_last: bool) -> Clause:
    where = "" if phase.at is None else f" {conduct.atlas.where(phase.at)}"
    start, weight = phase.start, (phase.end - phase.start) / conduct.horizon
    if phase.activity is Activity.FIGHT:
        start = start if phase.first_attack is None else phase.first_attack
        whom = "" if phase.target is None else f" {name_of(conduct, phase.target)}"
        when = max(start, phase.start)  # It comes after a wait that it cut short.
        return Clause("fight", f"{whom}{where} from {{}}", (start,), when, 1 + weight)
    if phase.activity is Activity.WORK:
        return Clause("work", f"{where} from {{}} to {{}}", (start, phase.end), start, weight)
    if is_last:
        return Clause("hold", where + " from {}" * (start > 0), (start,), start, weight / 4)
    if (left := phase.enemies_left) is None:
        return Clause("wait", f"{where} until {{}}", (phase.end,), phase.end - 1, 0.5 + 4 * weight)
    types, groups = conduct.setup.types, conduct.tracks.groups
    has_others = not all(types[groups[n].type].is_fighter for n in conduct.falls)
    nouns = (
        ("enemy fighter is", "enemy fighters are") if has_others else ("enemy is", "enemies are")
    )
    cue = f"{left} {nouns[left != 1]}" if left else f"no {nouns[0]}"
    return Clause("wait", f"{where} until {cue} left", (), phase.end - 1, 2)


def share_of(visit: Visit) -> str:
    return f" ({round(visit.share, 1):.0%})" * (visit.share < NEARLY_ALL)


def visit_clauses(visits: Sequence[Visit], told: str) -> Iterator[Clause]:
    """Passes that few enough units take to be alternatives share a clause."""
    ways = [each for each in visits if each.place.verb == "cross" and share_of(each)]
    if len(ways) > 1 and sum(each.share for each in ways) <= 1.1:
        ways.sort(key=lambda each: -each.share)
        time = float(np.average([each.time for each in ways], weights=[n.share for n in ways]))
        names = joined([each.place.name + share_of(each) for each in ways], " or ")
        yield Clause("cross", f" {names} at {{}}", (time,), time, 3)
        visits = [each for each in visits if each not in ways]
    for each in visits:
        place, is_region = each.place, each.place.cells is not None
        if not (is_region and (each.share < 0.5 or f" in {place.name} " in told)):
            rest = f" {place.name}{share_of(each)} at {{}}"
            yield Clause(place.verb, rest, (each.time,), each.time, 0.9 if is_region else 3)


def is_queue(phase: Phase, visits: Sequence[Visit]) -> bool:
    """Whether some wait only while the others get through a pass."""
    times = (each.time for each in visits if each.place.verb == "cross" and not share_of(each))
    is_wait = phase.activity is Activity.WAIT and phase.start > 0
    return is_wait and any(phase.start < time < phase.end for time in times)


def clauses_of(conduct: Conduct, story: Story) -> list[Clause]:
    clauses = [
        clause_of(conduct, each, each is story.phases[-1])
        for each in story.phases
        if each.activity is not Activity.MOVE and not is_queue(each, story.visits)
    ]
    # A fight that only pauses is told once.
    clauses = list({each[:2]: each for each in reversed(clauses)}.values())
    clauses += visit_clauses(story.visits, "".join(each.rest for each in clauses))
    kept = sorted(clauses, key=lambda each: -each.weight)[:MOST_CLAUSES]
    return sorted(kept, key=lambda each: each.when) or [Clause("keep", " moving", (), 0, 0)]


def story_sentences(conduct: Conduct) -> Iterator[str]:
    """Groups that do the same at much the same times share a sentence."""
    tellings: list[list[tuple[int, list[Clause]]]] = []
    for story in conduct.stories:
        clauses = clauses_of(conduct, story)
        for telling in tellings:
            others = telling[0][1]
            if [each[:2] for each in others] == [each[:2] for each in clauses] and all(
                np.allclose(one.times, other.times, 0, SAME_TIME * conduct.horizon)
                for one, other in zip(others, clauses, strict=True)
            ):
                telling.append((story.group, clauses))
                break
        else:
            tellings.append([(story.group, clauses)])
    for telling in tellings:
        groups, parts = [group for group, _ in telling], []
        for alike in zip(*(clauses for _, clauses in telling), strict=True):
            verb, _, particle = alike[0].verb.partition(" ")
            if len(groups) == 1 and is_one(conduct, groups[0]):
                verb += "es" if verb.endswith(("o", "s", "h")) else "s"
            times = (about(conduct, t) for t in np.mean([each.times for each in alike], axis=0))
            parts.append(f"{verb} {particle}".strip() + alike[0].rest.format(*times))
        subject = capitalised(joined([name_of(conduct, group) for group in groups]))
        yield f"{subject} {joined(parts, ', and ' if len(parts) > 2 else ' and ')}."


def order_of_falls(conduct: Conduct) -> list[tuple[float, int]]:
    """The enemy's groups that are destroyed in most games, after the median time of that."""
    times = (
        (float(np.quantile(each, 0.5, method="lower")), n) for n, each in conduct.falls.items()
    )
    return sorted(each for each in times if each[0] < np.inf)


def fall_sentences(conduct: Conduct) -> Iterator[str]:
    if falls := order_of_falls(conduct)[:MOST_FALLS]:
        parts = [f"{name_of(conduct, group)} by {about(conduct, time)}" for time, group in falls]
        yield f"It destroys {', then '.join(parts)}."


def loss_sentence(conduct: Conduct) -> str:
    own = conduct.tracks.groups_of(conduct.side)
    games, dead = len(conduct.tracks.games), conduct.dead(*own)
    if not len(dead):
        return "It loses no units."
    fielded = f"{conduct.count(*own):.1f}".removesuffix(".0")
    figure = f"{len(dead) / games:.1f}" if len(dead) >= games / 10 else "under 0.1"
    text = f"It loses {figure} of its {fielded} unit{'s' * (fielded != '1')} in a mean game"
    worst = max(own, key=lambda group: len(conduct.dead(group)))
    details = [name_of(conduct, worst)] * (
        len(own) > 1 and 2 * len(conduct.dead(worst)) > len(dead)
    )
    spots = conduct.spots(conduct.side)
    if spots and 2 * spots[0].losses * games > len(dead):
        details.append(conduct.atlas.where(spots[0].at))
    return text + "".join(f",{' and' * n} mostly {each}" for n, each in enumerate(details)) + "."


def failure_sentences(conduct: Conduct) -> Iterator[str]:
    results = conduct.results
    failed = results.outcomes[results.outcomes["winner"] != conduct.side]
    if len(failed):
        endings = Counter(failed[["reason", "winner", "win_line"]].tolist())
        (reason, winner, line), count = endings.most_common(1)[0]
        side = None if winner == NO_WINNER else conduct.setup.sides[winner]
        why = explanation(results.model, REASONS[reason], side, line)
        share = f"{count:,} of " * (count < len(failed))
        games = plural(len(failed), "game") if len(failed) > 1 else "one game"
        yield f"In {share}the {games} that it does not win, {why}."
    ratios = {name: each.win_ratio for name, each in results.by_opponent().items()}
    if len(set(ratios.values())) > 1:
        hardest = min(ratios, key=ratios.__getitem__)
        yield f"It wins least against {hardest}: {ratios[hardest]:.2f}."


def sentences_of(conduct: Conduct) -> list[str]:
    cut = ["A game was too long to record, so this is about its beginning."] * conduct.tracks.is_cut
    stories, falls = story_sentences(conduct), fall_sentences(conduct)
    return [*cut, *stories, *falls, loss_sentence(conduct), *failure_sentences(conduct)]
