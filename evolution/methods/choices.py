"""`method choices`: races the combinations of chosen values, under controllers that stay the same.

All play the same games, in heats that are each four times as long as the last. One goes on for as
long as it may yet be the best, or the one that wins most for its cost.
"""

from contextlib import suppress
from itertools import islice
from random import Random

import numpy as np
from attrs import evolve, frozen

from warlang.compiler.choosing import Choosing
from warlang.compiler.methods import CHOICES
from warlang.evolution.arithmetic import power
from warlang.evolution.breeding.choices import any_combination, neighbour
from warlang.evolution.rounds import Asking, Round
from warlang.evolution.search import Champion, Search, State, checked
from warlang.evolution.task import Task, number_in
from warlang.runtime.program.controller import Kind, Node
from warlang.runtime.worlds.ranges import TooManyCombinationsError
from warlang.runtime.worlds.scores import FITNESS

MOST_LISTED, LISTING_TRIES = 4_096, 50_000  # with no more combinations than that, all are tried
GROWTH = 4
SEARCH_HEATS = 3  # in a generation that has new combinations
FINAL_PLACES = (128, 48, 16, 6)  # in each heat after the first
JUDGING_HEAT = 3  # whose games are the result's training games
HURRY = 16  # After Ctrl-C it plays so many times fewer of those.
SURE = 2.5  # standard errors
PARENTS, NEIGHBOUR_SHARE = 8, 0.75
CLOSE_ENOUGH = 0.01  # to the `aim`, for cost to decide

# Sums over a combination's games. `heats` is how many it has played.
RECORD = np.dtype(
    [
        (name, np.float64)
        for name in ("number", "cost", "heats", "games", "fitness", "squares", "wins", "losses")
    ]
)


