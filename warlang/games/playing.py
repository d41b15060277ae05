"""Turns what a caller asks for into matches, and plays them."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from attrs import evolve, frozen

from warlang.compiler.limits import MAX_JITTER
from warlang.compiler.model import Model
from warlang.games import lineups
from warlang.games.controllers import Controller, team_of
from warlang.games.seeds import AS_STATED, DRIFTS, MOST_GAMES, Game
from warlang.games.teams import Entrant, Team, assigned, fielded, listed, side_index, teams_of
from warlang.grammar.problems import WarError
from warlang.runtime.evaluation.dealing import choices_of
from warlang.runtime.evaluation.evaluator import NONE_GIVEN, Evaluator
from warlang.runtime.evaluation.lineup import Lineup, Variation, seed_matters, with_side_of
from warlang.runtime.evaluation.matches import MATCH, Played, vary
from warlang.runtime.evaluation.seeds import game_seed
from warlang.runtime.evaluation.worker_pool import WorkerPool
from warlang.runtime.program.controller import Kind, Node
from warlang.runtime.program.genome import Genomes, decode, encode

KEPT_PAIRINGS = 64
KEPT_POOLS = 4  # few, since each has the memory for its games


@frozen(eq=False)
class Opponent:
    name: str
    number: int  # as a `Game` has it
    lineup: Lineup  # only its own side counts


@frozen(eq=False)
class Entries:
    """The teams that take turns in charge of a side."""

    names: Sequence[str]
    genomes: Genomes
    lineups: Sequence[Lineup]  # one for each way in which they divide the side
    lineup_numbers: np.ndarray  # of each team


class Pairings:
    """Each of a side's lineups against each opponent, and what plays them."""

    def __init__(
        self,
        model: Model,
        side: int,
        own: Sequence[Lineup],
        opponents: Sequence[Opponent],
        workers: int | WorkerPool | None,
    ) -> None:
        self.model, self.side, self.opponents, self.workers = model, side, opponents, workers
        self.own = own or [model.lineup]
        self.lineups = [
            with_side_of(model.setup, lineup, each.lineup, 1 - side)
            for each in opponents
            for lineup in self.own
        ]

    def __reduce__(self) -> tuple[Any, ...]:
        return Pairings, (self.model, self.side, self.own, self.opponents, self.workers)

    @cached_property
    def evaluator(self) -> Evaluator:
        return Evaluator(self.model.setup, self.model.code, self.lineups, workers=self.workers)


@frozen(eq=False)
class Schedule:
    """Each team plays `count` games, from `first` on, against each opponent."""

    pairings: Pairings
    entries: Entries
    first: Game
    count: int
    design: np.ndarray | None = None  # by [game, range], the choices that take the place of draws

    @property
    def model(self) -> Model:
        return self.pairings.model

    @property
    def shape(self) -> tuple[int, int, int]:
        return len(self.pairings.opponents), len(self.entries.names), self.count

    @cached_property
    def variation(self) -> Variation:
        return self.first.variation(self.model)

    @cached_property
    def choices(self) -> np.ndarray:
        """What each game has drawn, by [game, range]."""
        if self.design is not None:
            return self.design
        return choices_of(self.model.setup.ranges, self.engine_seeds, self.variation.draws)

    @property
    def is_random(self) -> bool:
        return seed_matters(self.model.setup, self.pairings.lineups, self.variation)

    def position(self, place: int) -> tuple[int, int, int]:
        """The numbers of the opponent, the team and the game at this place."""
        pairing, index = divmod(place, self.count)
        return *divmod(pairing, len(self.entries.names)), index

    def game(self, place: int) -> Game:
        opponent, _, index = self.position(place)
        number = self.pairings.opponents[opponent].number
        return evolve(self.first, index=self.first.index + index, opponent=number)

    @cached_property
    def engine_seeds(self) -> np.ndarray:
        first, numbers = self.first, range(self.first.index, self.first.index + self.count)
        return np.array([game_seed(first.series, first.is_held_out, n) for n in numbers], np.uint64)

    def matches(self, places: np.ndarray) -> np.ndarray:
        matches, pairings = np.zeros(len(places), MATCH), self.pairings
        if len(pairings.lineups) == self.count == 1:
            # Unravelling would take a noticeable share of a call that plays one short game.
            teams, seeds = places, self.engine_seeds
        else:
            opponents, teams, indexes = np.unravel_index(places, self.shape)
            matches["lineup"] = opponents * len(pairings.own) + self.entries.lineup_numbers[teams]
            seeds = self.engine_seeds[indexes]
        matches["side"], matches["team"], matches["rival"] = pairings.side, teams, teams
        matches["seed"] = seeds
        vary(matches, self.variation)
        return matches

    def play(self, places: np.ndarray, *, survivors: bool) -> Played:
        """The games at these places, in the order of `shape`."""
        evaluator, genomes = self.pairings.evaluator, self.entries.genomes
        matches, given = self.matches(places), self.given(places)
        return evaluator.play_matches(genomes, matches, survivors=survivors, given=given)

    def given(self, places: np.ndarray) -> np.ndarray:
        return NONE_GIVEN if self.design is None else self.design[places % self.count]

    def lineup(self, place: int) -> Lineup:
        """That of one game, with its team in it."""
        match = self.matches(np.array([place]))[0]
        team = decode(self.entries.genomes[match["team"]])
        return lineups.with_team(self.pairings.lineups[match["lineup"]], team)


