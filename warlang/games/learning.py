"""Dynamic scripting alone: what `Scenario.learn` does, and its result."""

from collections.abc import Mapping

import numpy as np
from attrs import evolve, field, frozen

from warlang.compiler.genetics.writer import fresh_names, rule_names
from warlang.compiler.limits import MAX_ALL_ENCOUNTERS, MAX_ENCOUNTERS, MAX_EPISODES
from warlang.compiler.model import Model
from warlang.compiler.wording import listing
from warlang.games.controllers import Controller
from warlang.games.playing import names_in_charge
from warlang.games.seeds import chosen
from warlang.games.teams import Entrant, Team, assigned, only, teams_of
from warlang.grammar.problems import WarError
from warlang.runtime.evaluation.evaluator import NOBODY, Evaluator
from warlang.runtime.evaluation.lineup import Lineup
from warlang.runtime.evaluation.seeds import derived_seed
from warlang.runtime.native.stopwatch import Stopwatch
from warlang.runtime.program.controller import Kind, Node
from warlang.runtime.scripting.learning import learn_episodes
from warlang.views import ShownAsHtml

EPISODES = 100
ENCOUNTERS = 250
WINDOW = 20  # encounters in a running win ratio, as in Kop et al.


@frozen
class LearnedRule:
    name: str
    weight: float  # at the end of an episode, on average
    drawn: float  # the share of encounters with it in the script
    fired: float  # the share in which it gave an order


@frozen(eq=False)
class Learning(ShownAsHtml):
    """Learning episodes, as `side` saw them."""

    file: str
    side: str
    against: str  # the names of the other side's controllers
    seed: int
    seconds: float  # without those spent compiling or loading kernels
    wins: np.ndarray = field(repr=False)  # bool[episode, encounter]
    losses: np.ndarray = field(repr=False)
    # By role, in file order and without fallbacks. The other side's are under `side.role`.
    rules: Mapping[str, tuple[LearnedRule, ...]] = field(repr=False)

    @property
    def encounters(self) -> int:
        return self.wins.size

    @property
    def window(self) -> int:
        """How many encounters `win_ratio` covers: 20, unless the episodes are shorter."""
        return min(WINDOW, self.wins.shape[1])

    @property
    def final_win_ratios(self) -> np.ndarray:
        """Each episode's win ratio over its last 20 encounters."""
        return self.wins[:, -WINDOW:].mean(axis=1)

    @property
    def win_ratio(self) -> float:
        return float(self.wins[:, -WINDOW:].mean())

    @property
    def curve(self) -> np.ndarray:
        """After each encounter, the win ratio over the last 20, as a mean over episodes."""
        wins = np.convolve(self.wins.sum(axis=0), np.ones(WINDOW))[: self.wins.shape[1]]
        return wins / np.minimum(np.arange(1, len(wins) + 1), WINDOW) / len(self.wins)

    @property
    def weights(self) -> dict[str, dict[str, float]]:
        """`weights[role][rule]`"""
        return {role: {r.name: r.weight for r in rules} for role, rules in self.rules.items()}


def check_budget(episodes: int, encounters: int) -> None:
    for name, count, most in (
        ("episodes", episodes, MAX_EPISODES),
        ("encounters", encounters, MAX_ENCOUNTERS),
        ("episodes times encounters", episodes * encounters, MAX_ALL_ENCOUNTERS),
    ):
        if not 1 <= count <= most:
            raise ValueError(f"{name} must be from 1 to {most:,}, not {count:,}")


def lineup_for(
    model: Model, side: int, bases: Mapping[str, Controller], against: Team | None
) -> Lineup:
    assignments, side_name = list(model.lineup.assignments), model.setup.sides[side]
    learners = [
        assignment.name
        for assignment in assignments
        if assignment.side == side and assignment.learning
    ]
    for name, base in bases.items():
        if name not in (*learners, side_name):
            raise WarError(f"`{name}` does not learn; choose {listing(learners, 'or')}")
        if base.is_tree:
            raise WarError(f"`{base.name}` is a tree, but only a rule base can learn")
    for index, assignment in enumerate(assignments):
        given = bases.get(assignment.name, bases.get(side_name))
        if given and assignment.side == side and assignment.learning:
            assignments[index] = evolve(assignment, controller=given.node)
    lineup = evolve(model.lineup, assignments=tuple(assignments))
    return assigned(model, lineup, 1 - side, against, fixed=True) if against else lineup


def learning_side(model: Model) -> int:
    if model.learner is None:
        raise WarError(
            f"nothing learns in {model.name}\n"
            "hint: give a side its rules with `control learning NAME`"
        )
    return model.learner


def learned_rules(
    model: Model, base: Node, tallies: np.ndarray, encounters: int
) -> tuple[LearnedRule, ...]:
    named = zip(base.children, rule_names(model, base), strict=True)
    names = [name for rule, name in named if rule.production == Kind.RULE]
    weights, drawn, fired = (tallies[name].mean(axis=0) for name in ("weight", "drawn", "fired"))
    columns = weights.tolist(), (drawn / encounters).tolist(), (fired / encounters).tolist()
    return tuple(map(LearnedRule, names, *columns))


def learn(
    model: Model,
    *,
    episodes: int = EPISODES,
    encounters: int = ENCOUNTERS,
    seed: int | None = None,
    workers: int | None = None,
    controllers: Mapping[str, Controller | str] | None = None,
    against: Entrant | None = None,
) -> Learning:
    """Run dynamic scripting for the scenario's `control learning` lines.

    `controllers` gives other rule bases to the roles that learn, or to their whole side.
    `against` puts another controller in charge of the other side.
    """
    check_budget(episodes, encounters)
    side, seed, controllers = learning_side(model), chosen(seed), controllers or {}
    given = [only(model, each) for each in controllers.values()]
    model, teams = teams_of(model, [*given, against] if against else given)
    opponent = teams.pop() if against else None
    bases = {
        name: team.members[0].controller for name, team in zip(controllers, teams, strict=True)
    }
    lineup = lineup_for(model, side, bases, opponent)
    with (
        Stopwatch() as watch,
        Evaluator(model.setup, model.code, [lineup], workers=workers) as evaluator,
    ):
        played = learn_episodes(
            evaluator,
            NOBODY[0],
            lineup=0,
            seeds=[derived_seed(seed, "learning", index) for index in range(episodes)],
            encounters=encounters,
        )
    rules: dict[str, tuple[LearnedRule, ...]] = {}
    for index, tallies in played.tallies.items():
        assignment = lineup.assignments[index]
        assert isinstance(assignment.controller, Node)
        name = (
            assignment.name
            if assignment.side == side
            else f"{model.setup.sides[assignment.side]}.{assignment.name}"
        )
        # The types of one role may learn from different bases.
        name = next(fresh_names(name, rules))
        rules[name] = learned_rules(model, assignment.controller, tallies, encounters)
    faced = opponent.name if opponent else names_in_charge(model, lineup, 1 - side)
    wins, losses = played.winners == side, played.winners == 1 - side
    return Learning(
        model.name, model.setup.sides[side], faced, seed, watch.read(), wins, losses, rules
    )
