"""Each generation is a race: heats thin out the children, and the rest meet their parents."""

from collections.abc import Sequence
from math import ceil, sqrt

import numpy as np

from warlang.evolution.methods.archive import Archive
from warlang.evolution.methods.racing import heats
from warlang.evolution.methods.racing.contenders import RECORD, TOTALS, Contenders, shortlist
from warlang.evolution.methods.racing.finals import Finals
from warlang.evolution.methods.racing.ranking import Ranking
from warlang.evolution.methods.racing.spaces import space_for
from warlang.evolution.openings import Openings
from warlang.evolution.rounds import Asking, Round
from warlang.evolution.search import Champion, Search, State, checked, patience_after
from warlang.evolution.task import Task
from warlang.runtime.evaluation.matches import MATCH
from warlang.runtime.program.controller import Node
from warlang.runtime.program.genome import Genomes, decode, encode
from warlang.runtime.worlds.ranges import most

# The children in a final, and the parents beside the leader, as shares of `parents`.
NEWCOMERS, DEFENDERS = 1 / 2, 5 / 16
LONGER_FINALS, LONGEST_FINAL = 30, 4  # Every so many generations add `games`, up to so many times.
OPENED = 1 / 2  # of the children, in a generation that has openings
HOPE = 1.5  # standard errors, by which a parent may be better than its duels show
NOTABLE_GAIN = 0.02  # of the spread of fitness among games
CATCHING_UP = 3  # stretches, within which a climb must be on course to match the best so far
REUNION = 2  # one climb in so many starts from the leaders of all the others
MOST_PAST_LEADERS = 8
HURRIED_GAMES = 50  # for the result's training figures, after Ctrl-C
FULL_EFFORT = 0.06  # a search that fails to win this share of games gets the whole default budget
LEAST_SHARE, SURE_GAMES = 0.005, 200  # of that budget, and of its best, before it may end

# The search since it last restarted. Its progress is judged after each stretch of generations.
CLIMB = np.dtype(
    [
        ("restarts", np.int64),
        ("form", np.float64),  # the leader's mean fitness in the finals of the last stretch
        ("age", np.int64),  # in generations, when the present stretch began
        ("finals", np.int64),  # in that stretch
        ("fitness", np.float64),  # the sum of the leader's in those
        ("spread", np.float64),  # of fitness among the games of the latest heats
        ("games", np.int64),  # of the whole search
    ]
)


