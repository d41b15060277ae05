"""A search whose loop, fitness or whole method is the caller's own."""

import io
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, cast

import numpy as np

from warlang.compiler.genetics.typed_grammar import plan_of
from warlang.compiler.model import Model, Overrides
from warlang.evolution.checkpoint import checkpoint_bytes, restore
from warlang.evolution.registry import search_for
from warlang.evolution.rounds import SCORE, Round, Scored
from warlang.evolution.scoring import Scorer
from warlang.evolution.search import Breeding
from warlang.evolution.tally import Tally
from warlang.evolution.task import Task
from warlang.games.controllers import Controller, controllers_of
from warlang.games.results import Result
from warlang.games.seeds import chosen
from warlang.games.values import as_texts
from warlang.grammar.problems import WarError
from warlang.runs.request import refuse_ignored_options, reloader
from warlang.runtime.program.controller import Kind, Node
from warlang.runtime.program.genome import Genomes, decode, encode

# One controller, or under `per type` or `per role`, one for each by name.
Candidate = Controller | Mapping[str, Controller]


def search(
    model: Model,
    *,
    seed: int | None = None,
    workers: int | None = None,
    method: str | None = None,
    options: Mapping[str, object] | None = None,
) -> "ManualSearch":
    """The scenario's `evolve` block, a step at a time."""
    changed = reloader(model)(Overrides(method=method, options=as_texts(options)))
    if plan_of(changed).choosing or plan_of(changed).aim:
        raise WarError(
            "`ask` and `tell` trade only controllers, so `choose` and `aim` need `evolve`"
        )
    if plan_of(changed).method == "racing" and method is None:
        # A race needs its own games, so it cannot take the caller's fitness.
        changed = reloader(model)(Overrides(method="elites", options=as_texts(options)))
    refuse_ignored_options(changed, options or ())
    return ManualSearch(model, Task.of(changed, chosen(seed), workers))


class ManualSearch:
    """`ask` and `tell` drive `gp` or `elites`. `sample`, `mutate`, `cross` and `score` are the
    parts for a method of one's own. Every candidate that they make is well typed."""

    def __init__(self, model: Model, task: Task) -> None:
        method = search_for(task)
        if not isinstance(method, Breeding):
            raise WarError(
                f"`method {task.plan.method}` scores its own candidates\n"
                'hint: pass `method="elites"` or `method="gp"`'
            )
        self.seed = task.seed
        self._task, self._method, self._tally = task, method, Tally()
        # Candidates of the scenario's own model play in it without being checked again.
        is_alike = task.model.productions == model.productions
        self._model = model if is_alike else task.model
        self._scorer = Scorer(task)
        self._asked: Genomes | None = None
        self._draws = 0

    def __getstate__(self) -> tuple[Any, ...]:
        """Kernels and threads cannot be pickled, so it travels as a checkpoint."""
        task, has_begun = self._task, self._tally.counts.generations > 0
        saved = has_begun and checkpoint_bytes(self._method, self._tally, {})
        made_from = self._model, task.model, task.seed, task.evaluator.threads.wanted_size
        return *made_from, saved, self._draws, self._asked is not None

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        own, model, seed, workers, saved, draws, has_asked = state
        ManualSearch.__init__(self, own, Task.of(model, seed, workers))
        if saved:
            method, self._tally = restore(io.BytesIO(saved), self._task, {})
            self._method = cast(Breeding, method)
        self._draws = draws
        if has_asked:
            self.ask()

    @property
    def best(self) -> Candidate | None:
        return self._candidate(self._tally.best.team) if self._tally.best else None

    @property
    def best_fitness(self) -> float | None:
        return self._tally.best.fitness if self._tally.best else None

    @property
    def history(self) -> np.recarray:
        return self._tally.history.copy().view(np.recarray)

    def ask(self) -> list[Candidate]:
        """The next generation. It stays the same until `tell`."""
        self._asked = self._method.ask(self._tally.counts.generations)
        return self._candidates(self._asked)

    def tell(
        self,
        fitness: Iterable[float | Result],
        measures: Sequence[Sequence[float]] | None = None,
    ) -> None:
        """Give a fitness, or a `Result`, for each candidate that `ask` returned. Higher is better.

        `elites` also needs each one's `measures`, and plays its games for them if given none.
        """
        if (asked := self._asked) is None:
            raise RuntimeError("call `ask` before each `tell`")
        values = np.array([f.fitness if isinstance(f, Result) else f for f in fitness], float)
        expect_numbers("fitness", values, (len(asked),))
        scores, axes = np.zeros(len(asked), SCORE), len(self._task.plan.axes)
        if measures is not None:
            expect_numbers("measures", np.array(measures, float), (len(asked), axes))
            scores["measures"][:, :axes] = measures
        elif self._method.archive is not None:
            scores = self._score(asked)
        scores["fitness"], scores["games"] = values, 0
        self._method.tell(asked, scores)
        scored = Scored(asked, scores)
        self._tally.count([scored], self._tally.crown(scored), 0)
        self._asked = None

    def sample(self, count: int) -> list[Candidate]:
        return self._candidates(self._method.breeder.sample(count, self._next_key()))

    def mutate(self, candidate: Candidate) -> Candidate:
        """A copy with one of the small edits that `elites` makes."""
        from warlang.evolution.methods.elites import children_of

        parents = Genomes.of([self._genome(candidate)])
        return self._candidates(children_of(self._method.breeder, parents, 1, self._next_key()))[0]

    def cross(self, first: Candidate, second: Candidate) -> list[Candidate]:
        """Two children, by swapping a subtree."""
        from warlang.evolution.methods.gp import crossed

        parents = Genomes.of([self._genome(first), self._genome(second)])
        return self._candidates(crossed(self._method.breeder, parents, self._next_key()))

    def score(self, candidates: Iterable[Candidate]) -> list[float]:
        """The fitness of each, as `evolve` would find it: a mean over games and opponents."""
        genomes = Genomes.of([self._genome(each) for each in candidates])
        return self._score(genomes)["fitness"].tolist()

    def _score(self, genomes: Genomes) -> np.ndarray:
        return self._scorer.score(Round(genomes, self._method.games)).scores

    def _next_key(self) -> int:
        self._draws += 1
        return self._task.key("manual", self._draws)

    def _candidate(self, team: Node) -> Candidate:
        controllers = controllers_of(self._model, team)
        return controllers if len(controllers) > 1 else next(iter(controllers.values()))

    def _candidates(self, genomes: Genomes) -> list[Candidate]:
        return [self._candidate(decode(genome)) for genome in genomes]

    def _genome(self, candidate: Candidate) -> np.ndarray:
        names = [member.name for member in self._task.plan.members]
        given = [candidate if isinstance(candidate, Controller) else candidate[n] for n in names]
        team = Node(Kind.TEAM, 0.0, tuple(each.node for each in given))
        is_own = all(each.model.productions == self._model.productions for each in given)
        if not (is_own and self._method.admits(team)):
            raise ValueError("a candidate must be of this scenario, and within `max_size`")
        return encode(team)


def expect_numbers(name: str, values: np.ndarray, shape: tuple[int, ...]) -> None:
    if values.shape != shape:
        raise ValueError(f"`{name}` must have shape {shape}, not {values.shape}")
    if not np.isfinite(values).all():
        raise ValueError(f"`{name}` must be finite numbers")