class Scheduler:
    """It keeps what the file alone settles, so that games asked for one at a time start at once."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self.own_names = {*model.controllers, *model.setup.sides}
        self.stated = [stated_entries(model, side) for side in range(2)]
        self.vacant = [lineups.with_side(model, model.lineup, side, 0) for side in range(2)]
        self.kept: dict[object, Pairings] = {}
        self.pools: list[WorkerPool] = []

    def schedule(
        self,
        side_name: str | None,
        entrants: Iterable[Entrant] | None,
        opponents_given: Entrant | Iterable[Entrant] | None,
        first: Game,
        count: int | None,
        workers: int | None,
    ) -> Schedule:
        """With no entrants, the side plays as its `control` lines have it.

        Unless opponents are given, a series of `count` games meets each of the `evolve`
        block's, and a single game the one that `first` says.
        """
        model, own = self.model, None if entrants is None else list(entrants)
        side, against = side_index(model, side_name), listed(opponents_given)
        check_game(model, first, 1 if count is None else count)
        # A plain call needs nothing that the model lacks, so its pairings can serve again.
        is_plain = all(type(each) is Controller and each.model is model for each in own or ())
        is_plain &= all(isinstance(each, str) and each in self.own_names for each in against)
        key = side, own is None, workers, count is None, first.is_held_out, first.opponent, *against
        if is_plain and (kept := self.kept.get(key)):
            return Schedule(kept, self.entries(side, own), first, count or 1)
        model, teams, opponents = meeting(model, side, [] if is_plain else own or [], against)
        opponents = opponents or default_opponents(model, side, first, is_series=count is not None)
        if is_plain:
            entries = self.entries(side, own)
        else:
            entries = stated_entries(model, side) if own is None else entries_of(model, side, teams)
        pairings = Pairings(model, side, entries.lineups, opponents, self.pool(model, workers))
        if is_plain:
            if len(self.kept) >= KEPT_PAIRINGS:
                self.kept.clear()
            self.kept[key] = pairings
        return Schedule(pairings, entries, first, count or 1)

    def pool(self, model: Model, size: int | None) -> WorkerPool:
        """One that has played before, if it can. Most controllers need no code of their own."""
        wanted = size, model.code, model.setup
        for each in self.pools:
            if (each.threads.wanted_size, each.code, each.setup) == wanted:
                return each
        if len(self.pools) >= KEPT_POOLS:
            self.pools, self.kept = [], {}
        self.pools.append(made := WorkerPool(model.setup, model.code, size))
        return made

    def entries(self, side: int, controllers: Sequence[Any] | None) -> Entries:
        """The side as stated, or the model's own controllers, which may be many thousands."""
        if controllers is None:
            return self.stated[side]
        genomes = Genomes.of_bytes([each.candidate_bytes for each in controllers])
        names, numbers = [each.name for each in controllers], np.zeros(len(controllers), np.int64)
        return Entries(names, genomes, [self.vacant[side]], numbers)


