"""Starts or resumes a run, from a request to the files in its folder."""

import hashlib
import time
from collections.abc import Callable, Iterable, Mapping
from os import PathLike
from pathlib import Path
from threading import Event
from typing import Any

from attrs import field, frozen

from warlang.api.scenario import Scenario
from warlang.compiler.frontend import model_from_text
from warlang.compiler.genetics.typed_grammar import plan_of
from warlang.compiler.genetics.writer import scenario_text, team_text
from warlang.compiler.model import Model, Overrides
from warlang.evolution.budget import Budget
from warlang.evolution.checkpoint import (
    ENGINE,
    CheckpointError,
    Identity,
    checkpoint_bytes,
    restore,
)
from warlang.evolution.driver import Driver, Ending, Progress
from warlang.evolution.registry import search_for
from warlang.evolution.search import Search, Task
from warlang.evolution.tally import Tally
from warlang.games.controllers import Controller
from warlang.games.values import as_texts
from warlang.grammar.printer import print_declaration
from warlang.runs import results
from warlang.runs.folder import CannotSave, Folder, FolderError, fresh_folder
from warlang.runs.request import Request
from warlang.runs.run import Interrupted, Run
from warlang.runtime.evaluation.seeds import fresh_seed
from warlang.version import VERSION

RECORD, CHECKPOINT, RESOLVED = "run.json", "checkpoint.npz", "resolved.war"
FILES = (
    CHECKPOINT,
    RESOLVED,
    results.BEST,
    results.WINNER,
    results.HISTORY,
    results.TACTICS,
    results.REPORT,
)

Loader = Callable[[Overrides], Model]


@frozen
class Manner:
    """How a run is carried out. None of this changes its result, short of ending it early."""

    workers: int | None = None
    progress: Callable[[Progress], None] | None = None
    report: bool = True
    stop: Event = field(factory=Event)  # set from another thread, it acts as Ctrl-C
    began: float | None = None  # when a person started waiting, by `time.perf_counter`


def evolve(
    scenario: Scenario,
    *,
    seed: int | None = None,
    workers: int | None = None,
    evaluations: int | None = None,
    generations: int | None = None,
    seconds: float | None = None,
    until_win: bool = False,
    method: str | None = None,
    options: Mapping[str, object] | None = None,
    against: Controller | str | Iterable[Controller | str] | None = None,
    out: str | PathLike[str] | None = None,
    resume: bool = False,
    report: bool = True,
    progress: Callable[[Progress], None] | None = None,
) -> Run:
    """Run the scenario's `evolve` block. Nothing is written unless `out` names a folder.

    Ctrl-C raises `Interrupted`, a `KeyboardInterrupt` whose `run` has the best so far.
    """
    if resume and out is None:
        raise ValueError("`resume` needs `out`, the folder of the run")
    budget = Budget(evaluations, generations, seconds, until_win=until_win)
    scenario, opponents = with_opponents(scenario, against) if against else (scenario, None)
    overrides = Overrides(method=method, options=as_texts(options), against=opponents)
    manner = Manner(workers, progress, report, began=time.perf_counter())
    path = None if out is None else Path(out)
    return carry_out(
        reloader(scenario.model), Request(seed, budget, overrides), path, resume, manner
    )


def with_opponents(
    scenario: Scenario, against: Controller | str | Iterable[Controller | str]
) -> tuple[Scenario, str]:
    """A scenario that declares them all, and their list as an `against` line has it."""
    given = [against] if isinstance(against, Controller | str) else list(against)
    references = [each for each in given if isinstance(each, str) and "{" not in each]
    scenario, adopted = scenario.adopt([each for each in given if each not in references])
    names = {node: name for name, node in scenario.model.controllers.items()}
    for controller in adopted:
        if controller.node not in names:
            return with_opponents(scenario, [*references, *map(str, adopted)])
    return scenario, ", ".join([*references, *(names[each.node] for each in adopted)])


def reloader(model: Model) -> Loader:
    def load(overrides: Overrides) -> Model:
        if overrides == Overrides():
            return model
        return model_from_text(scenario_text(model), model.name, overrides=overrides)

    return load


def identity_of(model: Model, seed: int) -> Identity:
    """Comments and layout are no part of it."""
    printed = "\n".join(map(print_declaration, model.standalone.declarations))
    digest = hashlib.sha256(printed.encode()).hexdigest()
    return {"engine": ENGINE, "seed": seed, "method": plan_of(model).method, "scenario": digest}


def carry_out(
    load: Loader, request: Request, out: Path | str | None, resume: bool, manner: Manner
) -> Run:
    """`out` is a folder, or a name for a new one under `runs`, or None to write nothing."""
    if resume and isinstance(out, Path):
        with Folder(out, RECORD).reading_record() as record:
            request = request.continuing(Request.from_json(record)) if record else request
    model = load(request.overrides)
    seed = fresh_seed() if request.seed is None else request.seed
    request = Request(seed, request.budget.or_default(plan_of(model)), request.overrides)
    task = Task.of(model, seed, manner.workers)
    with task.evaluator:
        session = Session(search_for(task), request, manner)
        if out is None:
            return session.run_unsaved()
        folder = Folder(out if isinstance(out, Path) else fresh_folder(f"{out}-{seed}"), RECORD)
        with folder.locked():
            return session.run_in(folder, resume)