class Race:
    """Its methods leave their RECORDs as they are, so that a generation can be abandoned."""

    def __init__(self, task: Task, team: Node) -> None:
        plan = task.plan
        assert plan.choosing is not None
        self.task, self.team, self.choosing = task, team, plan.choosing
        # Where there are controllers, they hesitate to meet the aim, and the choice is the best.
        self.aim = None if plan.members else plan.aim
        options = CHOICES.defaults() if plan.members else plan.options
        self.batch, self.patience = (int(number_in(options, n)) for n in ("batch", "patience"))
        first = -(-(CHOICES.games if plan.members else plan.games) // len(plan.lineups))
        heats = range(len(FINAL_PLACES) + (not plan.members) if task.seed_matters else 1)
        lengths = [int(power(GROWTH, heat)) for heat in reversed(heats)]
        self.seeds = task.training_seeds(first * lengths[0])
        self.games = task.games_by_seed(self.seeds)
        self.ends = [len(self.games) // each for each in lengths]
        self.listed = listed(self.choosing)

    def team_of(self, record: np.void) -> Node:
        return evolve(self.team, value=float(record["number"]))

    def generation(self, records: np.ndarray, number: int) -> Asking[np.ndarray]:
        """It tries new combinations. Once there are none, it tells the best few apart."""
        if self.is_explored(records, number):
            return (yield from self.later_heats(records, list(FINAL_PLACES)))
        fresh = np.zeros(len(numbers := self.newcomers(records, number)), RECORD)
        fresh["number"], fresh["cost"] = numbers, list(map(self.choosing.cost, numbers))
        fresh = yield from self.heat(fresh, 0, np.arange(len(fresh)))
        records = np.concatenate((records, fresh[fresh["games"] > 0]))
        places = [max(int(self.batch / power(3, heat)), 2) for heat in range(1, SEARCH_HEATS)]
        return (yield from self.later_heats(records, places))

    def newcomers(self, records: np.ndarray, generation: int) -> list[float]:
        """Neighbours of the best so far, and then any."""
        chance, tried = (
            Random(self.task.key("choices", generation)),
            set(records["number"].tolist()),
        )
        found = dict.fromkeys([] if tried else [self.team.value or self.choosing.start])
        if tried:
            parents = records["number"][[*self.ranked(records)[:PARENTS], *self.front(records)]]
            for parent in chance.choices(parents.tolist(), k=int(NEIGHBOUR_SHARE * self.batch)):
                found[neighbour(self.choosing, parent, chance)] = None
        others = chance.sample(self.listed, len(self.listed)) or (
            any_combination(self.choosing, chance) for _ in range(self.batch)
        )
        untried = (each for each in {**found, **dict.fromkeys(others)} if each not in tried)
        return list(islice(untried, self.batch))

    def is_over(self, records: np.ndarray, generation: int) -> bool:
        if not self.is_explored(records, generation):
            return False
        heats = records["heats"][self.contenders(records)]
        return len(heats) == 1 or heats.min() == len(self.ends)

    def is_explored(self, records: np.ndarray, generation: int) -> bool:
        if self.listed:
            return len(records) >= len(self.listed)
        is_stalled = len(records) and len(records) - self.best(records) > self.patience
        return bool(is_stalled) or not self.newcomers(records, generation)

    def heat(self, records: np.ndarray, heat: int, entrants: np.ndarray) -> Asking[np.ndarray]:
        games = self.games[self.ends[heat - 1] if heat else 0 : self.ends[heat]]
        teams, records = [self.team_of(each) for each in records[entrants]], records.copy()
        scored = yield Round.of(teams, games, wants_outcomes=True)
        fitness = np.nan_to_num(scored.outcomes["scores"][..., FITNESS]).clip(-1e100, 1e100)
        gains = {"heats": 1, "games": len(games), "fitness": fitness.sum(axis=1)}
        gains |= {name: np.rint(scored.scores[name] * len(games)) for name in ("wins", "losses")}
        for name, gain in (gains | {"squares": (fitness * fitness).sum(axis=1)}).items():
            records[name][entrants[: len(scored)]] += gain  # The budget may end within a heat.
        return records

    def later_heats(self, records: np.ndarray, places: list[int]) -> Asking[np.ndarray]:
        for heat, most in zip(range(1, len(self.ends)), places, strict=False):
            hopefuls = self.contenders(records)
            hopefuls = hopefuls[: len(hopefuls) * (len(hopefuls) > 1 or heat < SEARCH_HEATS)]
            entrants = [each for each in hopefuls if records["heats"][each] == heat][:most]
            if heat <= SEARCH_HEATS:
                entrants += [n for n in self.bargains(records) if records["heats"][n] == heat][
                    :most
                ]
            if entrants:
                records = yield from self.heat(records, heat, np.unique(entrants))
        return records

    def estimates(self, records: np.ndarray, of_wins: bool) -> tuple[np.ndarray, np.ndarray]:
        """Means, and how far each may be from the truth. A few games that agree prove little."""
        games = records["games"]
        means = records["wins" if of_wins else "fitness"] / games
        squares = means if of_wins else records["squares"] / games
        variances = np.maximum(squares - means * means, 0)
        spread = max(np.ptp(means), 2 * np.sqrt(variances.max()), of_wins)
        errors = np.sqrt((variances + spread * spread / games) / games)
        return means, SURE * errors * self.task.seed_matters

    def merits(self, records: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        means, margins = self.estimates(records, self.aim is not None)
        return means if self.aim is None else -np.maximum(
            abs(means - self.aim), CLOSE_ENOUGH
        ), margins

    def ranked(self, records: np.ndarray) -> list[int]:
        return list(np.lexsort((records["cost"], -self.merits(records)[0])).tolist())

    def contenders(self, records: np.ndarray) -> list[int]:
        """Those that may be the best, the likeliest first."""
        merits, margins = self.merits(records)
        may_lead = merits + margins >= (merits - margins).max()
        return [each for each in self.ranked(records) if may_lead[each]]

    def best(self, records: np.ndarray) -> int:
        return max(self.contenders(records), key=records["heats"].__getitem__)

    def bargains(self, records: np.ndarray) -> list[int]:
        """Those that may win more than all that are as cheap, the furthest ahead first."""
        wins, margins = self.estimates(records, True)
        order, leads = np.lexsort((-wins, records["cost"])), np.zeros(len(records))
        leads[order] = wins[order] - np.maximum.accumulate((wins - margins)[order])
        hopefuls = np.flatnonzero((leads + margins >= 0) & have_costs(records))
        return list(hopefuls[np.argsort(-leads[hopefuls], kind="stable")].tolist())

    def proven(self, records: np.ndarray) -> np.ndarray:
        return np.flatnonzero(records["heats"] >= min(records["heats"].max(), SEARCH_HEATS))

    def front(self, records: np.ndarray) -> list[int]:
        """The cheapest, and each that wins a standard error more than the last, if they cost."""
        (wins, margins), front = self.estimates(records, True), list[int]()
        proven = self.proven(records).tolist() if have_costs(records) else []
        for each in sorted(proven, key=lambda n: (records["cost"][n], -wins[n])):
            front += [each] * bool(not front or wins[each] - margins[each] / SURE > wins[front[-1]])
        return front

    def finished(self, records: np.ndarray, is_hurried: bool) -> Asking["Standing"]:
        if not len(records):
            return Standing(self.team, (), has_costs=False)
        records = yield from self.later_heats(records, [] if is_hurried else list(FINAL_PLACES))
        others = self.front(records) or [
            n for n in self.ranked(records) if n in self.proven(records)
        ]
        return Standing(
            self.team_of(records[self.best(records)]),
            tuple((self.team_of(each), each["wins"] / each["games"]) for each in records[others]),
            have_costs(records),
        )

    def run(self, games: float) -> Asking["Standing"]:
        """A whole race, which goes to its last heats after so many games."""
        records, number = np.zeros(0, RECORD), 0
        while records["games"].sum() <= games and not self.is_over(records, number):
            records, number = (yield from self.generation(records, number)), number + 1
        return (yield from self.finished(records, is_hurried=False))


@frozen
class Standing:
    """The end of a race."""

    best: Node
    # Teams with their win ratios: the front, cheapest first, or without costs the best first.
    others: tuple[tuple[Node, float], ...]
    has_costs: bool


def have_costs(records: np.ndarray) -> bool:
    return bool(np.ptp(records["cost"]) > 0)


def listed(choosing: Choosing) -> list[float]:
    """Every allowed combination, or none if they are many."""
    with suppress(TooManyCombinationsError):
        every = choosing.allowed(choosing.combination(choosing.start), LISTING_TRIES)
        found = list(islice(every, MOST_LISTED + 1))
        return found * (len(found) <= MOST_LISTED)
    return []


class Choices(Search):
    races = True

    def __init__(self, task: Task) -> None:
        super().__init__(task)
        self.race, self.records = Race(task, Node(Kind.TEAM)), np.zeros(0, RECORD)
        self.seeds = self.race.seeds[
            : self.race.ends[: JUDGING_HEAT + 1][-1] // len(task.plan.lineups)
        ]
        self.standing: Standing | None = None

    def generation(self, number: int) -> Asking[None]:
        self.take((yield from self.race.generation(self.records, number)), number + 1)

    def take(self, records: np.ndarray, generations: int) -> None:
        self.records, self.generations = records, generations
        best = records[self.race.best(records)]
        figures = (float(best[name] / best["games"]) for name in ("fitness", "wins", "losses"))
        self.leader = Champion(self.race.team_of(best), *figures)
        self.is_exhausted = self.race.is_over(records, generations)

    def conclude(self, best: Champion, is_hurried: bool) -> Asking[tuple[Champion, Node]]:
        self.race.team = best.team
        self.standing = standing = yield from self.race.finished(self.records, is_hurried)
        if is_hurried:
            self.seeds = self.seeds[: len(self.seeds) // HURRY + 1]
        return (yield from self.judge(standing.best)), standing.best

    def state(self) -> dict[str, np.ndarray]:
        return {"records": self.records, "generations": np.array([self.generations])}

    def restore(self, state: State) -> None:
        records = checked(state["records"], RECORD)
        is_sound = np.isfinite(records.view(np.float64)).all() and (records["games"] > 0).all()
        if not (is_sound and all(self.admits(self.race.team_of(each)) for each in records)):
            raise ValueError("it has a combination with an impossible record")
        self.take(records, int(state["generations"][0]))
