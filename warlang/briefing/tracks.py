"""Where each unit went and when it fought, in many recorded games of either world."""

from collections import Counter
from functools import cached_property
from typing import NamedTuple

import numpy as np
from attrs import frozen

from warlang.games.recording import MOST_EVENTS_SHOWN
from warlang.games.results import Results
from warlang.runtime.worlds.air import events as air
from warlang.runtime.worlds.grid import events as grid
from warlang.runtime.worlds.setup import NEUTRAL, NO_ROLE, NO_SQUAD, Setup, Spot

# Recording ends at either, so that a briefing takes little time whatever the size of a game.
MOST_GAMES, MOST_EVENTS = 120, 600_000
AIR_STEP = 15  # seconds of flight, which count as a step on the grid does
FEW_BUILDINGS = 4  # of one type, which are then told apart by their cells
LONGER_THAN_ANY_GAME = 2**32

# A track is one unit in one game. It ends at the unit's death, or else with the game.
TRACK = np.dtype([(name, np.int64) for name in ("game", "group", "start", "end", "dies")])
MOVE = np.dtype([("track", np.int64), ("time", np.int64), ("at", np.float64, (2,))])
# A strike, an ability or a radar's lock on the track `target`, or work, which has none.
ACT = np.dtype([(name, np.int64) for name in ("track", "start", "end", "target")])
NO_TARGET = -1


class Group(NamedTuple):
    """The units of a role, or else of a type, or one of a few buildings."""

    side: int
    role: int
    type: int  # for a role, that of its first unit
    cell: tuple[int, int] | None = None


class Reading(NamedTuple):
    """A game's events, by their part in a track."""

    arrivals: np.ndarray  # with the side, type and squad from value `facts` on
    facts: int
    moves: np.ndarray
    deaths: np.ndarray
    acts: np.ndarray  # ACT, with units' ids


@frozen(eq=False)
class Tracks:
    setup: Setup
    side: int  # whose plan it is
    games: np.ndarray  # those that were recorded, among the results
    groups: list[Group]
    tracks: np.ndarray  # TRACK
    moves: np.ndarray  # MOVE, by track and time, from where each starts
    acts: np.ndarray  # ACT, by game and time
    is_cut: bool  # a game was too long to record to its end

    @cached_property
    def first_moves(self) -> np.ndarray:
        return np.searchsorted(self.moves["track"], np.arange(len(self.tracks) + 1))

    @cached_property
    def keys(self) -> np.ndarray:
        return self.moves["track"] * LONGER_THAN_ANY_GAME + self.moves["time"]

    @cached_property
    def extent(self) -> np.ndarray:
        """The least and the greatest x and y: of the map, or of nearly all flight."""
        if terrain := self.setup.terrain:
            return np.array([[0, 0], [terrain.width - 1, terrain.height - 1]], float)
        return np.quantile(self.moves["at"], [0.01, 0.99], axis=0)

    @cached_property
    def near(self) -> float:
        """Places that are no farther apart count as one."""
        return max(float(np.ptp(self.extent, axis=0).max()) / 10, 2)

    def step(self, group: int) -> tuple[float, float]:
        """How long a step takes, and how far it goes, which is 0 for a building."""
        stats = self.setup.types[self.groups[group].type].stats
        if self.setup.terrain:
            return float(stats.get("move") or 1), float(bool(stats.get("move")))
        return AIR_STEP, AIR_STEP * float(stats["speed"])

    def of_group(self, *groups: int) -> np.ndarray:
        return np.flatnonzero(np.isin(self.tracks["group"], groups))

    def groups_of(self, side: int) -> list[int]:
        return [number for number, each in enumerate(self.groups) if each.side == side]

    @cached_property
    def mobile_groups(self) -> list[int]:
        return [number for number in self.groups_of(self.side) if self.step(number)[1]]

    def centre_of(self, side: int) -> np.ndarray:
        """Of the places where its units start."""
        starts = self.moves["at"][self.first_moves[self.of_group(*self.groups_of(side))]]
        return starts.mean(axis=0) if len(starts) else self.extent.mean(axis=0)

    def moves_of(self, track: int) -> np.ndarray:
        return self.moves[self.first_moves[track] : self.first_moves[track + 1]]

    def positions(self, tracks: np.ndarray, times: np.ndarray) -> np.ndarray:
        """Where each is at each time, or else where it starts or ends."""
        wanted = tracks * LONGER_THAN_ANY_GAME + times.astype(np.int64)
        latest = np.searchsorted(self.keys, wanted, "right") - 1
        return self.moves["at"][np.maximum(latest, self.first_moves[tracks])]

    def are_present(self, tracks: np.ndarray, times: np.ndarray) -> np.ndarray:
        chosen = self.tracks[tracks]
        return (chosen["start"] <= times) & (times < chosen["end"] + 1 - chosen["dies"])

    def first_times(self, holds: np.ndarray) -> np.ndarray:
        """By track, the time of the first of its moves for which this holds, or infinity."""
        return np.minimum.reduceat(
            np.where(holds, self.moves["time"], np.inf), self.first_moves[:-1]
        )

    @cached_property
    def attacks(self) -> np.ndarray:
        """The side's ACTs that are aimed at an enemy."""
        sides = np.array([each.side for each in self.groups])[self.tracks["group"]]
        acts = self.acts[self.acts["target"] != NO_TARGET]
        return acts[(sides[acts["track"]] == self.side) & (sides[acts["target"]] != self.side)]


