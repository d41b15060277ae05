"""Each generation is a race in three heats, on seeds that no team has played before."""

from collections.abc import Sequence

import numpy as np

from warlang.evolution.methods.archive import Archive
from warlang.evolution.methods.racing.contenders import (
    RECORD,
    Contenders,
    behaviours_of,
    niches_of,
    shortlist,
)
from warlang.evolution.methods.racing.finals import Finals
from warlang.evolution.methods.racing.spaces import space_for
from warlang.evolution.rounds import Asking, Round, Scored
from warlang.evolution.search import Champion, Search, State, checked, patience_after
from warlang.evolution.task import Task
from warlang.runtime.evaluation.matches import MATCH
from warlang.runtime.program.controller import Node
from warlang.runtime.program.genome import Genomes, decode, marked_idle
from warlang.runtime.worlds.scores import FITNESS

FIRST_HEAT, SECOND_HEAT = 2, 6  # games; the final has the block's `games`
SECOND_SHARE = 4  # one child in so many reaches the second heat
# A record counts as if it also had so many games at the final's mean, so luck counts for little.
SURVIVAL_PRIOR, LEADER_PRIOR = 24, 100
# What a node costs, and one over `max_nodes`, as shares of the spread of fitness among games.
NODE_COST, EXCESS_COST = 0.0007, 0.01
NOTABLE_GAIN = 0.02  # of that spread
MOST_PAST_LEADERS = 8
HURRIED_GAMES = 50  # for the result's training figures, after Ctrl-C
SURE_WINS, SURE_GAMES = 0.995, 600  # a leader with this record leaves only size to gain

# The search since it last started afresh.
CLIMB = np.dtype(
    [
        ("restarts", np.int64),
        ("peak", np.float64),
        ("stalled_for", np.int64),  # candidates
        ("spread", np.float64),  # of fitness among the games of the latest first heat
        ("games", np.int64),  # of the whole search
    ]
)


