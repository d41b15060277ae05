"""Turns what a caller asks for into matches, and plays them."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from attrs import evolve, field, frozen

from warlang.compiler.limits import MAX_JITTER
from warlang.compiler.model import Model
from warlang.games import lineups
from warlang.games.controllers import team_of
from warlang.games.seeds import AS_STATED, MOST_GAMES, Game
from warlang.games.teams import Entrant, Team, assigned, teams_of
from warlang.grammar.errors.problems import WarError
from warlang.runtime.evaluation.evaluator import Evaluator
from warlang.runtime.evaluation.lineup import Lineup
from warlang.runtime.evaluation.matches import MATCH, Played
from warlang.runtime.evaluation.seeds import game_seed
from warlang.runtime.program.controller import Kind, Node
from warlang.runtime.program.genome import Genomes, encode

KEPT_EVALUATORS = 4  # They hold arenas.


class Evaluators:
    """The latest few, so that games that are asked for one at a time share their set-up."""

    def __init__(self) -> None:
        self.kept: dict[object, Evaluator] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return Evaluators, ()

    def get(self, model: Model, played_in: Sequence[Lineup], workers: int | None) -> Evaluator:
        key = (model, workers, *played_in)
        if (evaluator := self.kept.get(key)) is None:
            if len(self.kept) >= KEPT_EVALUATORS:
                self.kept.clear()
            evaluator = Evaluator(model.setup, model.code, played_in, workers=workers)
            self.kept[key] = evaluator
        return evaluator


@frozen(eq=False)
class Opponent:
    name: str
    number: int  # as a `Game` has it
    lineup: Lineup  # only its own side counts


@frozen(eq=False)
class Schedule:
    """Each team plays `count` games, from `first` on, against each opponent."""

    model: Model
    side: int  # that of the teams
    names: Sequence[str]  # of the teams
    genomes: Genomes
    opponents: Sequence[Opponent]
    lineups: Sequence[Lineup]
    lineup_numbers: np.ndarray  # [opponent, team]
    first: Game
    count: int
    evaluators: Evaluators = field(repr=False)
    workers: int | None

    @property
    def shape(self) -> tuple[int, int, int]:
        return len(self.opponents), len(self.names), self.count

    @property
    def evaluator(self) -> Evaluator:
        return self.evaluators.get(self.model, self.lineups, self.workers)

    @property
    def is_random(self) -> bool:
        learns = any(lineup.learns for lineup in self.lineups)
        return self.model.setup.is_random or learns or self.first.jitter > 0

    def game(self, place: int) -> Game:
        opponent, index = place // (len(self.names) * self.count), place % self.count
        number = self.opponents[opponent].number
        return evolve(self.first, index=self.first.index + index, opponent=number)

    def matches(self, places: np.ndarray) -> np.ndarray:
        opponents, teams, indexes = np.unravel_index(places, self.shape)
        first, (distinct, where) = self.first, np.unique(indexes, return_inverse=True)
        numbers = (first.index + distinct).tolist()
        seeds = [game_seed(first.series, first.is_held_out, number) for number in numbers]
        matches = np.zeros(len(places), MATCH)
        matches["lineup"], matches["side"] = self.lineup_numbers[opponents, teams], self.side
        matches["team"] = matches["rival"] = teams
        matches["seed"], matches["jitter"] = np.array(seeds, np.uint64)[where], first.jitter
        return matches

    def play(self, places: np.ndarray, *, survivors: bool) -> Played:
        """The games at these places, in the order of `shape`."""
        return self.evaluator.play_matches(self.genomes, self.matches(places), survivors=survivors)


def schedule(
    model: Model,
    evaluators: Evaluators,
    *,
    side: int,
    entrants: Iterable[Entrant] | None,
    against: Sequence[Entrant],
    first: Game,
    count: int | None = None,
    workers: int | None = None,
) -> Schedule:
    """With no entrants, the side plays as its `control` lines have it.

    Unless `against` names opponents, a series of `count` games meets each of the `evolve` block's,
    and a single game the one that `first` says.
    """
    check_game(model, first, 1 if count is None else count)
    own = list(entrants or ())
    known = {each.name: each for each in file_opponents(model, side, tested=True)}
    others = [each for each in against if not (isinstance(each, str) and each in known)]
    model, teams = teams_of(model, [*own, *others])
    teams, rivals = teams[: len(own)], iter(teams[len(own) :])
    known = {each.name: each for each in file_opponents(model, side, tested=True)}
    opponents = [
        known[each] if isinstance(each, str) and each in known else given(model, side, next(rivals))
        for each in against
    ] or default_opponents(model, side, first, is_series=count is not None)
    entered = None if entrants is None else teams
    return schedule_teams(model, evaluators, side, entered, opponents, first, count or 1, workers)


def schedule_teams(
    model: Model,
    evaluators: Evaluators,
    side: int,
    teams: Sequence[Team] | None,
    opponents: Sequence[Opponent],
    first: Game,
    count: int,
    workers: int | None,
) -> Schedule:
    if teams is None:
        names, genomes = [in_charge(model, model.lineup, side)], [incumbents(model)]
        own_lineups, numbers = [model.lineup], [0]
    else:
        names = [team.name for team in teams]
        genomes, own_lineups, numbers = fielded(model, side, teams)
    played_in = [
        lineups.mixed(model, lineup, each.lineup, 1 - side)
        for each in opponents
        for lineup in own_lineups
    ]
    return Schedule(
        model=model,
        side=side,
        names=names,
        genomes=Genomes.of(genomes),
        opponents=opponents,
        lineups=played_in or [model.lineup],
        lineup_numbers=np.add.outer(
            np.arange(len(opponents)) * len(own_lineups), np.array(numbers, int)
        ),
        first=first,
        count=count,
        evaluators=evaluators,
        workers=workers,
    )


def check_game(model: Model, first: Game, count: int) -> None:
    if first.series < 0:
        raise ValueError(f"`seed` must be at least 0, not {first.series}")
    if not 1 <= count <= MOST_GAMES:
        raise ValueError(f"`games` must be from 1 to {MOST_GAMES:,}, not {count:,}")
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
    stated = Opponent(in_charge(model, model.lineup, 1 - side), AS_STATED, model.lineup)
    found = file_opponents(model, side, tested=first.is_held_out or not is_series)
    if is_series:
        is_stated = len(found) == 1 and (
            lineups.mixed(model, model.lineup, found[0].lineup, 1 - side)
            == lineups.mixed(model, model.lineup, model.lineup, 1 - side)
        )
        return found if found and not is_stated else [stated]
    if first.opponent > len(found):
        raise WarError(f"this seed is of a game against an opponent that {model.name} lacks")
    return [[stated, *found][first.opponent]]


def given(model: Model, side: int, rival: Team) -> Opponent:
    lineup = assigned(model, model.lineup, 1 - side, rival, fixed=True)
    return Opponent(rival.name, AS_STATED, lineup)


def in_charge(model: Model, lineup: Lineup, side: int) -> str:
    return " and ".join(dict.fromkeys(each.name for each in team_of(model, side, lineup).values()))


def incumbents(model: Model) -> np.ndarray:
    reads_size = model.plan and model.plan.reads_size
    return encode(lineups.incumbents(model) if reads_size else Node(Kind.TEAM))


def fielded(
    model: Model, side: int, teams: Sequence[Team]
) -> tuple[list[np.ndarray], list[Lineup], list[int]]:
    """Each team's genome, the lineups that they need, and each one's number among those."""
    genomes, numbers = [], []
    shapes: dict[object, int] = {}
    found: list[Lineup] = []
    for team in teams:
        shape = tuple([(member.group, member.learns) for member in team.members])
        if shape not in shapes:
            shapes[shape] = len(found)
            found.append(assigned(model, model.lineup, side, team, fixed=False))
        numbers.append(shapes[shape])
        if len(team.members) == 1:
            genomes.append(team.members[0].controller.candidate)
        else:
            nodes = tuple(member.controller.node for member in team.members)
            genomes.append(encode(Node(Kind.TEAM, 0.0, nodes)))
    return genomes, found, numbers
