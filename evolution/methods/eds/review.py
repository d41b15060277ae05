"""Reviews evolved rules one edit at a time, by playing them as fixed scripts.

A starting rule stays unless it does harm or nothing. What evolution made stays only if it helps.
"""

from collections.abc import Iterable, Iterator, Sequence
from random import Random

from attrs import evolve, frozen

from warlang.evolution.methods.eds.scripts import (
    Script,
    Scripts,
    drawn_script,
    heaviest_first,
    in_order,
    nudged,
    ordinary,
    unweighted,
    without,
)
from warlang.evolution.methods.eds.trials import ScriptTrials
from warlang.evolution.rounds import Asking
from warlang.evolution.rules.lineage import Lineage, acts_alike
from warlang.evolution.rules.parts import priority_of, with_priority
from warlang.evolution.rules.tidying import shorter_rules
from warlang.evolution.trimming.trials import Gain
from warlang.runtime.evaluation.lineup import Scripting
from warlang.runtime.program.controller import Kind, Node

DRAWS = 24  # scripts, of which the best is the first draft
RESTARTS = 3  # from each of the starting and the evolved bases, at most
GOOD_ENOUGH = 0.95  # a win ratio
PASSES = 3  # over all the rules that might be added or tuned
NEAREST_RELATIVES = 4  # the starting rules that are tried in place of an evolved one
LEAST_CHANGED = 0.02  # a rule that changes a smaller share of the games does nothing


@frozen
class Reviewed:
    scripts: Scripts  # the few rules that play best with no learning
    bases: Scripts  # those, and the starting rules that do no harm beside them, with weights
    refused: dict[tuple[int, Node], Gain]  # by member and rule: what each other starting rule gains


def review(
    trials: ScriptTrials,
    evolved: Scripts,
    lineages: Sequence[Lineage],
    scripting: Scripting,
    chance: Random,
) -> Asking[Reviewed]:
    """`evolved` has each member's distinct rules, with their fitness as their weight."""
    editor, members = Editor(trials, evolved, lineages, scripting), range(len(evolved))
    yield from editor.climb(evolved, chance)
    starts = [each.originals for each in lineages]
    # A climb can stall where two rules must change at once, so try again from elsewhere.
    for bases in [starts if all(map(ordinary, starts)) else evolved, evolved] * RESTARTS:
        if trials.is_spent or (yield from trials.wins(editor.scripts)).mean() >= GOOD_ENOUGH:
            break
        rival = Editor(trials, evolved, lineages, scripting)
        yield from rival.climb(bases, chance)
        if (yield from trials.gain(rival.scripts, editor.scripts)).helps:
            editor = rival
    scripts, worths = editor.scripts, []
    refused: dict[tuple[int, Node], Gain] = {}
    for member in members:
        worths.append((yield from editor.worths(member)))
    for member in members:
        refused |= yield from editor.restore_originals(member)
    bases = [weighted(*pair, scripting) for pair in zip(editor.scripts, worths, strict=True)]
    return Reviewed(scripts, tuple(bases), refused)