def meeting(
    model: Model, side: int, entrants: Sequence[Entrant], against: Sequence[Entrant]
) -> tuple[Model, list[Team], list[Opponent]]:
    """A model that has them all, the entrants' teams, and the opponents."""
    names = [each.name for each in file_opponents(model, side, tested=True)]
    model, teams = teams_of(model, [*entrants, *(each for each in against if each not in names)])
    rivals, known = iter(teams[len(entrants) :]), file_opponents(model, side, tested=True)
    opponents = [
        known[names.index(str(each))] if each in names else opponent_of(model, side, next(rivals))
        for each in against
    ]
    return model, teams[: len(entrants)], opponents


def check_game(model: Model, first: Game, count: int) -> None:
    if first.series < 0:
        raise ValueError(f"`seed` must be at least 0, not {first.series}")
    if not 1 <= count <= MOST_GAMES:
        raise ValueError(f"`games` must be from 1 to {MOST_GAMES:,}, not {count:,}")
    if first.varies > DRIFTS:
        raise WarError("this seed is of no game")
    if not 0 <= first.jitter <= MAX_JITTER:
        raise WarError(f"`jitter` must be from 0 to {MAX_JITTER}, not {first.jitter}")
    if first.jitter and model.setup.terrain is None:
        raise WarError(f"{model.name} has no map, so there are no cells for `jitter` to move to")


def file_opponents(model: Model, side: int, *, tested: bool) -> list[Opponent]:
    """Those of `against`, and if `tested`, those of `test against` after them."""
    if (plan := model.plan) is None or plan.side != side:
        return []
    named = [
        *zip(plan.opponents, plan.lineups, strict=True),
        *(zip(plan.test_opponents, plan.test_lineups, strict=True) if tested else ()),
    ]
    return [Opponent(name, number, lineup) for number, (name, lineup) in enumerate(named, 1)]


def default_opponents(model: Model, side: int, first: Game, *, is_series: bool) -> list[Opponent]:
    stated = Opponent(names_in_charge(model, model.lineup, 1 - side), AS_STATED, model.lineup)
    found = file_opponents(model, side, tested=first.is_held_out or not is_series)
    if is_series:
        is_stated = len(found) == 1 and (
            with_side_of(model.setup, model.lineup, found[0].lineup, 1 - side) == model.lineup
        )
        return found if found and not is_stated else [stated]
    if first.opponent > len(found):
        raise WarError(f"this seed is of a game against an opponent that {model.name} lacks")
    return [[stated, *found][first.opponent]]


def opponent_of(model: Model, side: int, rival: Team) -> Opponent:
    lineup = assigned(model, model.lineup, 1 - side, rival, fixed=True)
    return Opponent(rival.name, AS_STATED, lineup)


def names_in_charge(model: Model, lineup: Lineup, side: int) -> str:
    return " and ".join(dict.fromkeys(each.name for each in team_of(model, side, lineup).values()))


def stated_entries(model: Model, side: int) -> Entries:
    plan = model.plan
    genome = encode(
        Node(Kind.TEAM, 0.0, plan.incumbents.children if plan and plan.reads_size else ())
    )
    name = names_in_charge(model, model.lineup, side)
    return Entries([name], Genomes.of([genome]), [model.lineup], np.zeros(1, np.int64))


def entries_of(model: Model, side: int, teams: Sequence[Team]) -> Entries:
    genomes, numbers = [], []
    shapes: dict[object, int] = {}
    found: list[Lineup] = []
    for team in (fielded(model, side, each) for each in teams):
        shape = tuple([(member.group, member.learns) for member in team.members])
        if shape not in shapes:
            shapes[shape] = len(found)
            found.append(assigned(model, model.lineup, side, team, fixed=False))
        numbers.append(shapes[shape])
        nodes = tuple([member.controller.node for member in team.members])
        genomes.append(encode(Node(Kind.TEAM, 0.0, nodes)))
    names = [team.name for team in teams]
    return Entries(names, Genomes.of(genomes), found, np.array(numbers, np.int64))