def tracks_of(results: Results) -> Tracks:
    """The first games against each opponent, in turn, are played again and recorded."""
    schedule, setup = results.schedule, results.model.setup
    evaluator, read = schedule.pairings.evaluator, read_grid if setup.terrain else read_air
    games = np.argsort(results.places % schedule.count, kind="stable")[:MOST_GAMES]
    grouping, parts = Grouping(setup), []
    events_left, count, is_cut = MOST_EVENTS, 0, False
    for number, game in enumerate(games):
        place = results.places[game : game + 1]
        events, played = evaluator.record_match(
            schedule.entries.genomes,
            schedule.matches(place),
            MOST_EVENTS_SHOWN,
            schedule.given(place),
        )
        end = results.outcomes["ticks"][game] if played else events["time"][-1]
        parts.append(tables_of(read(events), grouping, number, end, count))
        count, is_cut = count + len(parts[-1][0]), is_cut or played is None
        if (events_left := events_left - len(events)) <= 0:
            break
    tracks, moves, acts = (np.concatenate(each) for each in zip(*parts, strict=True))
    groups = list(grouping.numbers)
    return Tracks(setup, results.side, games[: len(parts)], groups, tracks, moves, acts, is_cut)


class Grouping:
    def __init__(self, setup: Setup) -> None:
        self.setup, self.numbers, self.role_types = setup, dict[Group, int](), dict[int, int]()
        counts = Counter((each.side, each.type) for each in setup.placements)
        self.cells = {
            id: (int(each.place.x.low), int(each.place.y.low))
            for id, each in enumerate(setup.placements)
            if setup.terrain
            and isinstance(each.place, Spot)
            and not setup.types[each.type].stats.get("move")
            and 1 < counts[each.side, each.type] <= FEW_BUILDINGS
        }

    def number(self, id: int, side: int, type: int, squad: int) -> int:
        role = NO_ROLE if squad == NO_SQUAD else self.setup.squads[squad].role
        group = Group(side, role, type, self.cells.get(id))
        if role != NO_ROLE:
            group = Group(side, role, self.role_types.setdefault(role, type))
        return self.numbers.setdefault(group, len(self.numbers))


def tables_of(
    read: Reading, grouping: Grouping, game: int, end: int, first: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """One game's TRACKs, MOVEs and ACTs. Its tracks are numbered from `first`."""
    arrivals = read.arrivals[read.arrivals["values"][:, read.facts] < NEUTRAL]
    ids, facts = arrivals["unit"], arrivals["values"][:, read.facts :][:, :3].astype(int)
    # The last place is for the id -1.
    track_of = np.full(read.arrivals["unit"].max(initial=0) + 2, NO_TARGET)
    track_of[ids] = first + np.arange(len(ids))
    tracks = np.zeros(len(ids), TRACK)
    tracks["game"], tracks["start"], tracks["end"] = game, arrivals["time"], end
    tracks["group"] = [
        grouping.number(id, *each) for id, each in zip(ids.tolist(), facts.tolist(), strict=True)
    ]
    deaths = read.deaths[track_of[read.deaths["unit"]] >= 0]
    dead = track_of[deaths["unit"]] - first
    tracks["end"][dead], tracks["dies"][dead] = deaths["time"], True
    moves = np.zeros(len(read.moves), MOVE)
    moves["track"], moves["time"] = track_of[read.moves["unit"]], read.moves["time"]
    moves["at"] = read.moves["values"][:, :2]
    order = np.argsort(moves["track"], kind="stable")
    acts = read.acts
    acts["track"], acts["target"] = track_of[acts["track"]], track_of[acts["target"]]
    return tracks, moves.take(order[moves["track"][order] >= 0]), acts[acts["track"] >= 0]


def of_kinds(events: np.ndarray, *kinds: int) -> np.ndarray:
    chosen = np.logical_or.reduce([events["kind"] == int(each) for each in kinds])
    return events.take(np.flatnonzero(chosen))


def acts_of(events: np.ndarray, ends: np.ndarray, targets: np.ndarray) -> np.ndarray:
    acts = np.zeros(len(events), ACT)
    acts["track"], acts["start"] = events["unit"], events["time"]
    acts["end"], acts["target"] = ends, targets
    return acts


def read_grid(events: np.ndarray) -> Reading:
    kind = grid.Event
    works = kind.HARVEST_ORDER, kind.DELIVER_ORDER, kind.MAKE_ORDER
    orders = of_kinds(events, kind.STRIKE_ORDER, kind.ABILITY_ORDER, *works)
    is_aimed = (orders["kind"] == kind.STRIKE_ORDER) | (orders["kind"] == kind.ABILITY_ORDER)
    targets = np.where(is_aimed, orders["values"][:, 4], NO_TARGET)
    acts = acts_of(orders, orders["values"][:, 2], targets)
    moves, deaths = of_kinds(events, kind.ARRIVAL, kind.MOVE), of_kinds(events, kind.DEATH)
    return Reading(of_kinds(moves, kind.ARRIVAL), 3, moves, deaths, acts)


def read_air(events: np.ndarray) -> Reading:
    kind = air.Event
    moves = of_kinds(events, kind.TRACK)
    aimed = of_kinds(events, kind.TRACK, kind.MISSILE)
    aimed = aimed[aimed["values"][:, 4] >= 0]  # a lock, or a missile's target
    acts = acts_of(aimed, aimed["time"] + 1, aimed["values"][:, 4])
    return Reading(of_kinds(events, kind.RADAR), 2, moves, of_kinds(events, kind.KILL), acts)
