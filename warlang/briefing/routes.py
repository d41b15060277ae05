"""The few ways that a group's units mostly go, and the places that they come to."""

from collections.abc import Iterator, Sequence

import numpy as np
from attrs import evolve, frozen

from warlang.briefing.places import Atlas, Place, crowds, distances
from warlang.briefing.tracks import Tracks

MOST_PATHS, MOST_ROUTES, LEAST_SHARE = 120, 3, 0.15
COMPARED_POINTS, MOST_POINTS = 16, 150  # of a path
SHORT_LOOP = 8  # steps, up to which coming back to a cell is dodging, and no part of a route
LEAST_VISITING = 0.25  # the share of a group's units that makes a place worth telling of
MOST_VISITS = 3
LONG = 4  # times `near`: how far a route must lead, for there to be a way round its middle


@frozen(eq=False)
class Route:
    path: np.ndarray  # that one unit really took
    share: float  # of the group's units that go this way
    passes: Sequence[Place]


@frozen
class Visit:
    place: Place
    share: float  # of the group's units that come there
    time: float  # the median of their first times there


def path_of(tracks: Tracks, track: int) -> np.ndarray:
    points = tracks.moves_of(track)["at"]
    if tracks.setup.terrain is None:
        return points[:: len(points) // MOST_POINTS + 1]
    path: list[list[float]] = []
    for point in points.tolist():
        if point in (recent := path[-SHORT_LOOP:]):
            del path[recent.index(point) - len(recent) :]
        path.append(point)
    return np.array(path)


def lengths_along(path: np.ndarray) -> np.ndarray:
    return np.append(0, distances(path[1:], path[:-1]).cumsum())


def points_along(path: np.ndarray, shares: np.ndarray) -> np.ndarray:
    lengths = lengths_along(path)
    return np.stack([np.interp(shares * lengths[-1], lengths, each) for each in path.T], axis=-1)


def routes_of(tracks: Tracks, atlas: Atlas, group: int) -> list[Route]:
    """Each is the most central of the paths that no earlier route accounts for."""
    chosen, near = tracks.of_group(group)[:MOST_PATHS], tracks.near
    paths, dies = [path_of(tracks, each) for each in chosen], tracks.tracks["dies"][chosen] > 0
    points = np.array([points_along(path, np.linspace(0, 1, COMPARED_POINTS)) for path in paths])
    apart = distances(points[:, None], points).mean(axis=2)
    left, routes = np.ones(len(paths), bool), list[Route]()
    for attempt in range(2 * MOST_ROUTES):
        if left.mean() < LEAST_SHARE:
            break
        centre = int((np.maximum(2 * near - apart[:, left], 0).sum(axis=1) * left).argmax())
        path, passes = paths[centre], atlas.passes(paths[centre])
        line = points_along(path, np.linspace(0, 1, 4 * COMPARED_POINTS))
        strays = distances(points[:, :, None], line).min(axis=2)
        crosses = np.array([all(each.holds(p).any() for each in passes) for p in paths])
        # One that dies on the way has still taken the route.
        follows = crosses & (apart[centre] <= 1.5 * near) | dies & (strays.max(axis=1) <= near)
        follows[centre] = True
        share, left = float((follows & left).mean()), left & ~follows
        is_new = all(
            list(each.passes) != passes
            or distances(line[:, None], each.path).min(axis=1).max() > 2 * near
            for each in routes
        )
        if (
            distances(path, path[0]).max() > near
            and is_new
            and (share >= LEAST_SHARE or attempt == 0)
        ):
            routes.append(Route(path, share, passes))
    return routes[:MOST_ROUTES]


def is_long(path: np.ndarray, atlas: Atlas) -> bool:
    return bool(distances(path, path[0]).max() >= LONG * atlas.near)


def waypoints(route: Route, atlas: Atlas) -> list[Place]:
    """Squares of open ground on a route's last approach, which hold neither of its ends.

    Before a gap that every way must take, another way is only a detour.
    """
    path = route.path
    for box, before, after in atlas.narrows(route.path) if atlas.setup.terrain else ():
        if atlas.way(route.path[before], route.path[after], [box]) is None:
            path = route.path[after:]
    if not is_long(path, atlas):
        return []
    radius = max(distances(path, path[0]).max() / 5, atlas.near)
    along = points_along(path, np.array([0.5, 0.3, 0.7]))
    places = (atlas.open_ground(at.round(), radius) for at in along)
    return [each for each in places if not each.holds(path[[0, -1]]).any()]


def visit_to(tracks: Tracks, chosen: np.ndarray, place: Place) -> Visit:
    """Units that start there do not count as coming there."""
    times = tracks.first_times(place.holds(tracks.moves["at"]))[chosen]
    times = times[np.isfinite(times) & (times > tracks.tracks["start"][chosen])]
    return Visit(
        place, len(times) / max(len(chosen), 1), float(np.median(times)) if len(times) else 0
    )


def visits_of(tracks: Tracks, atlas: Atlas, group: int, routes: Sequence[Route]) -> list[Visit]:
    """Passes matter most, then what the file names. Open ground serves if there is nothing else."""
    chosen, found = tracks.of_group(group), list[Visit]()

    def telling(places: Sequence[Place]) -> Iterator[Visit]:
        visits = (visit_to(tracks, chosen, each) for each in places)
        for visit in sorted(visits, key=lambda each: -each.share):
            is_told = any(
                visit.place.name in each.place.name or visit.place.holds(each.place.middle)
                for each in found
            )
            if visit.share >= LEAST_VISITING and not is_told:
                yield visit

    for places in ([each for route in routes for each in route.passes], atlas.points):
        for visit in telling(places):
            found.append(visit)
    for visit in telling(atlas.regions):
        times = tracks.first_times(visit.place.holds(tracks.moves["at"]))[chosen]
        entries = tracks.positions(chosen[times < np.inf], times[times < np.inf])
        at, share = next(crowds(entries, 2 * tracks.near))
        name = atlas.part_of(visit.place, at) if share > 0.8 else visit.place.name
        found.append(evolve(visit, place=evolve(visit.place, name=name)))
    if not found:
        found += telling([each for route in routes for each in waypoints(route, atlas)[:1]])
    return sorted(found[:MOST_VISITS], key=lambda each: each.time)
