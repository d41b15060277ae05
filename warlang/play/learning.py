"""Dynamic scripting after a game against a person, with the kernels that `warc learn` uses."""

import numpy as np
from attrs import evolve, frozen

from warlang.compiler.genetics.writer import branch_text, rule_names
from warlang.play.game import CommandedGame
from warlang.runtime.evaluation.lineup import Lineup
from warlang.runtime.evaluation.loading import WORKSPACE
from warlang.runtime.native.jit import kernel
from warlang.runtime.native.memory import record_at
from warlang.runtime.program.controller import Kind, Node
from warlang.runtime.scripting.episodes import begin_episode, learn_from
from warlang.runtime.scripting.learning import learners_in
from warlang.runtime.scripting.weights import TALLY


@frozen
class Change:
    group: str  # the role, type or side that the rule's base serves
    rule: str
    text: str
    before: float
    after: float
    drawn: bool  # it was in this game's script
    fired: bool


@kernel
def tally_game(
    address: int, learners: np.ndarray, tallies: np.ndarray, outcomes: np.ndarray
) -> None:
    space = record_at(address, 0, WORKSPACE)
    for learner in learners:
        begin_episode(space, learner, tallies)
        learn_from(space, learner, tallies, outcomes[0])


def lesson_of(game: CommandedGame) -> tuple[Lineup, list[Change]]:
    """The lineup with the opponent's weights after this game, and how each has changed."""
    model, assignments, changes = game.model, list(game.lineup.assignments), []
    learners = learners_in(game.lineup, Node(Kind.TEAM))
    tallies = np.zeros(learners["end_tally"].max(initial=0), TALLY)
    if not len(learners := learners[learners["side"] != game.side]):
        return game.lineup, []
    game.standing.hand_back()
    tally_game(game.stepped.worker.address, learners, tallies, game.outcome())
    for index, first, *_ in learners.tolist():
        own, rules, found = assignments[index], [], iter(tallies[first:].tolist())
        base, scripting = own.controller, own.learning
        assert isinstance(base, Node) and scripting
        for rule, name in zip(base.children, rule_names(model, base), strict=True):
            if rule.production == Kind.RULE:
                weight, drawn, fired, *_ = next(found)
                # Few enough digits to read in a file, which then plays just the same.
                weights = rule.value or scripting.weight, float(f"{weight:.6g}")
                text = branch_text(model, evolve(rule, value=0.0, comment=()))
                changes.append(Change(own.name, name, text, *weights, bool(drawn), bool(fired)))
                rule = evolve(rule, value=weights[1], label=name)
            rules.append(rule)
        assignments[index] = evolve(own, controller=evolve(base, children=tuple(rules)))
    return evolve(game.lineup, assignments=tuple(assignments)), changes
