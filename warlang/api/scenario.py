"""A checked scenario, and all that can be done with one. Numba loads with the first game."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from warlang.compiler.frontend import load_model, model_from_text
from warlang.compiler.genetics.writer import scenario_text
from warlang.compiler.model import Model, Overrides
from warlang.compiler.wording import did_you_mean, listing
from warlang.games import lineups
from warlang.games.controllers import Controller
from warlang.games.foreign import adopt
from warlang.games.values import as_texts
from warlang.grammar.errors.problems import WarError
from warlang.progress import notebook_meter
from warlang.runtime.evaluation.lineup import Lineup
from warlang.runtime.evaluation.seeds import fresh_seed, held_out_seeds, training_seeds
from warlang.runtime.program.controller import Kind, Node
from warlang.views import RENDERERS, ShownAsHtml

if TYPE_CHECKING:
    from warlang.evolution.driver import Progress
    from warlang.games.learning import Learning
    from warlang.games.recording import Recording
    from warlang.games.results import Result, Results
    from warlang.runs import ManualSearch, Run
    from warlang.runtime.evaluation.evaluator import Evaluator

Value = str | float | bool
Team = Mapping[str, Controller | str]
Entrant = Controller | str | Team
# Evaluators hold arenas, so only the latest few are kept.
KEPT_EVALUATORS = 4


def load(path: str | PathLike[str], *, set: Mapping[str, Value] | None = None) -> Scenario:
    """Read and check a file. `set` gives constants new values. Raises `WarError`."""
    return Scenario(load_model(Path(path), Overrides(as_texts(set))))


def loads(
    text: str,
    *,
    set: Mapping[str, Value] | None = None,
    name: str = "<text>",
    folder: str | PathLike[str] = ".",
) -> Scenario:
    """Like `load`, from text. Its paths are relative to `folder`."""
    return Scenario(model_from_text(text, name, Path(folder), Overrides(as_texts(set))))


class Scenario(ShownAsHtml):
    def __init__(self, model: Model) -> None:
        self.model = model
        self._evaluators: dict[object, Evaluator] = {}

    def __str__(self) -> str:
        return scenario_text(self.model)

    def __repr__(self) -> str:
        setup = self.model.setup
        return f"<Scenario {self.model.name}: {setup.world} world, {len(setup.placements)} units>"

    def __reduce__(self) -> tuple[Any, ...]:
        return Scenario, (self.model,)

    @property
    def sides(self) -> tuple[str, ...]:
        return self.model.setup.sides

    @cached_property
    def controllers(self) -> dict[str, Controller]:
        """Every controller without parameters, imported ones too, by name."""
        nodes = self.model.controllers
        return {name: Controller(node, name, self.model) for name, node in nodes.items()}

    @property
    def trees(self) -> dict[str, Controller]:
        return {name: each for name, each in self.controllers.items() if each.is_tree}

    @property
    def rule_bases(self) -> dict[str, Controller]:
        return {name: each for name, each in self.controllers.items() if not each.is_tree}

    def controller(self, name: str) -> Controller:
        if name not in self.controllers:
            hint = did_you_mean(name, self.controllers)
            message = f"{self.model.name} has no controller `{name}` that is without parameters"
            raise WarError(f"{message}; {hint}" if hint else message)
        return self.controllers[name]

    def side_index(self, side: str | None) -> int:
        """By default it is the side that evolves, or learns, or comes first."""
        if side is None:
            return self.model.plan.side if self.model.plan else self.model.learner or 0
        if side not in self.sides:
            raise WarError(f"unknown side `{side}`; the sides are {listing(self.sides, 'and')}")
        return self.sides.index(side)

    def play(self, *, seed: int | None = None) -> Result:
        """One game, as the `control` lines have it. With no seed, one is drawn."""
        seed = chosen(seed)
        return self._play(
            [self.model.lineup], self._incumbents, training_seeds(seed, 1), 1, 0, seed
        )[0]

    def evaluate(
        self,
        controllers: Iterable[Entrant],
        *,
        side: str | None = None,
        workers: int | None = None,
        seed: int | None = None,
    ) -> Results:
        """Play one game for each controller, which takes charge of all of `side`.

        A controller may also be a name, a declaration's text, or from another scenario. A team,
        such as `run.controllers`, takes the places that the `evolve` block gives it.
        """
        index, seed = self.side_index(side), chosen(seed)
        scenario, genomes, lineup = self._enter(controllers, index)
        return scenario._play([lineup], genomes, training_seeds(seed, 1), workers, index, seed)

    def play_games(
        self,
        games: int,
        *,
        controller: Entrant | None = None,
        side: str | None = None,
        seed: int | None = None,
        training: bool = False,
        workers: int | None = None,
    ) -> Results:
        """Play `games` seeds against each opponent that `against` names, or else the file's own.

        They are the held-out games of a search with this seed, or else its `training` games.
        """
        if games < 1:
            raise ValueError(f"`games` must be at least 1, not {games}")
        index, seed = self.side_index(side), chosen(seed)
        scenario, own, base = self, self._incumbents, self.model.lineup
        if controller:
            scenario, own, base = self._enter([controller], index)
        model = scenario.model
        faced = model.plan.lineups if model.plan and model.plan.side == index else [base]
        played_in = [lineups.mixed(model, base, each, 1 - index) for each in faced]
        seeds = (training_seeds if training else held_out_seeds)(seed, games)
        return scenario._play(played_in, own, seeds, workers, index, seed)

    def record(
        self, *, seed: int | None = None, team: Node | None = None, most_events: int | None = None
    ) -> Recording:
        """The game of `play`, or of an evolved team against its first opponent.

        It is in full, unless it has more than `most_events`. Its result is always the game's.
        """
        from warlang.games.recording import Recording
        from warlang.runtime.program.genome import encode

        model, seed, genome = self.model, chosen(seed), self._incumbents[0]
        lineup = shown = model.lineup
        if team is not None and model.plan is not None:
            lineup, genome = model.plan.lineups[0], encode(team)
            shown = lineups.with_team(lineup, team)
        seeds = training_seeds(seed, 1)
        result = self._play([lineup], [genome], seeds, 1, 0, seed)[0]
        # One event more than is wanted tells whether that was all.
        room = None if most_events is None else most_events + 1
        events = self._evaluator([lineup], 1).record(genome, seeds[0], most=room)
        return Recording(model, shown, events[:most_events], result, len(events) != room)

    def simplify(
        self,
        controller: Controller | str,
        *,
        side: str | None = None,
        seed: int = 0,
        workers: int | None = None,
    ) -> Controller:
        """The controller without what never affects its games."""
        from warlang.games.simplifying import simplified

        _, (own,) = self.adopt([controller])
        return simplified(own, self.side_index(side), side is not None, seed, workers)

    def evolve(
        self,
        *,
        seed: int | None = None,
        workers: int | None = None,
        method: str | None = None,
        options: Mapping[str, object] | None = None,
        against: Controller | str | Iterable[Controller | str] | None = None,
        out: str | PathLike[str] | None = None,
        resume: bool = False,
        report: bool = True,
        progress: Callable[[Progress], object] | None = None,
        **budget: Any,
    ) -> Run:
        """Run the `evolve` block. Nothing is written unless `out` names a folder.

        `budget` has the fields of `Budget`, such as `evaluations` and `target`. `progress` stops
        the run by returning True. Ctrl-C raises `Interrupted`, a `KeyboardInterrupt` whose `run`
        has the best so far.
        """
        from warlang.evolution.budget import Budget
        from warlang.runs.destination import Destination
        from warlang.runs.names import RUN_RECORD
        from warlang.runs.request import Request, reloader
        from warlang.runs.session import RunOptions, run_search

        destination = Destination.given(RUN_RECORD, out, resume)
        scenario, opponents = with_opponents(self, against) if against else (self, None)
        overrides = Overrides(method=method, options=as_texts(options), against=opponents)
        request = Request(seed, Budget(**budget), overrides)
        with notebook_meter() as meter:
            page = RENDERERS["page"] if report else None
            run_options = RunOptions(workers, progress or meter.show_run, page)
            return run_search(reloader(scenario.model), request, destination, run_options)

    def search(self, **options: Any) -> ManualSearch:
        """`ask` and `tell`, for a loop of one's own. `warlang.runs.search` has the options."""
        from warlang.runs import search

        return search(self, **options)

    def learn(self, **options: Any) -> Learning:
        """Run dynamic scripting. `warlang.games.learning.learn` has the options."""
        from warlang.games.learning import learn

        return learn(self, **options)

    def adopt(self, controllers: Iterable[Controller | str]) -> tuple[Scenario, list[Controller]]:
        """The controllers as this scenario's own, or else as those of one that adds them to it."""
        given = list(controllers)
        own = [each for each in given if isinstance(each, Controller) and each.model is self.model]
        if len(own) == len(given):
            return self, own
        model, adopted = adopt(self.model, [self._by_name(each) for each in given])
        return self if model is self.model else Scenario(model), adopted

    def _enter(self, entrants: Iterable[Entrant], side: int) -> tuple[Scenario, list[Any], Lineup]:
        """A scenario that knows the entrants, their genomes, and the lineup that assigns them."""
        if isinstance(entrants, str | Controller):
            raise TypeError("`controllers` must be a list, even of one")
        given: list[Any] = list(entrants)
        if given and isinstance(given[0], Mapping):
            return self._enter_teams(given, side)
        scenario, own = self.adopt(given)
        return scenario, [each.candidate for each in own], scenario._candidate_lineups[side]

    def _enter_teams(self, teams: list[Team], side: int) -> tuple[Scenario, list[Any], Lineup]:
        from warlang.runtime.program.genome import encode

        plan = self.model.plan
        if plan is None or plan.side != side:
            raise WarError("only the side that an `evolve` block is for can have a team")
        names = [member.name for member in plan.members]
        if not all(isinstance(team, Mapping) and set(team) == set(names) for team in teams):
            raise WarError(f"each team needs a controller for {listing(names, 'and')}")
        scenario, own = self.adopt([team[name] for team in teams for name in names])
        nodes, model = tuple(each.node for each in own), scenario.model
        starts = range(0, len(nodes), len(names))
        genomes = [encode(Node(Kind.TEAM, 0.0, nodes[at : at + len(names)])) for at in starts]
        assert model.plan is not None
        return scenario, genomes, lineups.mixed(model, model.lineup, model.plan.lineups[0], side)

    def _by_name(self, given: Controller | str) -> Controller | str:
        if not isinstance(given, Controller | str):
            raise TypeError(
                f"expected a controller, its name or its text, not {type(given).__name__}"
            )
        return self.controller(given) if isinstance(given, str) and given.isidentifier() else given

    @cached_property
    def _candidate_lineups(self) -> list[Lineup]:
        return [lineups.with_side(self.model, self.model.lineup, side, 0) for side in (0, 1)]

    @cached_property
    def _incumbents(self) -> list[Any]:
        from warlang.runtime.program.genome import encode

        reads_size = self.model.plan and self.model.plan.reads_size
        return [encode(lineups.incumbents(self.model) if reads_size else Node(Kind.TEAM))]

    def _evaluator(self, played_in: Sequence[Lineup], workers: int | None) -> Evaluator:
        key = (*played_in, workers)
        if key not in self._evaluators:
            from warlang.runtime.evaluation.evaluator import Evaluator

            if len(self._evaluators) >= KEPT_EVALUATORS:
                self._evaluators.clear()
            model = self.model
            self._evaluators[key] = Evaluator(model.setup, model.code, played_in, workers=workers)
        return self._evaluators[key]

    def _play(
        self,
        played_in: Sequence[Lineup],
        genomes: Sequence[Any],
        seeds: Sequence[int],
        workers: int | None,
        side: int,
        seed: int,
    ) -> Results:
        from warlang.games.results import Results
        from warlang.runtime.program.genome import Genomes

        played = self._evaluator(played_in, workers).play(
            Genomes.of(genomes), seeds, survivors=True
        )
        survivors = played.survivors.reshape(-1, played.survivors.shape[-1])
        learns = any(lineup.learns for lineup in played_in)
        shown = seed if self.model.setup.is_random or learns else None
        return Results(self.model, side, played.outcomes.reshape(-1), survivors, shown)


def with_opponents(
    scenario: Scenario, against: Controller | str | Iterable[Controller | str]
) -> tuple[Scenario, str]:
    """A scenario that declares them all, and their list as an `against` line has it."""
    given = [against] if isinstance(against, Controller | str) else list(against)
    references = [each for each in given if isinstance(each, str) and "{" not in each]
    scenario, adopted = scenario.adopt([each for each in given if each not in references])
    names = {node: name for name, node in scenario.model.controllers.items()}
    for controller in adopted:
        if controller.node not in names:
            return with_opponents(scenario, [*references, *map(str, adopted)])
    return scenario, ", ".join([*references, *(names[each.node] for each in adopted)])


def chosen(seed: int | None) -> int:
    return fresh_seed() if seed is None else operator.index(seed)
