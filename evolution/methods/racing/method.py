"""Each generation is a race in three heats, on seeds that no team has played before."""

from collections.abc import Sequence

import numpy as np

from warlang.evolution.methods.archive import Archive
from warlang.evolution.methods.racing.field import (
    RECORD,
    Field,
    behaviours_of,
    niche_scales,
    niches_of,
    shortlist,
)
from warlang.evolution.methods.racing.finals import Finals
from warlang.evolution.methods.racing.stock import stock_for
from warlang.evolution.rounds import Asking, Round, Scored
from warlang.evolution.search import Champion, Search, State, checked
from warlang.evolution.task import Task
from warlang.runtime.evaluation.matches import MATCH
from warlang.runtime.program.controller import Node
from warlang.runtime.program.genome import Genomes, decode, encode
from warlang.runtime.worlds.scores import FITNESS

FIRST_HEAT, SECOND_HEAT = 2, 6  # games; the final has the block's `games`
SECOND_SHARE = 4  # one child in so many reaches the second heat
# A record counts as if it also had so many games at the final's mean, so luck counts for little.
SURVIVAL_PRIOR, LEADER_PRIOR = 24, 100
# What a node costs, and one over `max_nodes`, as shares of the spread of fitness among games.
NODE_COST, EXCESS_COST = 0.0007, 0.01
NOTABLE_GAIN = 0.02  # of that spread
PATIENCE_GROWTH = 1.2  # at each restart, so that a problem that needs long climbs gets them
MOST_VETERANS = 8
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
    """`parents` are the latest final's best. `veterans` led earlier climbs, until those stalled."""

    races = True

    def __init__(self, task: Task) -> None:
        super().__init__(task)
        self.stock = stock_for(task)
        self.batch, self.places = int(task.number("batch")), int(task.number("parents"))
        self.patience, self.max_nodes = task.number("patience"), task.number("max_nodes")
        self.scales = niche_scales(task.plan.axes)
        self.parents = self.veterans = self.best = Field.empty()  # `best` has only the leader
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
        children = self.stock.breed(parents.teams, self.batch, task.key("racing", number))
        games = self.draw_games("first heat", number, FIRST_HEAT)
        if task.seed_matters:
            games[: len(self.hardest)] = self.hardest
        first = yield Round(children, games, wants_outcomes=True)
        known = (yield parents.heat(games)).scores if parents else first.scores[:0]
        spread = spread_of(first.outcomes)
        field = self.screened(first, known, number, spread)
        played = first.outcomes.size + len(known) * len(games)
        if field:
            second = yield field.heat(self.draw_games("second heat", number, SECOND_HEAT))
            field, played = field.after(second), played + second.outcomes.size
            merits = field.estimates() - self.costs(field.records["size"], spread)
            field = field.only(self.best_of(second.scores, merits, self.places))
        field, games = parents + field, self.draw_games("final", number, task.plan.games)
        final = yield field.heat(games)
        self.climb["games"] += played + final.outcomes.size
        self.climb["spread"] = spread
        self.finalists.add(final.teams, final.scores)
        self.note_progress(len(first), self.take_in(field.after(final), final, games))

    def costs(self, sizes: np.ndarray, spread: float | None = None) -> np.ndarray:
        """What these numbers of nodes take from a team's fitness."""
        shares = NODE_COST * sizes + EXCESS_COST * np.maximum(sizes - self.max_nodes, 0)
        costs: np.ndarray = shares * (self.climb["spread"] if spread is None else spread)
        return costs

    def best_of(self, scores: np.ndarray, merits: np.ndarray, places: int) -> list[int]:
        ranked = np.argsort(-merits, kind="stable").tolist()
        return shortlist(ranked, niches_of(scores, *self.scales), places)

    def screened(self, first: Scored, known: np.ndarray, number: int, spread: float) -> Field:
        """The children that go through the first heat. `known` is how the parents did in it.

        Of those that play alike only the smallest counts, and only if no parent is as small.
        """
        sizes = self.stock.sizes(first.teams)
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
        chosen = shortlist(ranked, niches_of(first.scores, *self.scales), places)
        records = np.zeros(len(chosen), RECORD)
        records["size"], records["born"] = sizes[chosen], number
        return Field([self.stock.marked_idle(first.teams[child]) for child in chosen], records)

    def take_in(self, field: Field, final: Scored, games: np.ndarray) -> float:
        """Choose the next parents, and return the merit of the first, which is the best proven.

        Of those that play alike, the oldest and the smallest stay.
        """
        records, groups = field.records, dict[float, list[int]]()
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
        merits = field.estimates(prior, SURVIVAL_PRIOR) - costs
        ranked = [n for n in np.lexsort((sizes, -merits)).tolist() if n in kept]
        chosen = shortlist(ranked, niches_of(final.scores, *self.scales), self.places)
        proven = field.estimates(prior, LEADER_PRIOR) - costs
        top = max(ranked, key=proven.tolist().__getitem__)
        self.parents = field.only([top, *(n for n in chosen if n != top)])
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
        patience = self.patience * PATIENCE_GROWTH ** climb["restarts"]
        if climb["stalled_for"] >= patience and not self.is_sure:
            self.veterans = self.ranked(self.veterans + self.parents.only([0]), MOST_VETERANS)
            self.parents = Field.empty()
            climb["restarts"] += 1
            climb["peak"], climb["stalled_for"] = -np.inf, 0

    def ranked(self, field: Field, most: int) -> Field:
        merits = field.estimates() - self.costs(field.records["size"])
        return field.only(np.argsort(-merits, kind="stable")[:most].tolist())

    def name_leader(self) -> None:
        best = self.ranked(self.veterans + self.parents.only([0] if self.parents else []), 1)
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
        return self.stock.written(decode(genome))

    def meet_new_opponents(self) -> None:
        """What its teams have shown against the old ones now counts for little."""
        field = self.parents + self.veterans
        self.parents = self.veterans = Field.empty()
        self.welcome(field)
        self.climb["peak"], self.climb["stalled_for"] = -np.inf, 0
        self.name_leader()

    def welcome(self, field: Field) -> None:
        """Take in teams whose records are against other opponents, as if each were of one game."""
        records = field.records.copy()
        for name in ("fitness", "wins", "losses", "games"):
            records[name] /= field.records["games"]
        self.parents += Field([genome.copy() for genome in field.genomes], records)

    def conclude(
        self, best: Champion, is_hurried: bool, finalists: Sequence[Node] = ()
    ) -> Asking[tuple[Champion, Node]]:
        finals = Finals(self.task, self.stock, int(self.climb["games"][0]), is_hurried)
        self.seeds, self.archive = finals.seeds, self.written_archive()
        if is_hurried or not self.leader:
            return (yield from self.judge(best.team)), best.team
        entrants = finalists or map(decode, (self.parents + self.veterans).genomes)
        return (yield from finals.result([*entrants, *self.stock.starts], self.costs))

    def written_archive(self) -> Archive | None:
        if not (count := self.finalists.count):
            return None
        teams = [encode(self.written(genome)) for genome in self.finalists.genomes()]
        archive = Archive(self.task.plan.axes)
        archive.add(Genomes.of(teams), self.finalists.scores[:count])
        return archive

    def state(self) -> dict[str, np.ndarray]:
        state = {"climb": self.climb, "hardest": self.hardest, **self.finalists.state("finalists")}
        for name, field in (("parents", self.parents), ("veterans", self.veterans)):
            teams = field.teams
            state |= {f"{name}_nodes": teams.nodes, f"{name}_starts": teams.starts}
            state[f"{name}_records"] = field.records
        return state

    def restore(self, state: State) -> None:
        self.parents, self.veterans = (self.read_field(state, n) for n in ("parents", "veterans"))
        self.climb = checked(state["climb"], CLIMB, 1)
        self.hardest = checked(state["hardest"], MATCH, 1)
        known = self.task.games(self.hardest["seed"])
        if self.hardest not in known or not 0 <= self.climb["restarts"][0] < 1000:
            raise ValueError("its record of the race makes no sense")
        self.restore_archive(self.finalists, state, "finalists", self.stock.admits)
        self.name_leader()

    def read_field(self, state: State, name: str) -> Field:
        teams = self.read_teams(state[f"{name}_nodes"], state[f"{name}_starts"], self.stock.admits)
        records = checked(state[f"{name}_records"], RECORD, len(teams))
        if not (np.isfinite(records.view(np.float64)).all() and (records["games"] > 0).all()):
            raise ValueError("it has a team with an impossible record")
        return Field(list(teams), records)


def spread_of(outcomes: np.ndarray) -> float:
    """Of fitness, without the twentieth of the games at each end."""
    ordered = np.sort(outcomes["scores"][..., FITNESS], axis=None)
    return float(ordered[-1 - len(ordered) // 20] - ordered[len(ordered) // 20])