class Editor:
    def __init__(
        self,
        trials: ScriptTrials,
        evolved: Scripts,
        lineages: Sequence[Lineage],
        scripting: Scripting,
    ) -> None:
        self.trials, self.lineages, self.scripting = trials, lineages, scripting
        self.evolved = [unweighted(heaviest_first(ordinary(each))) for each in evolved]
        self.originals = [unweighted(in_order(ordinary(each.originals))) for each in lineages]
        self.scripts: Scripts = ()
        # Each edit is held to the best so far, or losses too small to see would add up.
        self.best: Scripts = ()

    def climb(self, bases: Sequence[Script], chance: Random) -> Asking[None]:
        """From the best of some scripts of these bases, until no edit helps."""
        first, *others = (
            tuple(drawn_script(each, self.scripting, chance) for each in bases)
            for _ in range(DRAWS)
        )
        self.scripts = self.best = first
        for scripts in others:
            yield from self.adopt_if_better([scripts])
        yield from self.simplify()
        for _ in range(PASSES):
            if not (yield from self.improve()):
                break
            yield from self.simplify()

    def with_script(self, member: int, rules: Iterable[Node]) -> Scripts:
        return (*self.scripts[:member], in_order(rules), *self.scripts[member + 1 :])

    def has_alike(self, member: int, script: Script, rule: Node) -> bool:
        meanings = self.lineages[member].meanings
        return any(meanings.are_alike(each, rule) for each in ordinary(script))

    def adopt(self, scripts: Scripts) -> Asking[None]:
        self.scripts = scripts
        if (yield from self.trials.gain(scripts, self.best)).mean > 0:
            self.best = scripts

    def adopt_if_better(self, drafts: Iterable[Scripts]) -> Asking[None]:
        """The first of them that helps, if any does."""
        for scripts in drafts:
            if (yield from self.trials.least_gain(scripts, self.scripts, must_help=True)).helps:
                return (yield from self.adopt(scripts))

    def improve(self) -> Asking[bool]:
        before = self.scripts
        for member, evolved in enumerate(self.evolved):
            for rule in dict.fromkeys([*self.originals[member], *evolved]):
                yield from self.adopt_if_better(self.ways_to_add(member, rule))
            for rule in ordinary(self.scripts[member]):
                yield from self.adopt_if_better(self.ways_to_tune(member, rule))
        return self.scripts != before

    def ways_to_add(self, member: int, rule: Node) -> Iterator[Scripts]:
        """Beside the others or in place of one that acts alike; with no room, in place of any."""
        script = self.scripts[member]
        if self.has_alike(member, script, rule):
            return
        rules, priority = ordinary(script), priority_of(rule)
        is_full = len(rules) >= self.scripting.size
        rivals = rules if is_full else (None, *(each for each in rules if acts_alike(each, rule)))
        for rest in (without(script, each) for each in rivals):
            is_tied = priority in map(priority_of, ordinary(rest))
            for each in (priority + 1, priority - 1) if is_tied else (priority,):
                yield self.with_script(member, [*rest, with_priority(rule, each)])

    def ways_to_tune(self, member: int, rule: Node) -> Iterator[Scripts]:
        script, meanings = self.scripts[member], self.lineages[member].meanings
        for tuned in nudged(meanings.model.productions, rule):
            if not self.has_alike(member, script, tuned):
                yield self.with_script(member, [tuned if r == rule else r for r in script])

    def simplify(self) -> Asking[None]:
        seen = set()
        while self.scripts not in seen:
            seen.add(self.scripts)
            for member, lineage in enumerate(self.lineages):
                # Where an evolved rule and a starting one do one job, the evolved one goes.
                rules = ordinary(self.scripts[member])
                for rule in sorted(rules, key=lambda each: lineage.original_of(each) is not None):
                    yield from self.simplify_rule(member, rule)

    def simplify_rule(self, member: int, rule: Node) -> Asking[None]:
        rest = without(self.scripts[member], rule)
        place = self.scripts[member].index(rule)
        others = [
            each for each in self.plainer(member, rule) if not self.has_alike(member, rest, each)
        ]
        for rules in (rest, *([*rest[:place], each, *rest[place:]] for each in others)):
            scripts = self.with_script(member, rules)
            if not (yield from self.trials.least_gain(scripts, self.best)).harms:
                return (yield from self.adopt(scripts))

    def plainer(self, member: int, rule: Node) -> Iterator[Node]:
        """What could replace an evolved rule: a starting rule, less of it, or its old priority."""
        lineage = self.lineages[member]
        if lineage.original_of(rule):
            return
        relatives = unweighted(lineage.relatives_of(rule)[:NEAREST_RELATIVES])
        yield from relatives
        # A starting rule that only moved is left whole.
        if not (relatives and lineage.meanings.are_alike(rule, relatives[0])):
            yield from shorter_rules(rule)
            if relatives and priority_of(relatives[0]) != priority_of(rule):
                yield with_priority(rule, priority_of(relatives[0]))

    def worths(self, member: int) -> Asking[dict[Node, float]]:
        """The fitness that is lost without each rule."""
        worths = {}
        for rule in ordinary(script := self.scripts[member]):
            rest = self.with_script(member, without(script, rule))
            worths[rule] = (yield from self.trials.gain(self.scripts, rest)).mean
        return worths

    def restore_originals(self, member: int) -> Asking[dict[tuple[int, Node], Gain]]:
        """Add each starting rule that does something, and no harm. Return the others."""
        refused, script = {}, ordinary(self.scripts[member])
        for rule in self.originals[member]:
            if self.has_alike(member, self.scripts[member], rule):
                continue
            before = self.scripts
            self.scripts = self.with_script(member, [*before[member], rule])
            gain = yield from self.trials.least_gain(self.scripts, before)
            if (
                gain.changed < LEAST_CHANGED
                or gain.harms
                or (yield from self.trials.least_gain(self.scripts, self.best)).harms
                or (yield from self.has_idle(member, script))
            ):
                self.scripts, refused[member, rule] = before, gain
        # A later rule may have taken over from an earlier one.
        for rule in ordinary(self.scripts[member]):
            if rule not in script and (yield from self.has_idle(member, [rule])):
                self.scripts = self.with_script(member, without(self.scripts[member], rule))
        return refused

    def has_idle(self, member: int, rules: Sequence[Node]) -> Asking[bool]:
        """Whether one of the rules makes no difference to any game."""
        for rule in rules:
            rest = self.with_script(member, without(self.scripts[member], rule))
            if (yield from self.trials.play_alike(self.scripts, rest)):
                return True
        return False


def weighted(base: Script, worths: dict[Node, float], scripting: Scripting) -> Script:
    """The rule that is worth most gets the greatest weight, and the others theirs in proportion."""
    if (most := max(worths.values(), default=0)) <= 0:
        return base
    return tuple(
        evolve(rule, value=scripting.stated(worths.get(rule, 0) / most * scripting.highest_weight))
        if rule.production == Kind.RULE
        else rule
        for rule in base
    )
