"""Looks for more plans after a run's own search, one search at a time."""

from collections.abc import Callable, Sequence

from attrs import evolve, frozen

from warlang.briefing.conduct import Conduct
from warlang.briefing.contrasts import contrasts
from warlang.compiler.genetics.typed_grammar import TypedGrammar
from warlang.compiler.model import Model
from warlang.evolution.budget import Budget
from warlang.evolution.driver import Driver, Ending
from warlang.evolution.openings import Openings
from warlang.evolution.registry import search_for
from warlang.evolution.scoring import Scorer
from warlang.evolution.search import Search
from warlang.evolution.tally import Counts, Tally
from warlang.evolution.task import Task
from warlang.games.seeds import series_of
from warlang.runs.assessment import Assessor
from warlang.runs.briefings import UNTESTED_GAMES, briefing_of, results_of
from warlang.runs.choices import rechosen
from warlang.runs.names import PLANS
from warlang.runs.novelty import unlike
from warlang.runs.own_controller import as_candidate, deciding_score
from warlang.runs.plans import FoundPlan, Plans
from warlang.runs.run import Run
from warlang.runs.weakness import weakness_of
from warlang.runtime.native.stopwatch import Stopwatch
from warlang.runtime.program.controller import Kind, Node

# Of what the run's own search spent. The rest pays for a busier referee, and for recordings.
OPENING_SHARE, SEARCH_SHARE = 0.08, 0.67
COMPARED_GAMES = 120
WINS_ENOUGH, FIT_ENOUGH = 0.8, 0.7  # shares of the best plan's wins, and of its gain in fitness
MOST_FAILURES = 2  # searches in a row that add nothing


@frozen(eq=False)
class Candidate:
    """With how it did in games that are neither a search's nor held out."""

    team: Node
    wins: float
    fitness: float
    conduct: Conduct


@frozen
class PlanSearch:
    task: Task  # of the run's own search
    spent: Counts  # by that
    budget: Budget
    task_for: Callable[[Model, int], Task]  # given a seed
    driver_for: Callable[[Search, Budget, Tally], Driver]
    workers: int | None

    def plans(self, run: Run, wanted: int) -> tuple[Plans, Ending | None]:
        """With what ended the search for more, if that was cut short."""
        searches = games = failures = 0
        with Stopwatch() as watch:
            before, ending = self.task.games_played, None
            found = [self.candidate(run.team)]
            floor = self.floor(found[0])
            kept = found.copy()
            try:
                while searches < wanted - 1 and failures < MOST_FAILURES and not ending:
                    # A new way that fell short is worth another search, and is not steered from.
                    hopes = [new.team for new in found if all(are_unlike(new, k) for k in kept)]
                    known = [each.conduct for each in kept]
                    model, seed = unlike(run.model, known, floor), self.task.key("plan", searches)
                    team, played, ending = self.search(model, seed, kept, hopes[-1:])
                    found.append(self.candidate(team))
                    searches, games = searches + 1, games + played
                    earlier, kept = kept, chosen(found, floor)
                    failures = 0 if len(kept) > len(earlier) else failures + 1
            except KeyboardInterrupt:
                ending = Ending.INTERRUPTED
            tested = self.tested(run, kept, ending is Ending.INTERRUPTED)
        games += self.task.games_played - before
        return Plans(tested, wanted, searches, games, watch.read(), ending is None), ending

    def candidate(self, team: Node) -> Candidate:
        task = self.task
        first = series_of(task.model, task.key("plans"), None, is_held_out=False)
        games = -(-COMPARED_GAMES // len(task.plan.lineups))
        conduct = Conduct(results_of(task.model, team, first, games, self.workers))
        return Candidate(team, *Scorer(task).answer(deciding_score(task, team)), conduct)

    def floor(self, best: Candidate) -> float:
        """A fitness that it takes no plan to reach: that of doing nothing, if that does badly."""
        task, plan = self.task, self.task.plan
        idle = Node(plan.kind, children=() if plan.kind is Kind.RULES else (Node(Kind.NEVER),))
        team = evolve(best.team, children=(idle,) * len(plan.members))
        wins, fitness = Scorer(task).answer(deciding_score(task, team))
        does_badly = plan.members and fitness < best.fitness and wins <= best.wins / 2
        return fitness if does_badly else best.fitness - max(abs(best.fitness), 1)

    def search(
        self, model: Model, seed: int, kept: Sequence[Candidate], hopes: list[Node]
    ) -> tuple[Node, int, Ending | None]:
        """The fittest team of one more search, its games, and whether `progress` stopped it."""
        task, spent, teams = self.task_for(model, seed), self.spent, [each.team for each in kept]
        with task.evaluator:
            scorer, longest = Scorer(task), kept[0].conduct.horizon * 0.75
            openings = Openings(task, longest, task.key("openings"))
            models = [*teams, *filter(None, [as_candidate(task)])]
            starts = scorer.answer(openings.best(models, OPENING_SHARE * spent.simulated))
            plan = evolve(task.plan, starts=tuple([*hopes, *starts] or teams))
            model = evolve(model, plan=plan)
            task = evolve(task, model=model, plan=plan, grammar=TypedGrammar(model))
            budget = Budget(
                evaluations=int(SEARCH_SHARE * spent.evaluations) + 1,
                work=int(SEARCH_SHARE * spent.work) + 1,
                games=self.budget.games,
                seconds=self.budget.seconds and SEARCH_SHARE * self.budget.seconds,
            )
            search, tally = search_for(task), Tally()
            ending = self.driver_for(search, budget, tally).run()
            if ending is Ending.INTERRUPTED or not tally.best:
                raise KeyboardInterrupt
            best, _ = scorer.answer(search.conclude(tally.best, False))
            best, _ = scorer.answer(rechosen(search, best, tally.counts.simulated, False))
        return best.team, task.games_played, ending if ending is Ending.STOPPED else None

    def tested(
        self, run: Run, kept: Sequence[Candidate], is_hurried: bool
    ) -> tuple[FoundPlan, ...]:
        task, briefings, tests = self.task, [], []
        games = task.plan.test_games or (UNTESTED_GAMES if task.seed_matters else 1)
        for number, team in enumerate((each.team for each in kept), 1):
            weakest = run.weakest if team == run.team else None
            if team != run.team and not is_hurried:
                weakest = weakness_of(Assessor(task.alone(0), games), team)
            name = f"Plan {number}"
            briefings.append(briefing_of(name, run.model, team, run.seed, weakest, self.workers))
            tests += Assessor(task, games).play([team], task.plan.lineups, games)
        return tuple(
            FoundPlan(
                f"{PLANS}/plan-{n}.war",
                run.model,
                each.team,
                test,
                told,
                told.apart_from(briefings),
            )
            for n, (each, test, told) in enumerate(zip(kept, tests, briefings, strict=True), 1)
        )


def are_unlike(one: Candidate, other: Candidate) -> bool:
    return bool(contrasts(one.conduct, other.conduct))


def chosen(found: Sequence[Candidate], floor: float) -> list[Candidate]:
    """From the best down, each that is good, and that plays unlike all before it."""
    best, *others = sorted(found, key=lambda each: -each.fitness)
    kept = [best]
    for each in others:
        is_fit = each.fitness - floor >= FIT_ENOUGH * (best.fitness - floor)
        is_good = is_fit and each.wins >= WINS_ENOUGH * best.wins
        kept += [each] * (is_good and all(are_unlike(each, other) for other in kept))
    return kept
