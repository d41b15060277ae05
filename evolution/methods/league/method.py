"""Two races take turns, a season each, and each season's leader joins the league.

The first is for the side that evolves. The second is for the other side if the sides differ. If
they are alike it is a challenger, which hands its best to the first. Either way it starts afresh
again and again, so that the league meets tactics of new kinds. Every other challenger is an
exploiter: it starts from the best champions, and mostly meets the newest. Seasons grow longer as a
run goes on, because a race can tell small gains from luck only while its opponents stay the same.

A race believes that it has SLOTS fixed opponents, and that it always plays the evolving side. The
league puts an entrant and a side in each slot, and swaps the sides in the outcomes where it must.
"""

from math import isqrt

import numpy as np
from attrs import evolve

from warlang.compiler.genetics.typed_grammar import TypedGrammar
from warlang.evolution.methods.league.pairing import (
    are_alike,
    team_against_team,
    with_sides_swapped,
)
from warlang.evolution.methods.league.table import CHAMPION, ENTRANT, Table
from warlang.evolution.methods.racing.method import Racing
from warlang.evolution.rounds import Answer, Asking, Round, Scored
from warlang.evolution.search import Champion, Search, State, checked
from warlang.evolution.task import Task
from warlang.runtime.evaluation.evaluator import NOBODY
from warlang.runtime.evaluation.matches import MATCH, vary
from warlang.runtime.program.controller import Node
from warlang.runtime.program.genome import Genomes, decode
from warlang.runtime.worlds.game import NO_WINNER
from warlang.runtime.worlds.scores import FITNESS

SLOTS = 48
SEASON = 6  # generations of the first year's seasons. Each year adds as many
RIVALS_LIFE = 3  # years before the other side's race starts afresh. A challenger has one
# Of the second race's games, and of an exploiter's, that are against the first's newest champion.
NEWEST_SHARE, EXPLOITERS_SHARE = 0.25, 0.75
PAIRING_GAMES = 24  # between a new champion and each entrant
BEST = 3  # champions, whose results tell which entrants are a threat. They are the finalists too
MAIN, SECOND = 0, 1  # the races' turns


