"""A scenario whose fitness is lower in each game that is played as a known plan plays.

How alike they are is one more term for the referee, made of `mean`, `peak` and the like. So
any search can look for something new, at full speed and without knowing that it does.
"""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from functools import reduce

from attrs import evolve

from warlang.briefing.conduct import Conduct, Mark
from warlang.briefing.contrasts import (
    MEASURE_GAP,
    OTHER_FORCE,
    force_of,
    measured,
    median,
    orders,
    stated_measures,
)
from warlang.briefing.places import Box, Place, size_of
from warlang.briefing.tracks import Group
from warlang.compiler.codegen.modules import Writer
from warlang.compiler.genetics.typed_grammar import plan_of
from warlang.compiler.model import Model, watching
from warlang.compiler.terms import Candidate, Constant, Operation, Query, Read, Set, Term, truth
from warlang.runtime.worlds import types
from warlang.runtime.worlds.registry import vocabulary_of
from warlang.runtime.worlds.scores import FITNESS
from warlang.runtime.worlds.setup import NO_ROLE
from warlang.runtime.worlds.types import PLAIN, Sort

PENALTY = 0.97  # the share of its gain that a game loses if it is just like a known plan's
BRISK = 0.7  # of the time to cross a place, as some only cut its corner
SCATTERED = 0.3  # times the share of a force that is not at its main pass, counts as likeness
MOST_KNOWN, MOST_TYPES = 5, 6  # so that the referee has watches enough
SAME_WAY_OTHER_ORDER = 0.25  # how alike that is


def term(operator: str, *operands: Term | float) -> Term:
    """Past the checker, all numbers are alike."""
    parts = (Constant(PLAIN, Fraction(n)) if isinstance(n, int | float) else n for n in operands)
    is_test = operator in ("<=", ">=", "<", "not", "has_type", "has_role")
    return Operation(Sort.BOOL if is_test else PLAIN, operator, tuple(parts))


def folded(operator: str, terms: Sequence[Term]) -> Term:
    return reduce(lambda a, b: term(operator, a, b), terms)


def units(model: Model, side: int, box: Box | None, group: Group | None = None) -> Set:
    each, world, tests = Candidate(Sort.UNIT), vocabulary_of(model.setup.world), []
    for axis, low, high in zip("xy", box[:2], box[2:], strict=True) if box else ():
        attribute = world.attribute(axis)
        assert attribute is not None
        place = Read(PLAIN, attribute, each)
        tests += [term(">=", place, float(low)), term("<=", place, float(high))]
    if group:
        is_role = group.role != NO_ROLE
        tests.append(
            term("has_role", each, group.role) if is_role else term("has_type", each, group.type)
        )
    return Set(types.Group(Sort.UNIT), (side,), each, tuple(tests))


def any_of(members: Set) -> Term:
    return Query(Sort.BOOL, "any", members, truth(True))


def count_of(members: Set) -> Term:
    return Query(PLAIN, "sum", members, Constant(PLAIN, Fraction(1)))


def presence(model: Model, side: int, place: Place) -> Term:
    """The mean number of the side's units that are there."""
    return term("mean", count_of(units(model, side, place.box)))


def use_of(model: Model, known: Conduct, mark: Mark) -> Term:
    """As a share of the known plan's use. One unit that strays there is better than all."""
    tracks, there = known.tracks, presence(model, known.side, mark.place)
    if mark.is_post:
        alive = term("mean", count_of(units(model, known.side, None)))
        return term("min", 1, term("/", term("/", there, alive), mark.use))
    # The time that the known plan's units need to get through.
    depth, steps = float(size_of(mark.place.box).min()), map(tracks.step, tracks.mobile_groups)
    counts = map(known.count, tracks.mobile_groups)
    needed = sum(n * time * depth / step for n, (time, step) in zip(counts, steps, strict=True))
    return term("min", 1, term("/", term("*", there, term("elapsed")), BRISK * mark.use * needed))


def same_way(model: Model, known: Conduct) -> Term:
    """The marks that it uses most count for most. Two ways may well have a little in common."""
    if not known.marks:
        return Constant(PLAIN, Fraction(1))
    weights = [each.use * each.use * each.use for each in known.marks]
    uses = (term("sqrt", use_of(model, known, each)) for each in known.marks)
    share = folded(
        "+", [term("*", u, w / sum(weights)) for u, w in zip(uses, weights, strict=True)]
    )
    return term("*", share, share)


