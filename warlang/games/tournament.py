"""Every controller against every other: from both sides, or by side where the sides differ."""

from collections.abc import Sequence
from itertools import product
from typing import Any

from attrs import asdict, evolve, fields_dict, frozen

from warlang.compiler.check.names import library_names
from warlang.compiler.genetics.writer import fresh_names
from warlang.compiler.model import Model
from warlang.evolution.methods.league.pairing import has_same_forces
from warlang.games.playing import Pairings, Schedule, check_game, entries_of, opponent_of
from warlang.games.results import Results
from warlang.games.seeds import series_of
from warlang.games.statistics import wilson_interval
from warlang.games.symmetry import has_mirrored_starts, has_same_goals
from warlang.games.teams import Entrant, Team, assigned, side_index, teams_of
from warlang.grammar.problems import WarError
from warlang.runtime.evaluation.lineup import by_squad, seed_matters

GAMES = 100
MOST_ENTRANTS = 100


@frozen
class Score:
    games: int
    wins: int
    draws: int
    losses: int

    @property
    def share(self) -> float:
        """Of the points, with half for a draw."""
        return (self.wins + self.draws / 2) / self.games


@frozen(eq=False)
class Tournament:
    names: tuple[str, ...]
    sides: tuple[str, ...]
    seed: int | None  # None if it cannot matter
    jitter: int
    pairings: tuple[dict[str, Any], ...]  # as `rows` gives them
    by_side: bool  # whether each side is ranked apart

    def rows(self) -> list[dict[str, Any]]:
        """A row for each controller, opponent and side, so each game is in two."""
        return [dict(row) for row in self.pairings]

    def score(self, name: str, against: str | None = None, *, side: str | None = None) -> Score:
        """Against one opponent or all, on one side or both."""
        own = [
            row
            for row in self.pairings
            if row["name"] == name
            and against in (None, row["against"])
            and side in (None, row["side"])
        ]
        if not own:
            asked = (
                f"`{name}`" + f" as {side}" * bool(side) + f" against `{against}`" * bool(against)
            )
            raise ValueError(f"there are no games of {asked}; the names are {list(self.names)}")
        return Score(*(sum(row[count] for row in own) for count in fields_dict(Score)))

    def standings(self) -> list[dict[str, Any]]:
        """A row for each controller, best first, and side by side if they are ranked apart."""
        return [
            row for side in (self.sides if self.by_side else [None]) for row in self.ranking(side)
        ]

    def ranking(self, side: str | None) -> list[dict[str, Any]]:
        """Equal scores share a rank."""
        names = dict.fromkeys(row["name"] for row in self.pairings if side in (None, row["side"]))
        scores, rows = {name: self.score(name, side=side) for name in names}, []
        for name, score in sorted(scores.items(), key=lambda pair: -pair[1].share):
            low, high = (score.share,) * 2
            if self.seed is not None:
                low, high = wilson_interval(score.share * score.games, score.games)
            rank = 1 + sum(other.share > score.share for other in scores.values())
            figures = {"score": score.share, "score_low": low, "score_high": high}
            rows.append({"rank": rank, "name": name, "side": side, **figures, **asdict(score)})
        return rows

    def __repr__(self) -> str:
        ranked = ", ".join(
            row["name"] + f" as {row['side']}" * self.by_side + f" {row['score']:.2f}"
            for row in self.standings()
        )
        return f"<Tournament: {ranked}>"