class League(Search):
    races = True
    table: Table

    def __init__(self, task: Task) -> None:
        super().__init__(task)
        plan = task.plan
        self.is_mirror = all(are_alike(each.setup) for each in task.model.training_models)
        self.sides = plan.side, plan.side if self.is_mirror else 1 - plan.side
        self.life = 1 if self.is_mirror else RIVALS_LIFE
        # [opponent, the team's side]. CHAMPION is the last.
        self.lineups = np.array([[each, each] for each in range(len(plan.lineups) + 1)])
        self.lineups[CHAMPION] = task.lineups(
            lambda model, _: team_against_team(model, self.is_mirror)
        )[0]
        if self.is_mirror:
            swapped = task.lineups(lambda model, lineup: with_sides_swapped(model.setup, lineup))
            self.lineups[:CHAMPION, 1 - plan.side] = swapped
        fixed = [(n, False, self.playable(1 - plan.side), 0) for n in range(len(plan.lineups))]
        unplayed = np.full((len(fixed), len(fixed)), np.nan)
        self.table = Table(np.array(fixed, ENTRANT), [NOBODY[0]] * len(fixed), unplayed)
        self.race_of = {MAIN: self.new_race(MAIN, 0)}
        self.played = 0  # generations
        self.slots: tuple[int, np.ndarray] | None = None  # and the generation that drew them

    def playable(self, side: int) -> tuple[bool, bool]:
        return self.is_mirror or side == 0, self.is_mirror or side == 1

    def is_exploiter(self, turn: int, year: int) -> bool:
        return self.is_mirror and turn == SECOND and year % 2 == 1

    def new_race(self, turn: int, year: int) -> Racing:
        """A fresh challenger gets one start, in turn, as the early best would crowd others out."""
        task, plan, life = self.task, self.task.plan, year // self.life
        starts = plan.starts if self.sides[turn] == plan.side else ()
        if self.is_exploiter(turn, year):
            best = self.table.best(plan.side, BEST)
            starts = (*(self.written(self.table.genomes[each]) for each in best), *starts)
        elif turn == SECOND and starts:
            starts = (starts[life // 2 % len(starts)],)
        plan = evolve(plan, lineups=plan.lineups[:1] * SLOTS, starts=starts)
        grammar, model = task.grammar, task.model
        if self.sides[turn] != plan.side:
            own = evolve(plan, side=self.sides[turn], members=plan.rival_members)
            model = evolve(model, plan=own)
            grammar = TypedGrammar(model)
        return Racing(Task(model, plan, task.key(f"club {turn}", life), task.evaluator, grammar))

    def generation(self, number: int) -> Asking[None]:
        year, turn, day = calendar(number)
        race = self.race_of.get(turn)
        if race is None or (turn, day, year % self.life) == (SECOND, 0, 0):
            race = self.new_race(turn, year)
        if self.slots is None or self.slots[0] != number - day:
            self.slots = number - day, self.draw_slots(turn, number - day)
        racing, table = self.in_slots(race.generation(number), self.slots[1]), self.table
        scored = yield next(racing)
        # No state may change until the last round, so the champion is tried before the race ends.
        is_last_day = day == SEASON * (year + 1) - 1
        if is_last_day:
            table = yield from self.with_champion(turn, race.best.genomes[0], number + 1)
        yield from resumed(racing, scored)
        self.table, self.race_of[turn], self.played = table, race, number + 1
        if is_last_day:
            race.meet_new_opponents()
            if turn == SECOND and self.is_mirror:
                self.race_of[MAIN].welcome(race.best)
        self.leader = self.race_of[MAIN].leader

    def draw_slots(self, turn: int, generation: int) -> np.ndarray:
        table, side = self.table, self.sides[turn]
        shares = table.training_shares(side, table.best(side, BEST))
        if turn == SECOND:
            is_exploiter = self.is_exploiter(turn, calendar(generation)[0])
            share = EXPLOITERS_SHARE if is_exploiter else NEWEST_SHARE
            shares *= 1 - share
            shares[np.flatnonzero(~table.entrants["is_challenger"])[-1]] += share
        return self.slots_for(shares, side, self.task.key("slots", generation))

    def slots_for(self, shares: np.ndarray, side: int, seed: int) -> np.ndarray:
        """A MATCH for each slot, with each entrant in about its share of them."""
        random = np.random.default_rng(seed)
        marks = (random.random() + np.arange(SLOTS)) / SLOTS
        entrants = np.searchsorted(shares.cumsum(), marks * shares.sum())
        return random.permutation(self.matches(entrants, side))

    def matches(self, entrants: np.ndarray, side: int) -> np.ndarray:
        """A MATCH against each. Where the sides are alike, they are from each side in turn."""
        matches = np.zeros(len(entrants), MATCH)
        matches["side"] = (side + np.arange(len(entrants)) * self.is_mirror) % 2
        matches["lineup"] = self.lineups[self.table.entrants["opponent"][entrants], matches["side"]]
        matches["rival"] = entrants
        vary(matches, self.task.plan.variation)
        return matches

    def in_slots(self, asking: Asking[Answer], slots: np.ndarray) -> Asking[Answer]:
        rivals, scored = Genomes.of(self.table.genomes), None
        while True:
            try:
                asked = next(asking) if scored is None else asking.send(scored)
            except StopIteration as stop:
                answer: Answer = stop.value
                return answer
            assert isinstance(asked, Round)
            games = slots[asked.games["lineup"]]
            if self.is_mirror and self.sides[MAIN] not in games["side"]:
                # Measures are taken only from that side.
                games[:1] = self.matches(games["rival"][:1], self.sides[MAIN])
            games["seed"] = asked.games["seed"]
            scored = yield evolve(asked, games=games, rivals=rivals)
            swap_sides(scored, games["side"] != self.task.plan.side)

    def with_champion(self, turn: int, genome: np.ndarray, generation: int) -> Asking[Table]:
        table, side = self.table, self.sides[turn]
        if any(decode(genome) == decode(table.genomes[each]) for each in table.champions(side)):
            return table
        others = table.opponents(side)
        games = self.matches(others.repeat(PAIRING_GAMES), side)
        games["seed"] = self.task.fresh_seeds("pairing", len(games), generation)
        rivals = Genomes.of(table.genomes)
        scored = yield Round(Genomes.of([genome]), games, rivals, wants_outcomes=True)
        wins, losses = np.full((2, len(table.entrants)), np.nan)
        for shares, winner in ((wins, games["side"]), (losses, 1 - games["side"])):
            has_won = scored.outcomes[0]["winner"] == winner
            shares[others] = has_won.reshape(-1, PAIRING_GAMES).mean(axis=1)
        entrant = np.array([(CHAMPION, turn, self.playable(side), generation)], ENTRANT)
        return table.joined_by(entrant, genome.copy(), wins, losses)

    def written(self, genome: np.ndarray) -> Node:
        return self.race_of[MAIN].written(genome)

    def conclude(self, best: Champion, is_hurried: bool) -> Asking[tuple[Champion, Node]]:
        """The race's finals are between the league's best, once the leaders have joined it."""
        race, side = self.race_of[MAIN], self.task.plan.side
        for turn, each in () if is_hurried else self.race_of.items():
            if each.best and self.sides[turn] == side:
                self.table = yield from self.with_champion(turn, each.best.genomes[0], self.played)
        ranked = self.table.best(side, BEST)
        finalists = [decode(self.table.genomes[each]) for each in ranked]
        shares = self.table.training_shares(side, ranked)
        slots = self.slots_for(shares, side, self.task.key("finals"))
        champion, bred = yield from self.in_slots(race.conclude(best, is_hurried, finalists), slots)
        self.archive = race.archive
        # Its figures are of games that `warc run` can play again, against the fixed opponents.
        return (yield from self.judge(champion.team)), bred

    def state(self) -> dict[str, np.ndarray]:
        genomes = Genomes.of(self.table.genomes)
        return {
            "played": np.array([self.played]),
            "entrants": self.table.entrants,
            "entrant_nodes": genomes.nodes,
            "entrant_starts": genomes.starts,
            "wins": self.table.wins.ravel(),
            **{
                f"club_{turn}_{name}": array
                for turn, race in self.race_of.items()
                for name, array in race.state().items()
            },
        }

    def restore(self, state: State) -> None:
        self.played = int(checked(state["played"], np.dtype(np.int64), 1)[0])
        if not 0 < self.played < 2**40:
            raise ValueError("its league has played an impossible number of generations")
        self.race_of[SECOND] = self.new_race(SECOND, self.second_year())
        self.table = self.read_table(state)
        if self.played <= SEASON:
            del self.race_of[SECOND]
        for turn, race in self.race_of.items():
            prefix = f"club_{turn}_"
            own = (name for name in state if name.startswith(prefix))
            race.restore({name.removeprefix(prefix): state[name] for name in own})
        self.leader = self.race_of[MAIN].leader

    def second_year(self) -> int:
        """The last in which the second race has played."""
        year, turn, _ = calendar(self.played - 1)
        return max(year - (turn == MAIN), 0)

    def read_table(self, state: State) -> Table:
        entrants, fixed = checked(state["entrants"], ENTRANT), self.table.entrants
        wins = checked(state["wins"], np.dtype(np.float64), len(entrants) * len(entrants))
        teams = self.read_teams(state["entrant_nodes"], state["entrant_starts"], lambda _: True)
        genomes = [*self.table.genomes, *list(teams)[len(fixed) :]]
        is_sound = np.array_equal(entrants[: len(fixed)], fixed) and not np.isinf(wins).any()
        for entrant, genome in list(zip(entrants, genomes, strict=True))[len(fixed) :]:
            turn = int(entrant["is_challenger"])
            is_sound &= entrant["opponent"] == CHAMPION
            is_sound &= tuple(entrant["sides"]) == self.playable(self.sides[turn])
            is_sound &= self.race_of[turn].space.admits(decode(genome))
        if not is_sound:
            raise ValueError("its league has an entrant that this scenario cannot run")
        return Table(entrants, genomes, wins.reshape(len(entrants), -1))


def calendar(generation: int) -> tuple[int, int, int]:
    """The year, which has a season for each race, whose turn it is, and the day of its season."""
    year = (isqrt(4 * (generation // SEASON) + 1) - 1) // 2
    return year, *divmod(generation - SEASON * year * (year + 1), SEASON * (year + 1))


def resumed(asking: Asking[None], scored: Scored) -> Asking[None]:
    """The rest of the rounds, given the results of the one that was last asked for."""
    while True:
        try:
            asked = asking.send(scored)
        except StopIteration:
            return
        scored = yield asked


def swap_sides(scored: Scored, is_other_side: np.ndarray) -> None:
    """Make the outcomes of games on the other side read as if the sides had been swapped."""
    if scored.outcomes.size:
        winners = scored.outcomes["winner"]
        winners ^= is_other_side & (winners != NO_WINNER)
        scored.outcomes["scores"][:, is_other_side, FITNESS] *= -1
