"""What most of a group's units are doing as a game goes on."""

from enum import StrEnum
from itertools import groupby

import numpy as np
from attrs import evolve, frozen
from numpy.lib.stride_tricks import sliding_window_view

from warlang.briefing.places import crowds, distances
from warlang.briefing.tracks import NO_TARGET, Tracks

MOMENTS = 60  # at which a game is looked at
SHORTEST = 3  # moments of a phase, other than a fight
# A unit waits if for so many steps' time it stays within so many steps.
WAITING_STEPS, WAITING_REACH = 5, 1.5
LEAST_GAMES = 0.5  # the share of games that must have the group, for it to have a phase
LEAST_ACTING = 0.3  # the share of its units that makes a fight, since some always wait their turn
SURE = 0.7


class Activity(StrEnum):
    MOVE = "move"
    WAIT = "wait"
    FIGHT = "fight"
    WORK = "work"


@frozen(eq=False)
class Phase:
    activity: Activity
    start: float
    end: float
    at: np.ndarray | None  # if at least half of those who do so are in one place
    target: int | None = None  # the group that is attacked most
    first_attack: float | None = None  # in a fight: the median over the games
    enemies_left: int | None = None  # if a wait ends when the enemy is down to so many fighters


def phases_of(tracks: Tracks, group: int, horizon: float) -> list[Phase]:
    chosen, edges = tracks.of_group(group), np.linspace(0, horizon, MOMENTS + 1)
    times = (edges[1:] + edges[:-1]) / 2
    positions = tracks.positions(chosen[:, None], times)
    present = tracks.are_present(chosen[:, None], times)
    fights = acting(tracks, tracks.attacks, chosen, edges)
    works = acting(tracks, tracks.acts[tracks.acts["target"] == NO_TARGET], chosen, edges)
    waits = waiting(positions, horizon / MOMENTS, *tracks.step(group))
    doing = {Activity.FIGHT: fights, Activity.WORK: works & ~fights}
    doing |= {Activity.WAIT: waits & ~fights & ~works, Activity.MOVE: ~(waits | fights | works)}
    games, activities = tracks.tracks["game"][chosen], list[Activity | None]()
    for moment, here in enumerate(present.T):
        if len(np.unique(games[here])) < LEAST_GAMES * len(tracks.games):
            activities.append(None)
            continue
        shares = {each: does[here, moment].mean() for each, does in doing.items()}
        busy = (each for each in (Activity.FIGHT, Activity.WORK) if shares[each] >= LEAST_ACTING)
        activities.append(next(busy, max(shares, key=shares.__getitem__)))
    if Activity.FIGHT not in activities:
        # Short fights that come at varying times are never what most units are doing.
        by_game = [fights[games == game].any(axis=0) for game in np.unique(games)]
        spans = [np.flatnonzero(each)[[0, -1]] for each in by_game if each.any()]
        if len(spans) >= LEAST_GAMES * len(tracks.games):
            first, last = np.quantile(spans, 0.5, axis=0, method="lower").tolist()
            activities[first : last + 1] = [Activity.FIGHT] * (last + 1 - first)
    phases, first = [], 0
    for activity, run in groupby(smoothed(activities)):
        end = first + len(list(run))
        if activity:
            does = (doing[activity] & present)[:, first:end]
            at, share = next(crowds(positions[:, first:end][does], 1.5 * tracks.near), (None, 0))
            phase = Phase(
                activity, edges.item(first), edges.item(end), at if share >= 0.5 else None
            )
            if activity is Activity.FIGHT:
                phase = as_fight(phase, tracks, chosen)
            elif activity is Activity.WAIT and len(waiters := chosen[does[:, (end - first) // 2]]):
                cue = cue_of(tracks, waiters, float(times[(first + end) // 2]), group)
                phase = evolve(phase, enemies_left=cue)
            phases.append(phase)
        first = end
    return phases


def acting(tracks: Tracks, acts: np.ndarray, chosen: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """By [track, moment], whether one of these acts is under way."""
    acts = acts[np.isin(acts["track"], chosen)]
    rows, changes = np.searchsorted(chosen, acts["track"]), np.zeros((len(chosen), len(edges) + 1))
    np.add.at(changes, (rows, np.searchsorted(edges, acts["start"], "right") - 1), 1)
    np.add.at(changes, (rows, np.searchsorted(edges, acts["end"])), -1)
    return changes.cumsum(axis=1)[:, :MOMENTS] > 0


def waiting(positions: np.ndarray, moment: float, step_time: float, step: float) -> np.ndarray:
    width = min(int(np.ceil(WAITING_STEPS * step_time / moment)) + 1, MOMENTS)
    windows = np.moveaxis(sliding_window_view(positions, width, axis=1), 2, 3)
    stays = distances(windows, windows[:, :, :1]).max(axis=2) <= WAITING_REACH * step
    covering = sliding_window_view(np.pad(stays, ((0, 0), (width - 1,) * 2)), width, axis=1)
    return covering.sum(axis=2) > 0


def smoothed(activities: list[Activity | None]) -> list[Activity | None]:
    """A short wait, or a short break in a fight or in work, is part of what came before it."""
    runs = [(activity, len(list(run))) for activity, run in groupby(activities)]
    found: list[Activity | None] = []
    for index, (activity, length) in enumerate(runs):
        before, after = found[-1] if found else None, runs[(index + 1) % len(runs)][0]
        is_break = before == after and activity is not Activity.FIGHT
        is_minor = length < SHORTEST and activity and (activity is Activity.WAIT or is_break)
        found += [before if before and is_minor else activity] * length
    return found


def as_fight(phase: Phase, tracks: Tracks, chosen: np.ndarray) -> Phase:
    acts = tracks.attacks[np.isin(tracks.attacks["track"], chosen)]
    acts = acts[(acts["end"] > phase.start) & (acts["start"] < phase.end)]
    if not len(acts):
        return phase
    counts = np.bincount(tracks.tracks["group"][acts["target"]])
    target = int(counts.argmax()) if 2 * counts.max() > counts.sum() else None
    firsts = np.unique(tracks.tracks["game"][acts["track"]], return_index=True)[1]
    return evolve(phase, target=target, first_attack=float(np.median(acts["start"][firsts])))


def cue_of(tracks: Tracks, waiters: np.ndarray, time: float, group: int) -> int | None:
    """The number of enemy fighters at which most of them leave, just after one has fallen."""
    step_time, step = tracks.step(group)
    everyone = np.arange(len(tracks.tracks))
    posts = tracks.positions(everyone, np.array(time))[tracks.moves["track"]]
    is_away = distances(tracks.moves["at"], posts) > WAITING_REACH * step
    leaves = tracks.first_times(is_away & (tracks.moves["time"] > time))[waiters]
    types, groups = tracks.setup.types, tracks.groups
    armed = [n for n in tracks.groups_of(1 - tracks.side) if types[groups[n].type].is_fighter]
    enemies, counts = tracks.tracks[tracks.of_group(*armed)], []
    for game, left in list(zip(tracks.tracks["game"][waiters], leaves, strict=True))[:100]:
        met = enemies[(enemies["game"] == game) & (enemies["start"] <= left)]
        falls = met["end"][(met["dies"] > 0) & (met["end"] <= left - step_time)]
        is_prompt = len(falls) and left - falls.max() <= WAITING_STEPS * step_time
        counts.append(len(met) - len(falls) + 1 if is_prompt else 0)
    tally = np.bincount(counts)
    return int(tally.argmax()) - 1 if tally.argmax() and tally.max() >= SURE * len(counts) else None