class Session:
    def __init__(self, search: Search, request: Request, manner: Manner) -> None:
        self.search, self.request, self.manner = search, request, manner
        self.model = search.task.model
        self.identity = identity_of(self.model, search.task.seed)
        self.tally = Tally()
        self.earlier_result: int | None = None  # the evaluations behind what the folder holds

    def drive(self, save: Callable[[Search, Tally], None] | None) -> Ending:
        manner = self.manner
        driver = Driver(
            self.search, self.request.budget, self.tally,
            save=save, progress=manner.progress, stop=manner.stop, began=manner.began,
        )  # fmt: skip
        ending = driver.run()
        if self.tally.best is None:
            raise KeyboardInterrupt
        return ending

    def run_unsaved(self) -> Run:
        ending = self.drive(None)
        return unless_interrupted(results.conclude(self.search, self.tally, ending, None))

    def run_in(self, folder: Folder, resume: bool) -> Run:
        self.take_up(folder, resume)
        folder.write_record(self.record())
        folder.write(RESOLVED, scenario_text(self.model))

        def save(search: Search, tally: Tally) -> None:
            folder.write(CHECKPOINT, checkpoint_bytes(search, tally, self.identity))

        try:
            return unless_interrupted(self.finish(folder, self.drive(save)))
        except CannotSave as error:
            if self.tally.best:
                error.best = team_text(self.model, self.tally.best.team)
            raise

    def finish(self, folder: Folder, ending: Ending) -> Run:
        # Tidying and testing take games, so first save what a second Ctrl-C must not lose.
        rough = results.chosen_champion(self.tally, ending is Ending.WIN)
        folder.write(results.BEST, scenario_text(self.model, rough.team))
        results.write_history(folder, self.tally.history)
        run = results.conclude(self.search, self.tally, ending, folder.path)
        results.write_controllers(folder, run, self.search)
        if self.manner.report:
            results.write_report(folder, run)
        elif self.earlier_result and self.earlier_result != run.evaluations:
            folder.remove(results.REPORT)  # It shows a result that is no longer the run's.
        folder.write_record({**self.record(), "result": run.summary()})
        return run

    def record(self) -> dict[str, Any]:
        options = dict(self.search.task.plan.options)
        about = {"file": self.model.name, "version": VERSION, **self.identity, "options": options}
        return {**about, **self.request.to_json()}

    def take_up(self, folder: Folder, resume: bool) -> None:
        """Check that the folder is free, or else holds this same run, and load its checkpoint."""
        has_record = (folder.path / RECORD).exists()
        if has_record and not resume:
            hint = "add `--resume` to go on with it, or choose another folder with `--out`"
            raise FolderError(folder.path, "this folder already holds a run", hint)
        if not has_record and (name := folder.holds_any(FILES)):
            hint = "choose another folder with `--out`"
            raise FolderError(folder.path, f"a run here would overwrite `{name}`", hint)
        check_identity(folder, self.identity)
        if (path := folder.path / CHECKPOINT).exists():
            try:
                self.tally = restore(path, self.search, self.identity)
            except CheckpointError as error:
                hint = (
                    "nothing was changed; move this file away, and `--resume` will play the run "
                    "again from its seed"
                )
                raise FolderError(path, f"the checkpoint {error}", hint) from None
        check_budget(folder, self.request.budget, self.tally)
        with folder.reading_record() as record:
            self.earlier_result = record.get("result", {}).get("evaluations") if record else None


def check_budget(folder: Folder, budget: Budget, tally: Tally) -> None:
    """A budget below what is already spent would cut the run back, and lose its end."""
    with folder.reading_record() as record:
        if record is None:
            return
        for name in ("evaluations", "generations", "seconds"):
            asked, result = getattr(budget, name), record.get("result", {})
            spent = max(getattr(tally.counts, name), result.get(name, 0))
            if asked and asked != record["budget"][name] and asked < spent:
                raise FolderError(
                    folder.path,
                    f"this run has already had {spent:,.0f} {name}, which is more than {asked:,g}",
                    "a budget is a total, so give a larger one, or none",
                )


def check_identity(folder: Folder, identity: Identity) -> None:
    with folder.reading_record() as record:
        changed = [name for name, value in identity.items() if record and record[name] != value]
    if not (record and changed):
        return
    if (name := changed[0]) != "scenario":
        message = (
            f"this run has {name} {record[name]!r}, so it cannot go on with {identity[name]!r}"
        )
        raise FolderError(folder.path, message, "start a new run in another folder with `--out`")
    raise FolderError(
        folder.path,
        "the scenario or its settings have changed since this run began",
        f"to go on with it as it was, evolve `{folder.path / RESOLVED}` with `--resume --out` and "
        "this folder; or start a new run in another folder",
    )


def unless_interrupted(run: Run) -> Run:
    if run.ending is Ending.INTERRUPTED:
        raise Interrupted(run)
    return run