class Racing(Search):
    """`parents` are the latest final's best. `past_leaders` led before each restart."""

    races = True

    def __init__(self, task: Task) -> None:
        super().__init__(task)
        self.space = space_for(task)
        self.batch, self.places = int(task.number("batch")), int(task.number("parents"))
        self.patience, self.max_nodes = task.number("patience"), task.number("max_nodes")
        self.parents = self.past_leaders = Contenders.empty()
        self.best = Contenders.empty()  # only the leader
        self.finalists = Archive(task.plan.axes)  # the fittest in any final, for each cell
        self.climb = np.array([(0, -np.inf, 0, 0, 0)], CLIMB)
        self.hardest = np.zeros(0, MATCH)  # the game of the latest final that its best did worst in

    def draw_games(self, purpose: str, generation: int, count: int) -> np.ndarray:
        """So many fresh games, against the opponents in turn. A league may draw others."""
        task, lineups = self.task, len(self.task.plan.lineups)
        if not task.seed_matters:
            return task.games(self.seeds)
        games = task.games(task.fresh_seeds(purpose, count, generation), [0])
        games["lineup"] = (generation + np.arange(count)) % lineups
        return games

    def generation(self, number: int) -> Asking[None]:
        task, parents = self.task, self.parents
        children = self.space.breed(
            Genomes.of(parents.genomes), self.batch, task.key("racing", number)
        )
        games = self.draw_games("first heat", number, FIRST_HEAT)
        if task.seed_matters:
            games[: len(self.hardest)] = self.hardest
        first = yield Round(children, games, wants_outcomes=True)
        known = (yield parents.heat(games)).scores if parents else first.scores[:0]
        spread = spread_of(first.outcomes)
        teams = self.screened(first, known, number, spread)
        played = first.outcomes.size + len(known) * len(games)
        if teams:
            second = yield teams.heat(self.draw_games("second heat", number, SECOND_HEAT))
            teams, played = teams.after(second), played + second.outcomes.size
            merits = teams.estimates() - self.costs(teams.records["size"], spread)
            teams = teams.only(self.best_of(second.scores, merits, self.places))
        teams, games = parents + teams, self.draw_games("final", number, task.plan.games)
        final = yield teams.heat(games)
        self.climb["games"] += played + final.outcomes.size
        self.climb["spread"] = spread
        self.finalists.add(final.teams, final.scores)
        self.note_progress(len(first), self.choose_parents(teams.after(final), final, games))

    def costs(self, sizes: np.ndarray, spread: float | None = None) -> np.ndarray:
        """What these numbers of nodes take from a team's fitness."""
        shares = NODE_COST * sizes + EXCESS_COST * np.maximum(sizes - self.max_nodes, 0)
        costs: np.ndarray = shares * (self.climb["spread"] if spread is None else spread)
        return costs

    def best_of(self, scores: np.ndarray, merits: np.ndarray, places: int) -> list[int]:
        ranked = np.argsort(-merits, kind="stable").tolist()
        return shortlist(ranked, niches_of(scores, self.task.plan.axes), places)

    def screened(self, first: Scored, known: np.ndarray, number: int, spread: float) -> Contenders:
        """The children that go through the first heat. `known` is how the parents did in it.

        Of those that play alike only the smallest counts, and only if no parent is as small.
        """
        sizes = self.space.sizes(first.teams)
        merits = first.scores["fitness"] - self.costs(sizes, spread)
        smallest, parents = dict[float, float](), self.parents.records["size"].tolist()
        for behaviour, size in zip(behaviours_of(known), parents, strict=True):
            smallest[behaviour] = min(size, smallest.get(behaviour, size))
        behaviours, listed, ranked = behaviours_of(first.scores), sizes.tolist(), []
        for child in np.lexsort((sizes, -merits)).tolist():
            if listed[child] < smallest.get(behaviours[child], np.inf):
                smallest[behaviours[child]] = -np.inf
                ranked.append(child)
        places = max(self.places, self.batch // SECOND_SHARE)
        chosen = shortlist(ranked, niches_of(first.scores, self.task.plan.axes), places)
        records = np.zeros(len(chosen), RECORD)
        records["size"], records["born"] = sizes[chosen], number
        return Contenders([marked_idle(first.teams[child]) for child in chosen], records)

    def choose_parents(self, teams: Contenders, final: Scored, games: np.ndarray) -> float:
        """Choose the next parents, and return the merit of the first, which is the best proven.

        Of those that play alike, the oldest and the smallest stay.
        """
        records, groups = teams.records, dict[float, list[int]]()
        for number, behaviour in enumerate(behaviours_of(final.scores)):
            groups.setdefault(behaviour, []).append(number)
        born, sizes, kept = records["born"].tolist(), records["size"].tolist(), set[int]()
        for group in groups.values():
            oldest = min(group, key=born.__getitem__)
            smallest = min(oldest, *group, key=sizes.__getitem__)
            if smallest >= len(self.parents):
                # It is the same tactic with less to read, so it need not prove itself anew.
                records[smallest] = (*records.item(oldest)[:4], sizes[smallest], born[smallest])
            kept |= {oldest, smallest}
        prior, costs = final.scores["fitness"].mean(), self.costs(records["size"])
        merits = teams.estimates(prior, SURVIVAL_PRIOR) - costs
        ranked = [n for n in np.lexsort((sizes, -merits)).tolist() if n in kept]
        chosen = shortlist(ranked, niches_of(final.scores, self.task.plan.axes), self.places)
        proven = teams.estimates(prior, LEADER_PRIOR) - costs
        top = max(ranked, key=proven.tolist().__getitem__)
        self.parents = teams.only([top, *(n for n in chosen if n != top)])
        self.hardest = games.take([final.outcomes[top]["scores"][:, FITNESS].argmin()])
        return float(proven[top])

    def note_progress(self, candidates: int, merit: float) -> None:
        """Name the leader, and start afresh if this climb has stalled."""
        climb = self.climb[0]
        if merit > climb["peak"] + NOTABLE_GAIN * climb["spread"]:
            climb["peak"], climb["stalled_for"] = merit, 0
        else:
            climb["stalled_for"] += candidates
        self.name_leader()
        patience = patience_after(self.patience, climb["restarts"])
        if climb["stalled_for"] >= patience and not self.is_sure:
            self.past_leaders = self.ranked(
                self.past_leaders + self.parents.only([0]), MOST_PAST_LEADERS
            )
            self.parents = Contenders.empty()
            climb["restarts"] += 1
            climb["peak"], climb["stalled_for"] = -np.inf, 0

    def ranked(self, teams: Contenders, most: int) -> Contenders:
        merits = teams.estimates() - self.costs(teams.records["size"])
        return teams.only(np.argsort(-merits, kind="stable")[:most].tolist())

    def name_leader(self) -> None:
        best = self.ranked(self.past_leaders + self.parents.only([0] if self.parents else []), 1)
        is_same = self.best and self.best.genomes[0].tobytes() == best.genomes[0].tobytes()
        team = self.leader.team if self.leader and is_same else self.written(best.genomes[0])
        games, *sums = best.records.item(0)[:4]
        self.best, self.leader = best, Champion(team, *(each / games for each in sums))
        self.is_settled = self.is_sure and self.climb["stalled_for"][0] >= self.patience / 2

    @property
    def is_sure(self) -> bool:
        games, wins = self.best.records[["games", "wins"]].item(0)
        has_proof = games >= SURE_GAMES or not self.task.seed_matters
        return bool(has_proof and wins >= SURE_WINS * games)

    def written(self, genome: np.ndarray) -> Node:
        return self.space.written(decode(genome))

    def meet_new_opponents(self) -> None:
        """What its teams have shown against the old ones now counts for little."""
        teams = self.parents + self.past_leaders
        self.parents = self.past_leaders = Contenders.empty()
        self.welcome(teams)
        self.climb["peak"], self.climb["stalled_for"] = -np.inf, 0
        self.name_leader()

    def welcome(self, teams: Contenders) -> None:
        """Take in teams whose records are against other opponents, as if each were of one game."""
        records = teams.records.copy()
        for name in ("fitness", "wins", "losses", "games"):
            records[name] /= teams.records["games"]
        self.parents += Contenders([genome.copy() for genome in teams.genomes], records)

    def conclude(
        self, best: Champion, is_hurried: bool, finalists: Sequence[Node] = ()
    ) -> Asking[tuple[Champion, Node]]:
        self.archive = self.written_archive()
        finals = Finals(self.task, self.space, int(self.climb["games"][0]), self.costs)
        self.seeds = finals.seeds
        if is_hurried:
            self.seeds = self.seeds[: HURRIED_GAMES // len(self.task.plan.lineups) + 1]
        if is_hurried or not self.leader:
            return (yield from self.judge(best.team)), best.team
        entrants = finalists or map(decode, (self.parents + self.past_leaders).genomes)
        return (yield from finals.result([*entrants, *self.space.starts]))

    def written_archive(self) -> Archive | None:
        if not (count := self.finalists.count):
            return None
        teams = Genomes.encoded(map(self.written, self.finalists.genomes()))
        archive = Archive(self.task.plan.axes)
        archive.add(teams, self.finalists.scores[:count])
        return archive

    def state(self) -> dict[str, np.ndarray]:
        state = {"climb": self.climb, "hardest": self.hardest, **self.finalists.state("finalists")}
        for name, teams in (("parents", self.parents), ("veterans", self.past_leaders)):
            genomes = Genomes.of(teams.genomes)
            state |= {f"{name}_nodes": genomes.nodes, f"{name}_starts": genomes.starts}
            state[f"{name}_records"] = teams.records
        return state

    def restore(self, state: State) -> None:
        self.parents = self.read_contenders(state, "parents")
        self.past_leaders = self.read_contenders(state, "veterans")
        self.climb = checked(state["climb"], CLIMB, 1)
        self.hardest = checked(state["hardest"], MATCH, 1)
        known = self.task.games(self.hardest["seed"])
        if self.hardest not in known or not 0 <= self.climb["restarts"][0] < 1000:
            raise ValueError("its record of the race makes no sense")
        self.restore_archive(self.finalists, state, "finalists", self.space.admits)
        self.name_leader()

    def read_contenders(self, state: State, name: str) -> Contenders:
        teams = self.read_teams(state[f"{name}_nodes"], state[f"{name}_starts"], self.space.admits)
        records = checked(state[f"{name}_records"], RECORD, len(teams))
        if not (np.isfinite(records.view(np.float64)).all() and (records["games"] > 0).all()):
            raise ValueError("it has a team with an impossible record")
        return Contenders(list(teams), records)


def spread_of(outcomes: np.ndarray) -> float:
    """Of fitness, without the twentieth of the games at each end."""
    ordered = np.sort(outcomes["scores"][..., FITNESS], axis=None)
    return float(ordered[-1 - len(ordered) // 20] - ordered[len(ordered) // 20])