def play_tournament(
    model: Model,
    entrants: Sequence[Entrant],
    *,
    side: str | None,
    games: int | None,
    seed: int,
    jitter: int | None,
    workers: int | None,
) -> Tournament:
    """Every pairing plays the same held-out games."""
    if not 2 <= len(entrants) <= MOST_ENTRANTS:
        raise WarError(f"a tournament needs 2 to {MOST_ENTRANTS} controllers, not {len(entrants)}")
    first = series_of(model, seed, jitter, is_held_out=True)
    check_game(model, first, GAMES if games is None else games)
    model, players, by_side = draw_up(model, entrants, side)
    opponents = [opponent_of(model, 0, team) for team in players[1]]
    entries = entries_of(model, 0, players[0])
    meetings = Pairings(model, 0, entries.lineups, opponents, workers)
    is_random = seed_matters(model.setup, meetings.lineups, first.variation(model))
    count = games or (GAMES if is_random else 1)
    schedule, rows = Schedule(meetings, entries, first, count), []
    for place, (against, name) in enumerate(product([o.name for o in opponents], entries.names)):
        if by_side or name != against:
            results = Results.of(
                schedule, range(place * count, (place + 1) * count), survivors=False
            )
            rows += [pairing(name, against, 0, results), pairing(against, name, 1, results)]
    names = tuple(dict.fromkeys(team.name for teams in players for team in teams))
    rows.sort(key=lambda row: (names.index(row["name"]), names.index(row["against"])))
    known_seed = seed if is_random else None
    return Tournament(names, model.setup.sides, known_seed, first.jitter, tuple(rows), by_side)


def draw_up(
    model: Model, entrants: Sequence[Entrant], side: str | None
) -> tuple[Model, list[list[Team]], bool]:
    """A model that has all the teams, those that play each side, and whether the sides differ."""
    setup, is_mission, chosen = model.setup, not has_same_goals(model), main_side(model, side)
    general = library_names(setup.world).keys() - model.own_controllers
    own = list(enumerate(setup.sides))
    if plan := model.plan:
        own += [(1 - plan.side, name) for name in (*plan.opponents, *plan.test_opponents)]
    model, teams = teams_of(model, [*entrants, *(name for _, name in own)])
    entered, stated = teams[: len(entrants)], teams[len(entrants) :]
    by_side = side is not None or is_mission or not has_same_forces(setup)
    # Playing both sides evens out the ground, but not for a plan that was made for one of them.
    by_side |= any(team.home is not None for team in entered) and not has_mirrored_starts(setup)
    players: list[list[Team]] = [[], []]
    for name, team in zip(distinct([team.name for team in entered]), entered, strict=True):
        is_partial = team.uncovered(setup, 0) or team.uncovered(setup, 1)
        is_plan = is_mission and team.name.partition("(")[0] not in general
        home = chosen if team.home is None and (side or is_partial or is_plan) else team.home
        for number in [home] if by_side and home is not None else range(2):
            players[number].append(evolve(team, name=name, home=home))
    for (number, _), team in zip(own, stated, strict=True) if by_side else ():
        orders = orders_of(model, number, team)
        if all(orders_of(model, number, each) != orders for each in players[number]):
            # If it was entered for the other side, it goes by the same name on this one.
            alike = next((each for each in entered if each.members == team.members), team)
            name = next(fresh_names(alike.name, [each.name for each in players[number]]))
            players[number].append(evolve(team, name=name))
    return model, players, by_side


def main_side(model: Model, side: str | None) -> int:
    """The one that is asked for or evolves, or else the only one with a `win` line."""
    with_goals = {line.side for line in model.setup.wins}
    if side is None and model.plan is None and len(with_goals) == 1:
        return with_goals.pop()
    return side_index(model, side)


def orders_of(model: Model, side: int, team: Team) -> list[object]:
    """What is in charge of each squad, to tell whether two teams play alike."""
    lineup = assigned(model, model.lineup, side, team, fixed=True)
    return [(each.controller, each.learning) for each in by_squad(lineup).values()]


def pairing(name: str, against: str, side: int, results: Results) -> dict[str, Any]:
    """The row of the controller that played `side`."""
    won, lost = results.wins, results.losses
    if side != results.side:
        won, lost = lost, won
    score = Score(len(results), won, results.draws, lost)
    about = {"name": name, "against": against, "side": results.model.setup.sides[side]}
    return {**about, **asdict(score), "score": score.share, **results.reasons}


def distinct(names: Sequence[str]) -> list[str]:
    """A name that repeats is numbered, since every run calls its result the same."""
    return [
        f"{name} {1 + names[:place].count(name)}" if names.count(name) > 1 else name
        for place, name in enumerate(names)
    ]
