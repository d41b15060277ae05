"""A checked scenario, and all that can be done with one. Numba loads with the first game."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property, partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from attrs import evolve

from warlang.compiler.frontend import load_model, model_from_text
from warlang.compiler.genetics.writer import restated, scenario_text
from warlang.compiler.model import Model, Overrides
from warlang.compiler.wording import did_you_mean
from warlang.games import teams
from warlang.games.controllers import Controller, controllers_of
from warlang.games.opponents import facing
from warlang.games.seeds import AS_STATED, Game, chosen, series_of
from warlang.games.teams import Entrant, listed
from warlang.games.values import as_text, as_texts
from warlang.grammar.printer import print_module
from warlang.grammar.problems import WarError
from warlang.progress import notebook_meter
from warlang.runtime.program.controller import Node
from warlang.views import ShownAsHtml

if TYPE_CHECKING:
    from warlang.briefing.briefing import Briefing
    from warlang.evolution.driver import Progress
    from warlang.games.learning import Learning
    from warlang.games.playing import Schedule, Scheduler
    from warlang.games.recording import Recording
    from warlang.games.results import Result, Results
    from warlang.games.tournament import Tournament
    from warlang.games.tracing import Trace
    from warlang.runs import ManualSearch, Run
    from warlang.studies.outcome import Study

Value = str | float | bool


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
        self._restated: dict[float, Scenario] = {}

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
        return teams.side_index(self.model, side)

    def play(
        self,
        *,
        seed: int | None = None,
        controller: Entrant | None = None,
        against: Entrant | None = None,
        side: str | None = None,
        jitter: int | None = None,
    ) -> Result:
        """One game, as the `control` lines have it. With no seed, one is drawn.

        `controller` takes charge of `side`, and `against` of the other. A result's `seed` replays
        its game, if those three are as they were.
        """
        from warlang.games.results import Results

        return Results.of(self._one_game(seed, controller, against, side, jitter))[0]

    def evaluate(
        self,
        controllers: Iterable[Entrant],
        *,
        against: Entrant | None = None,
        side: str | None = None,
        jitter: int | None = None,
        workers: int | None = None,
        seed: int | None = None,
    ) -> Results:
        """Play one game for each controller, which takes charge of `side`."""
        from warlang.games.results import Results

        # A mapping stands for its keys, and those of a team are no controllers' names.
        pairs = controllers.items() if isinstance(controllers, Mapping) else ()
        is_team = any(key != getattr(each, "name", key) for key, each in pairs)
        if is_team or isinstance(controllers, str | Controller):
            raise TypeError("`controllers` must be a list, even of one")
        first = game_of(seed, jitter)
        return Results.of(
            self._scheduler.schedule(side, controllers, against, first, None, workers)
        )

    def play_games(
        self,
        games: int,
        *,
        controller: Entrant | None = None,
        against: Entrant | Iterable[Entrant] | None = None,
        side: str | None = None,
        jitter: int | None = None,
        seed: int | None = None,
        training: bool = False,
        workers: int | None = None,
    ) -> Results:
        """Play `games` seeds against each opponent: those given, or else the `evolve` block's.

        They are the held-out games of a search with this seed, or else its `training` games,
        so by default they have its `jitter`.
        """
        from warlang.games.results import Results

        first = series_of(self.model, chosen(seed), jitter, is_held_out=not training)
        entrants, count = listed(controller) or None, operator.index(games)
        return Results.of(self._scheduler.schedule(side, entrants, against, first, count, workers))

    def brief(self, games: int = 500, **options: Any) -> Briefing:
        """What a side does in so many games of `play_games`, which has the options."""
        from warlang.briefing.briefing import Briefing

        results = self.play_games(games, **options)
        return Briefing(results[0].controller, results)

    def record(
        self,
        *,
        seed: int | None = None,
        controller: Entrant | None = None,
        against: Entrant | None = None,
        side: str | None = None,
        jitter: int | None = None,
        team: Node | None = None,
        most_events: int | None = None,
    ) -> Recording:
        """The game of `play`, or that of an evolved `team`, by default against its first opponent.

        It is in full, unless it has more than `most_events`. Its result is always the game's.
        """
        from warlang.games.recording import Recording

        scenario = self.choosing_as(team) if team else self
        if team is not None and (plan := self.model.plan):
            controller = controllers_of(scenario.model, team) or None
            if against is None and game_of(seed, None).opponent == AS_STATED:
                against = plan.opponents[0]
        game = scenario._one_game(seed, controller, against, side, jitter)
        return Recording.of(game, most_events)

    def choosing_as(self, team: Node) -> Scenario:
        """The scenario with the values that an evolved team chose as its stated ones."""
        if team.value and team.value not in self._restated:
            text = print_module(restated(self.model, team))
            self._restated[team.value] = Scenario(model_from_text(text, self.model.name))
        return self._restated.get(team.value, self)

    def trace(
        self,
        *,
        seed: int | None = None,
        controller: Entrant | None = None,
        against: Entrant | None = None,
        side: str | None = None,
        jitter: int | None = None,
    ) -> Trace:
        """The decisions of the game of `play`, made as they are read, however long it is."""
        from warlang.games.tracing import Trace

        return Trace(self._one_game(seed, controller, against, side, jitter))

    def tournament(
        self,
        controllers: Iterable[Entrant],
        *,
        side: str | None = None,
        games: int | None = None,
        jitter: int | None = None,
        seed: int | None = None,
        workers: int | None = None,
    ) -> Tournament:
        """Each against every other, `games` times from each side, on the block's `jitter`.

        Where the sides differ, each is ranked apart. With `side`, the controllers play only that.
        """
        from warlang.games.tournament import play_tournament

        entrants, seed = listed(controllers), chosen(seed)
        return play_tournament(
            self.model, entrants, side=side, games=games, seed=seed, jitter=jitter, workers=workers
        )

    def study(
        self,
        games: int | None = None,
        *,
        control: Entrant | Iterable[Entrant] | None = None,
        vary: Mapping[str, object] | None = None,
        against: Entrant | Iterable[Entrant] | None = None,
        side: str | None = None,
        jitter: int | None = None,
        seed: int | None = None,
        workers: int | None = None,
        scheduler: str | None = None,
        out: str | PathLike[str] | None = None,
        resume: bool = False,
        report: bool = True,
        progress: Callable[[int, int], object] | None = None,
    ) -> Study:
        """Play each controller over the ranges. Nothing is written unless `out` names a folder.

        `vary` gives constants ranges: text such as `"1..9"`, a pair of ends, or a list of values.
        """
        from warlang.runs.destination import Destination
        from warlang.runs.names import STUDY_RECORD
        from warlang.runs.request import reloaded
        from warlang.studies.session import Question, StudyOptions, run_study

        entrants, ranges = (listed(control), listed(against)), as_texts(vary)
        question = Question(games, *entrants, ranges, {}, side, jitter, seed)
        how = StudyOptions(workers, scheduler, progress or notebook_meter().show_study, report)
        destination = Destination.given(STUDY_RECORD, out, resume)
        return run_study(partial(reloaded, self.model), question, destination, how)

    def simplify(
        self,
        controller: Controller | str,
        *,
        against: Entrant | Iterable[Entrant] | None = None,
        side: str | None = None,
        seed: int = 0,
        workers: int | None = None,
    ) -> Controller:
        """The controller without what never affects its games."""
        from warlang.games.simplifying import simplified

        given = [teams.only(self.model, controller), *listed(against)]
        _, (own, *opponents) = teams.teams_of(self.model, given)
        index, named = self.side_index(side), side is not None
        return simplified(own.members[0].controller, index, named, opponents, seed, workers)

    def evolve(
        self,
        *,
        seed: int | None = None,
        workers: int | None = None,
        method: str | None = None,
        options: Mapping[str, object] | None = None,
        against: Entrant | Iterable[Entrant] | None = None,
        side: str | None = None,
        aim: float | None = None,
        on: Files = (),
        test_on: Files = (),
        plans: int | None = None,
        scheduler: str | None = None,
        out: str | PathLike[str] | None = None,
        resume: bool = False,
        report: bool = True,
        progress: Callable[[Progress], object] | None = None,
        **budget: Any,
    ) -> Run:
        """Run the `evolve` block. Nothing is written unless `out` names a folder.

        `on` and `test_on` are paths or scenarios, in place of those of the block's lines.
        A `side` that is not the block's finds its best answer to the other. `aim` is the share of
        games that the result is to win.

        `plans` asks for so many that play differently, as the result's `plans`.
        `budget` has the fields of `Budget`, such as `evaluations` and `target`. `progress` stops
        the run by returning True. Ctrl-C raises `Interrupted`, a `KeyboardInterrupt` whose `run`
        has the best so far.
        """
        from warlang.evolution.budget import Budget
        from warlang.runs.destination import Destination
        from warlang.runs.names import RUN_RECORD
        from warlang.runs.request import Request, reloaded, reloader
        from warlang.runs.scenarios import with_others
        from warlang.runs.session import RunOptions, run_search

        destination = Destination.given(RUN_RECORD, out, resume)
        model = with_others(self.model, files_of(on), files_of(test_on))
        model, opponents = facing(reloaded(model, Overrides(side=side)), listed(against))
        overrides = Overrides(method=method, options=as_texts(options), against=opponents)
        overrides = evolve(overrides, side=side, aim=None if aim is None else as_text(aim))
        request = Request(seed, Budget(**budget), overrides, plans)
        run_options = RunOptions(
            workers, progress or notebook_meter().show_run, report, scheduler=scheduler
        )
        return run_search(reloader(model), request, destination, run_options)

    def search(
        self, *, against: Entrant | Iterable[Entrant] | None = None, **options: Any
    ) -> ManualSearch:
        """`ask` and `tell`, for a loop of one's own. `warlang.runs.search` has the options."""
        from warlang.runs.manual import search
        from warlang.runs.request import reloaded

        model, opponents = facing(self.model, listed(against))
        return search(reloaded(model, Overrides(against=opponents)), **options)

    def learn(self, **options: Any) -> Learning:
        """Run dynamic scripting. `warlang.games.learning.learn` has the options."""
        from warlang.games.learning import learn

        return learn(self.model, **options)

    @cached_property
    def _scheduler(self) -> Scheduler:
        from warlang.games.playing import Scheduler

        return Scheduler(self.model)

    def _one_game(
        self,
        seed: int | None,
        controller: Entrant | None,
        against: Entrant | None,
        side: str | None,
        jitter: int | None,
    ) -> Schedule:
        if len(listed(against)) > 1:
            raise WarError("one game has one opponent; for several, ask for a number of games")
        entrants = listed(controller) or None
        return self._scheduler.schedule(side, entrants, against, game_of(seed, jitter), None, 1)


Files = Scenario | str | PathLike[str] | Iterable[Scenario | str | PathLike[str]]


def files_of(given: Files) -> list[Model | str | PathLike[str]]:
    files = [given] if isinstance(given, Scenario | str | PathLike) else given
    return [each.model if isinstance(each, Scenario) else each for each in files]


def game_of(seed: int | None, jitter: int | None) -> Game:
    game = Game.of(chosen(seed))
    return game if jitter is None else evolve(game, jitter=operator.index(jitter))
