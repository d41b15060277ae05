"""Every controller against every other, from both sides."""

from collections.abc import Sequence
from typing import Any

from attrs import asdict, fields_dict, frozen

from warlang.compiler.model import Model
from warlang.games.playing import Pairings, Schedule, check_game, entries_of, opponent_of
from warlang.games.results import Results
from warlang.games.seeds import series_of
from warlang.games.statistics import wilson_interval
from warlang.games.teams import Entrant, teams_of
from warlang.grammar.problems import WarError
from warlang.runtime.evaluation.lineup import seed_matters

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

    def rows(self) -> list[dict[str, Any]]:
        """A row for each controller, opponent and side, so each game is in two."""
        return [dict(row) for row in self.pairings]

    def score(self, name: str, against: str | None = None) -> Score:
        """From both sides, against one opponent or all."""
        own = [r for r in self.pairings if r["name"] == name and against in (None, r["against"])]
        if not own:
            asked = f"`{name}`" + f" against `{against}`" * (against is not None)
            raise ValueError(f"there are no games of {asked}; the names are {list(self.names)}")
        return Score(*(sum(row[count] for row in own) for count in fields_dict(Score)))

    def standings(self) -> list[dict[str, Any]]:
        """A row for each controller, best first. Equal scores share a rank."""
        scores, rows = {name: self.score(name) for name in self.names}, []
        for name, score in sorted(scores.items(), key=lambda pair: -pair[1].share):
            low, high = (score.share,) * 2
            if self.seed is not None:
                low, high = wilson_interval(score.share * score.games, score.games)
            rank = 1 + sum(other.share > score.share for other in scores.values())
            figures = {"score": score.share, "score_low": low, "score_high": high}
            rows.append({"rank": rank, "name": name, **figures, **asdict(score)})
        return rows

    def __repr__(self) -> str:
        ranked = ", ".join(f"{row['name']} {row['score']:.2f}" for row in self.standings())
        return f"<Tournament: {ranked}>"


def play_tournament(
    model: Model,
    entrants: Sequence[Entrant],
    *,
    games: int | None,
    seed: int,
    jitter: int | None,
    workers: int | None,
) -> Tournament:
    """Every pairing plays the same held-out games."""
    if not 2 <= len(entrants) <= MOST_ENTRANTS:
        raise WarError(f"a tournament needs 2 to {MOST_ENTRANTS} controllers, not {len(entrants)}")
    first = series_of(model, seed, jitter, is_held_out=True)
    jitter = first.jitter
    check_game(model, first, GAMES if games is None else games)
    model, teams = teams_of(model, entrants)
    names, sides = distinct([team.name for team in teams]), model.setup.sides
    opponents = [opponent_of(model, 0, team) for team in teams]
    entries = entries_of(model, 0, teams)
    meetings = Pairings(model, 0, entries.lineups, opponents, workers)
    is_random = seed_matters(model.setup, meetings.lineups, jitter)
    count = games or (GAMES if is_random else 1)
    all_games = Schedule(meetings, entries, first, count)
    pairings = []
    for second, against in enumerate(names):
        for own, name in enumerate(names):
            if own != second:
                start = (second * len(names) + own) * count
                results = Results.of(all_games, range(start, start + count), survivors=False)
                pairings += [pairing(name, against, 0, results), pairing(against, name, 1, results)]
    pairings.sort(key=lambda row: (names.index(row["name"]), names.index(row["against"])))
    return Tournament(tuple(names), sides, seed if is_random else None, jitter, tuple(pairings))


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