class Racing(Search):
    """The first of `parents` leads this climb, and `past_leaders` led earlier ones."""

    races = True

    def __init__(self, task: Task) -> None:
        super().__init__(task)
        self.space = space_for(task)
        self.batch, self.places = int(task.number("batch")), int(task.number("parents"))
        self.patience, self.max_nodes = task.number("patience"), task.number("max_nodes")
        self.parents = self.past_leaders = Contenders.empty()
        self.best = Contenders.empty()  # only the best of those leaders
        self.finalists = Archive(task.plan.axes)  # the fittest in any final, for each cell
        self.climb = np.array([(0, -np.inf, 0, 0, 0, 0, 0)], CLIMB)
        self.telling = np.zeros(0, MATCH)  # the games that best told the latest finalists apart

    def draw_games(self, purpose: str, generation: int, count: int) -> np.ndarray:
        """So many fresh games, against the opponents in turn. A league may draw others."""
        task, lineups = self.task, len(self.task.plan.lineups)
        if not task.seed_matters:
            return task.games(self.seeds)
        games = task.games(task.fresh_seeds(purpose, count, generation), [0])
        games["lineup"] = (generation + np.arange(count)) % lineups
        return games

    @property
    def ranking(self) -> Ranking:
        task = self.task
        return Ranking(self.climb["spread"][0], self.max_nodes, task.plan.axes, task.seed_matters)

    def costs(self, sizes: np.ndarray) -> np.ndarray:
        return self.ranking.costs(sizes)

    def generation(self, number: int) -> Asking[None]:
        task, parents, playing = self.task, self.parents, self.defenders()
        newcomers, played = yield from self.newcomers(number)
        teams, games = parents.only(playing) + newcomers, self.final_games
        final = yield (asked := teams.heat(self.draw_games("final", number, games)))
        self.climb["games"] += len(played) + final.outcomes.size
        self.climb["spread"] = heats.spread_of(played)
        self.finalists.add(final.teams, final.scores)
        self.telling = heats.telling_games(asked.games, final)
        resting = parents.only([n for n in range(len(parents)) if n not in playing])
        teams = teams.after(final, task.plan.axes) + resting
        teams = self.ranking.with_leader_first(teams, task.number("proof"))
        ranked, niches = self.ranking.by_duels(teams), teams.records["niche"].tolist()
        self.parents = teams.only(shortlist(ranked, niches, self.places))
        self.note_progress(final.scores["fitness"][0])

    @property
    def final_games(self) -> int:
        """The longer a climb has lasted, the smaller are the gains that it must tell from luck."""
        age = int(self.climb["age"][0] + self.climb["finals"][0])
        return self.task.plan.games * min(1 + age // LONGER_FINALS, LONGEST_FINAL)

    def defenders(self) -> list[int]:
        """The parents that play the final: the leader, those that may be better, and new ones."""
        ranked = self.ranking.by_duels(self.parents, HOPE)
        places, duels = 1 + ceil(self.places * DEFENDERS), self.parents.records["duels"].tolist()
        return ranked[:places] + [n for n in ranked[places:] if not duels[n]]

    def newcomers(self, number: int) -> Asking[tuple[Contenders, np.ndarray]]:
        """The children that reach the final, and the fitness in every game of their heats."""
        task, parents = self.task, self.parents
        children = self.space.breed(
            Genomes.of(parents.genomes), self.batch, task.key("racing", number)
        )
        if openings := self.openings(number):
            children = Genomes.of([*list(children)[: -len(openings)], *openings])
        fresh = self.draw_games("heats", number, sum(heats.HEATS))
        games, *later = heats.heats_of(fresh, self.telling) if task.seed_matters else [fresh]
        first = yield Round(children, games, wants_outcomes=True)
        known = (yield parents.heat(games)).scores if parents else first.scores[:0]
        entrants = heats.novel(first, self.space.sizes(first.teams), parents, known)
        places = ceil(self.places * (NEWCOMERS if parents else 1))
        return (yield from heats.survivors(first, entrants, later, self.ranking, places))

    def openings(self, number: int) -> list[np.ndarray]:
        """As a stretch begins: the leader, or else the given teams, with new first moves."""
        if self.climb["finals"][0]:
            return []
        task, known = self.task, self.parents.genomes[:1] or self.space.given
        openings = Openings(task, most(task.model.setup.limit) / 3, task.key("openings", number))
        drawn = openings.drawn(list(map(self.written, known)), int(self.batch * OPENED))
        return [encode(each) for each in map(self.space.shaped, drawn) if each]

    def note_progress(self, fitness: float) -> None:
        """`fitness` is the leader's in games that had no part in choosing it."""
        climb = self.climb[0]
        climb["finals"] += 1
        climb["fitness"] += fitness
        self.name_leader()
        patience = patience_after(self.patience, climb["restarts"] // REUNION)
        # Gains come more slowly as a climb goes on, so its stretches grow.
        if 2 * climb["finals"] < max(patience / self.batch, climb["age"]):
            return
        assert self.leader
        form = climb["fitness"] / climb["finals"]
        needed = max(NOTABLE_GAIN * climb["spread"], (self.leader.fitness - form) / CATCHING_UP)
        if form - climb["form"] > needed:
            self.begin_stretch(form, climb["age"] + climb["finals"])
        else:
            self.restart()

    def begin_stretch(self, form: float = -np.inf, age: int = 0) -> None:
        self.climb[["form", "age", "finals", "fitness"]] = form, age, 0, 0

    def restart(self) -> None:
        """From random teams, or else from the leaders, whose children may join their merits."""
        leaders = self.past_leaders + self.parents.only([0])
        leaders = self.ranking.by_totals(leaders, MOST_PAST_LEADERS)
        self.climb["restarts"] += 1
        self.begin_stretch()
        if self.climb["restarts"][0] % REUNION:
            self.parents, self.past_leaders = Contenders.empty(), leaders
        else:
            self.parents = leaders.unproven()
            self.past_leaders = leaders.only(range(1, len(leaders)))

    def name_leader(self) -> None:
        leaders = self.past_leaders + self.parents.only([0] if self.parents else [])
        best = self.ranking.by_totals(leaders, 1)
        is_same = self.best and self.best.genomes[0].tobytes() == best.genomes[0].tobytes()
        team = self.leader.team if self.leader and is_same else self.written(best.genomes[0])
        games, *sums = best.records[TOTALS].item(0)
        self.best, self.leader = best, Champion(team, *(each / games for each in sums))
        self.share_wanted = self.share_for(self.leader.wins, games)

    def share_for(self, wins: float, games: float) -> float:
        """The less there is left to win, the sooner a search may end."""
        if not self.task.seed_matters:
            return LEAST_SHARE if wins == 1 else 1
        lost = (1 - wins) * games
        left = (lost + sqrt(lost + 1)) / games / FULL_EFFORT  # with a standard error to spare
        return max(left * left, LEAST_SHARE) if games >= SURE_GAMES else 1

    def written(self, genome: np.ndarray) -> Node:
        return self.space.written(decode(genome))

    def meet_new_opponents(self) -> None:
        """What its teams have shown against the old ones now counts for little."""
        teams = self.parents + self.past_leaders
        self.parents = self.past_leaders = Contenders.empty()
        self.welcome(teams)
        self.begin_stretch()
        self.name_leader()

    def welcome(self, teams: Contenders) -> None:
        """Take in teams whose records are against other opponents, as if each were of one game."""
        records = teams.unproven().records
        for name in TOTALS:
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
        state = {"climb": self.climb, "telling": self.telling, **self.finalists.state("finalists")}
        for name, teams in (("parents", self.parents), ("veterans", self.past_leaders)):
            genomes = Genomes.of(teams.genomes)
            state |= {f"{name}_nodes": genomes.nodes, f"{name}_starts": genomes.starts}
            state[f"{name}_records"] = teams.records
        return state

    def restore(self, state: State) -> None:
        self.parents = self.read_contenders(state, "parents")
        self.past_leaders = self.read_contenders(state, "veterans")
        self.climb = checked(state["climb"], CLIMB, 1)
        self.telling = checked(state["telling"], MATCH)[: heats.TELLING_GAMES]
        is_known = all(game in self.task.games([game["seed"]]) for game in self.telling)
        if not is_known or not 0 <= self.climb["restarts"][0] < 1000:
            raise ValueError("its record of the race makes no sense")
        self.restore_archive(self.finalists, state, "finalists", self.space.admits)
        self.name_leader()

    def read_contenders(self, state: State, name: str) -> Contenders:
        teams = self.read_teams(state[f"{name}_nodes"], state[f"{name}_starts"], self.space.admits)
        records = checked(state[f"{name}_records"], RECORD, len(teams))
        if not (np.isfinite(records.view(np.float64)).all() and (records["games"] > 0).all()):
            raise ValueError("it has a team with an impossible record")
        return Contenders(list(teams), records)