def same_order(model: Model, known: Conduct) -> Iterator[Term]:
    """Where there is a pass to go round, another order would be the easy way out."""
    if known.marks and known.marks[0].place.verb == "cross":
        return
    tracks = known.tracks.tracks
    at_start = set(tracks["group"][tracks["start"] == 0].tolist())
    for pair in [each for each in orders(known) if at_start.issuperset(each)][:1]:
        groups = (known.tracks.groups[number] for number in pair)
        members = (units(model, g.side, g.cell and (*g.cell, *g.cell), g) for g in groups)
        first, second = (term("first_time", term("not", any_of(each))) for each in members)
        yield term("max", SAME_WAY_OTHER_ORDER, term("number", term("<=", first, second)))


def same_measures(model: Model, known: Conduct) -> Iterator[Term]:
    for place, axis in stated_measures(model).items():
        if gap := 1.5 * MEASURE_GAP * (axis.high - axis.low):
            apart = term("abs", term("-", model.scores[place], median(measured(known, place))))
            # A measure that is absent counts as 0, and must not make the fitness absent too.
            alike = term("max", 0, term("-", 1, term("/", apart, gap)))
            yield Operation(
                PLAIN, "if", (Operation(Sort.BOOL, "exists", (alike,)), alike, term("abs", 1))
            )


def same_force(known: Conduct, peaks: Mapping[int, Term]) -> Iterator[Term]:
    """`peaks` has the most units of each type that the side has at once."""
    if peaks and (force := force_of(known)):
        total = folded("+", list(peaks.values()))
        shares = [term("min", term("/", peaks[n], total), force[n] / force.total()) for n in peaks]
        shared = term("-", folded("+", shares), 1 - 1.25 * OTHER_FORCE)
        yield term("max", 0, term("/", shared, 1.25 * OTHER_FORCE))


def likeness(model: Model, known: Conduct, peaks: Mapping[int, Term]) -> Term:
    """From 0 to 1. Where the file says what matters, any other difference counts for half."""
    ways = [same_way(model, known), *same_order(model, known), *same_force(known, peaks)]
    if measures := list(same_measures(model, known)):
        return term("*", folded("min", measures), term("/", term("+", 1, folded("*", ways)), 2))
    return folded("*", ways)


def scattering(model: Model, known: Conduct) -> Iterator[Term]:
    """A plan that goes by every pass that is left would leave none for the next."""
    routes = [route for story in known.stories for route in story.routes if route.passes]
    if routes and len(passes := known.atlas.passes_abreast(routes[0].path)) > 2:
        uses = [presence(model, known.side, each) for each in passes]
        total = folded("+", uses)
        yield term("*", SCATTERED, term("/", term("-", total, folded("max", uses)), total))


def peaks_of(model: Model, side: int) -> dict[int, Term]:
    """By type, if the search has a say in the force."""
    setup = model.setup
    if not (plan_of(model).choosing or setup.has_economy):
        return {}
    fielded = dict.fromkeys(each.type for each in setup.squads if each.side == side)
    groups = [
        Group(side, NO_ROLE, type)
        for type in fielded
        if setup.types[type].stats.get("move", not setup.terrain)
    ]
    return {
        g.type: term("peak", count_of(units(model, side, None, g))) for g in groups[:MOST_TYPES]
    }


def unlike(model: Model, known: Sequence[Conduct], floor: float) -> Model:
    """Only fitness above the `floor` is cut, or it would pay to be new by doing nothing."""
    fitness, setup = model.scores[FITNESS], model.setup
    gain = term("max", 0, term("-", fitness, floor))
    peaks = peaks_of(model, known[0].side)
    likenesses = [likeness(model, each, peaks) for each in known[-MOST_KNOWN:]]
    alike = term("min", 1, folded("+", [folded("max", likenesses), *scattering(model, known[0])]))
    scores = {
        **model.scores,
        FITNESS: term("-", fitness, term("*", term("*", PENALTY, gain), alike)),
    }
    writer = Writer(vocabulary_of(setup.world), list(setup.points.values()), 0)
    referee, numbers = writer.referee_module(model.win_conditions, scores)
    primitives = (*writer.routine_modules, *model.code.primitives)
    code = evolve(model.code, primitives=primitives, referee=referee, score_numbers=numbers)
    return evolve(model, setup=watching(setup, scores.values()), scores=scores, code=code)
