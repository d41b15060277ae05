"""How one side plays in many games: all that a briefing draws or says, as numbers."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from attrs import frozen

from warlang.briefing.phases import MOMENTS, Activity, Phase, phases_of
from warlang.briefing.places import Atlas, Place, crowds, distances, square
from warlang.briefing.routes import Route, Visit, is_long, routes_of, visits_of, waypoints
from warlang.briefing.tracks import Tracks, tracks_of
from warlang.games.results import Results
from warlang.runtime.worlds.game import NO_WINNER

MOST_GROUPS, MOST_MARKS, MOST_SPOTS = 6, 4, 5
LEAST_USE = 0.2  # of a mark
LEAST_LOSSES = 0.15  # in a mean game, for a spot


@frozen(eq=False)
class Story:
    """What one group does."""

    group: int
    routes: Sequence[Route]
    visits: Sequence[Visit]
    phases: Sequence[Phase]


class Spot(NamedTuple):
    at: np.ndarray
    losses: float  # in a mean game


class Mark(NamedTuple):
    """A place that a plan depends on. Another that keeps away from its marks goes another way."""

    place: Place
    use: float  # the share of its units that come there, or for a post, of their time
    is_post: bool


class Conduct:
    def __init__(self, results: Results) -> None:
        self.results, self.setup, self.side = results, results.model.setup, results.side

    @cached_property
    def tracks(self) -> Tracks:
        return tracks_of(self.results)

    @cached_property
    def atlas(self) -> Atlas:
        return Atlas(self.tracks)

    @cached_property
    def is_usual(self) -> np.ndarray:
        """For each game, whether it ends in the commonest way."""
        winners = self.results.outcomes["winner"]
        return winners == np.bincount(winners - NO_WINNER).argmax() + NO_WINNER

    @cached_property
    def horizon(self) -> float:
        """A time by which nearly all the usual games are over."""
        usual = np.quantile(self.results.outcomes["ticks"][self.is_usual], 0.9)
        return float(max(min(usual, self.tracks.tracks["end"].max(initial=0)), 1))

    @cached_property
    def stories(self) -> list[Story]:
        tracks, found = self.tracks, []
        largest = sorted(tracks.mobile_groups, key=lambda group: -len(tracks.of_group(group)))
        for group in sorted(largest[:MOST_GROUPS], key=tracks.groups.__getitem__):
            if phases := phases_of(tracks, group, self.horizon):
                routes = routes_of(tracks, self.atlas, group)
                found.append(
                    Story(group, routes, visits_of(tracks, self.atlas, group, routes), phases)
                )
        return found

    def count(self, *groups: int) -> float:
        """Their units in a mean game."""
        return len(self.tracks.of_group(*groups)) / len(self.tracks.games)

    def dead(self, *groups: int) -> np.ndarray:
        chosen = self.tracks.of_group(*groups)
        return chosen[self.tracks.tracks["dies"][chosen] > 0]

    def spots(self, side: int) -> list[Spot]:
        """Where most of a side's losses fall."""
        tracks = self.tracks
        dead = self.dead(*tracks.groups_of(side))
        found = crowds(tracks.positions(dead, tracks.tracks["end"][dead]), tracks.near)
        spots = [Spot(at, share * len(dead) / len(tracks.games)) for at, share in found]
        return [each for each in spots[:MOST_SPOTS] if each.losses >= LEAST_LOSSES]

    @cached_property
    def falls(self) -> dict[int, np.ndarray]:
        """For each of the enemy's groups, by game, when the last of it died, or else infinity."""
        tracks, found = self.tracks, {}
        for group in tracks.groups_of(1 - self.side):
            units, times = tracks.tracks[tracks.of_group(group)], np.full(len(tracks.games), -1.0)
            np.maximum.at(times, units["game"], np.where(units["dies"], units["end"], np.inf))
            found[group] = np.where(times < 0, np.inf, times)
        return found

    @cached_property
    def first_attacks(self) -> np.ndarray:
        """By game, when the side first attacks, or else infinity."""
        tracks, times = self.tracks, np.full(len(self.tracks.games), np.inf)
        np.minimum.at(
            times, tracks.tracks["game"][tracks.attacks["track"]], tracks.attacks["start"]
        )
        return times

    @cached_property
    def spreads(self) -> np.ndarray:
        """In each game with an attack, its units' mean distance from their centre just then."""
        tracks = self.tracks
        chosen = tracks.of_group(*tracks.mobile_groups)
        times = self.first_attacks[tracks.tracks["game"][chosen]]
        is_there = tracks.are_present(chosen, times)
        at = tracks.positions(chosen[is_there], times[is_there])
        games = np.unique(tracks.tracks["game"][chosen[is_there]], return_inverse=True)[1]
        counts = np.bincount(games)
        centres = np.stack([np.bincount(games, each) / counts for each in at.T], axis=-1)
        return np.bincount(games, distances(at, centres[games])) / counts

    @cached_property
    def whereabouts(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The game of each of its mobile units; and at each moment, where it is, if it is there."""
        tracks, times = self.tracks, np.linspace(0, self.horizon, MOMENTS)
        chosen = tracks.of_group(*tracks.mobile_groups)[:, None]
        games = tracks.tracks["game"][chosen[:, 0]]
        return games, tracks.positions(chosen, times), tracks.are_present(chosen, times)

    def use_of(self, place: Place, is_post: bool) -> float:
        tracks = self.tracks
        if is_post:
            _, positions, present = self.whereabouts
            return float(place.holds(positions[present]).sum() / max(present.sum(), 1))
        chosen = tracks.of_group(*tracks.mobile_groups)
        times = tracks.first_times(place.holds(tracks.moves["at"]))[chosen]
        return float(np.isfinite(times).sum() / max(len(chosen), 1))

    @cached_property
    def marks(self) -> list[Mark]:
        """Its passes; or else the open ground that it crosses; or else where it stays."""
        routes = [route for story in self.stories for route in story.routes]
        posts = [
            Place(self.atlas.where(phase.at), "stay", square(phase.at, self.tracks.near))
            for story in self.stories
            for phase in story.phases
            if phase.at is not None and phase.activity is not Activity.MOVE
        ]
        posts *= not any(is_long(route.path, self.atlas) for route in routes)
        passes = [each for route in routes for each in route.passes]
        ground = [each for route in routes for each in waypoints(route, self.atlas)]
        for places in (passes, ground, posts):
            marks, is_post = list[Mark](), places is posts
            found = (Mark(each, self.use_of(each, is_post), is_post) for each in places)
            for mark in sorted(found, key=lambda each: -each.use):
                is_known = any(
                    each.place.holds(mark.place.middle) or each.place.name == mark.place.name
                    for each in marks
                )
                marks += [mark] * (mark.use >= LEAST_USE and not is_known)
            if marks:
                return marks[:MOST_MARKS]
        return []

    @cached_property
    def typical_game(self) -> int:
        """Of those that end in the commonest way, the nearest to the median in place and length."""
        games, positions, present = self.whereabouts
        recorded = self.tracks.games
        sums, counts = np.zeros((len(recorded), MOMENTS, 2)), np.zeros((len(recorded), MOMENTS, 1))
        np.add.at(sums, games, positions * present[..., None])
        np.add.at(counts, games, present[..., None])
        centres, lengths = sums / np.maximum(counts, 1), self.results.outcomes["ticks"][recorded]
        oddness = distances(centres, np.median(centres, axis=0)).mean(axis=1) / self.tracks.near
        oddness += 4 * np.abs(lengths - np.median(lengths)) / self.horizon
        return int(recorded[np.lexsort((oddness, ~self.is_usual[recorded]))[0]])

    @cached_property
    def lost_game(self) -> int | None:
        """The lost game of median length, or else such a draw."""
        outcomes = self.results.outcomes
        for winner in (1 - self.side, NO_WINNER):
            if len(games := np.flatnonzero(outcomes["winner"] == winner)):
                return int(games[outcomes["ticks"][games].argsort(kind="stable")[len(games) // 2]])
        return None
