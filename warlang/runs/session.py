"""Starts or resumes a run, from a request to the files in its folder."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from math import inf
from pathlib import Path
from threading import Event

from attrs import evolve, field, frozen

from warlang.compiler.genetics.typed_grammar import plan_of
from warlang.compiler.genetics.writer import team_text
from warlang.compiler.model import Model
from warlang.evolution.checkpoint import CheckpointError, checkpoint_bytes, restore
from warlang.evolution.driver import Driver, Ending, Progress
from warlang.evolution.registry import search_for
from warlang.evolution.search import Search
from warlang.evolution.tally import Tally
from warlang.evolution.task import Task
from warlang.grammar.problems import WarError
from warlang.runs import names, results
from warlang.runs.destination import Destination, completed
from warlang.runs.folder import CannotSave, Folder, FolderError, log
from warlang.runs.plan_search import PlanSearch
from warlang.runs.request import Loader, Request, refuse_ignored_options
from warlang.runs.result_text import result_text
from warlang.runs.run import Interrupted, Run
from warlang.runs.saving import (
    SPENDINGS,
    check_resumable,
    identity_of,
    is_resolved_in,
    save_result,
    scenario_digest,
)
from warlang.runs.scenarios import with_stored_others, write_resolved
from warlang.version import VERSION
from warlang.views import RENDERERS

FILES = (
    names.CHECKPOINT, names.RESOLVED, names.BEST, names.BRED, names.SCRIPT, names.WINNER,
    names.HISTORY, names.TACTICS, names.CHOICES, names.REPORT,
)  # fmt: skip


@frozen
class RunOptions:
    """None of these changes a run's result, short of ending it early."""

    workers: int | None = None
    progress: Callable[[Progress], object] | None = None
    has_page: bool = False
    stop: Event = field(factory=Event)  # set from another thread, it acts as Ctrl-C
    scheduler: str | None = None  # of the Dask cluster that plays its games


def run_search(
    load: Loader, request: Request, destination: Destination | None, options: RunOptions
) -> Run:
    """With no destination, nothing is written."""
    asked = request.overrides.options
    request, _ = completed(request, destination)
    model = written_model(load, request, destination)
    if destination and destination.resume and destination.path:
        model = with_stored_others(model, destination.path)
    refuse_ignored_options(model, asked)
    return run_model(model, request, destination, options)


def run_model(
    model: Model, request: Request, destination: Destination | None, options: RunOptions
) -> Run:
    """The request has a seed, and the model has its overrides."""
    seed = request.seed
    assert seed is not None
    if request.plans and plan_of(model).aim:
        raise WarError(
            "`--plans` looks for strong plans, so it cannot go with an aim\n"
            "hint: find the plans first, and then evolve one of their files with `--aim`"
        )
    request = evolve(request, budget=request.budget.or_default(plan_of(model)))
    task = Task.of(model, seed, options.workers, options.scheduler)
    with task.evaluator:
        session = Session(search_for(task), request, options)
        if destination is None:
            run = session.concluded(session.drive(None), None)
            return unless_interrupted(session.with_plans(run))
        needed = [*FILES, *[names.SCENARIOS, names.BEST_IN] * bool(model.others)]
        needed += [names.PLANS] * bool(request.plans)
        with destination.claimed(seed, needed) as folder:
            return session.run_in(folder)


def written_model(load: Loader, request: Request, destination: Destination | None) -> Model:
    """A run's `resolved.war` has its opponents written in, and must not take them in again."""
    if destination and destination.path and (against := request.overrides.against):
        with destination.reading_earlier() as record:
            has_same_opponents = record and record["overrides"]["against"] == against
            digest = record["scenario"] if has_same_opponents else None
        if digest:
            with suppress(WarError):  # A file that needs the override is not `resolved.war`.
                model = load(evolve(request.overrides, against=None))
                folder = Folder(destination.path, destination.record)
                if scenario_digest(model) == digest or is_resolved_in(folder, model):
                    return model
    return load(request.overrides)


class Session:
    def __init__(self, search: Search, request: Request, options: RunOptions) -> None:
        self.search, self.request, self.options = search, request, options
        self.model, self.tally = search.task.model, Tally()
        self.identity = identity_of(self.model, request)

    def drive(self, save: Callable[[Search, Tally], None] | None) -> Ending:
        options = self.options
        driver = Driver(
            self.search, self.request.budget, self.tally,
            save=save, progress=options.progress, stop=options.stop,
        )  # fmt: skip
        ending = driver.run()
        if self.tally.best is None:
            raise KeyboardInterrupt
        return ending

    def concluded(self, ending: Ending, out: Path | None) -> Run:
        found = results.as_found(self.search, self.tally, ending, out, self.request.setting)
        seconds = self.request.budget.finishing_seconds(self.tally.counts.seconds)
        return results.conclude(found, self.search, self.tally, seconds)

    def with_plans(self, run: Run) -> Run:
        wanted, options = self.request.plans, self.options
        if not wanted or run.ending is Ending.INTERRUPTED:
            return run
        search = PlanSearch(
            self.search.task,
            self.tally.counts,
            self.request.budget,
            partial(Task.of, workers=options.workers, scheduler=options.scheduler),
            partial(Driver, progress=options.progress, stop=options.stop),
            options.workers,
        )
        plans, ending = search.plans(run, 1 if run.ending is Ending.STOPPED else wanted)
        run, best = evolve(run, plans=plans, ending=ending or run.ending), plans[0].team
        # The results of a league and of `eds` are chosen on other grounds than fitness.
        if ending or best == run.team or run.league or run.rules:
            return run
        return results.conclude(run, self.search, self.tally, inf, best)

    def run_in(self, folder: Folder) -> Run:
        check_resumable(folder, self.model, self.request)
        self.load_checkpoint(folder)
        options = dict(self.search.task.plan.options)
        about = {"file": self.model.name, "version": VERSION, **self.identity, "options": options}
        folder.update_record(**about | self.request.to_json(), finished=False)
        write_resolved(folder, self.model)

        def save(search: Search, tally: Tally) -> None:
            spent = {count: getattr(tally.counts, count) for count in SPENDINGS.values()}
            try:
                folder.write(names.CHECKPOINT, checkpoint_bytes(search, tally, self.identity))
                folder.update_record(spent=spent)
            except CannotSave as error:
                # On Windows a reader may have it open. The checkpoint before it will do.
                if not error.is_refused:
                    raise
                log.warning("A checkpoint was left out, as its file is in use.")

        try:
            return unless_interrupted(self.finish(folder, self.drive(save)))
        except CannotSave as error:
            if self.tally.best:
                error.best = team_text(self.model, self.tally.best.team)
            raise

    def load_checkpoint(self, folder: Folder) -> None:
        if (path := folder.path / names.CHECKPOINT).exists():
            try:
                self.search, self.tally = restore(path, self.search.task, self.identity)
            except CheckpointError as error:
                hint = (
                    "nothing was changed; move this file away, and `--resume` will play the run "
                    "again from its seed"
                )
                raise FolderError(path, f"the checkpoint {error}", hint) from None
            if self.tally.best is None:
                log.warning("Games or searches have changed. It goes on from what it had found.")

    def save(self, folder: Folder, run: Run) -> None:
        files = results.controller_files(run) | {names.HISTORY: results.history_text(run.history)}
        save_result(folder, files, run.summary())

    def finish(self, folder: Folder, ending: Ending) -> Run:
        history = {names.HISTORY: results.history_text(self.tally.history)}
        with folder.reading_record() as record:
            has_result = "result" in record
        if not has_result:
            # Tidying and testing take games, so first save what a second Ctrl-C must not lose.
            rough = results.chosen_champion(self.tally, ending)
            folder.publish(
                {names.BEST: result_text(self.model, rough.team), **history},
                keep=folder.published(),
                result={"fitness": rough.fitness, "evaluations": self.tally.counts.evaluations},
            )
        run = self.concluded(ending, folder.path)
        self.save(folder, run)
        if (run := self.with_plans(run)).plans:
            self.save(folder, run)
        # The page takes seconds, so neither saving the result nor Ctrl-C waits for it.
        if self.options.has_page and run.ending is not Ending.INTERRUPTED:
            try:
                folder.publish({names.REPORT: RENDERERS["page"](run)}, keep=folder.published())
            except KeyboardInterrupt:
                raise Interrupted(run) from None
        return run


def unless_interrupted(run: Run) -> Run:
    if run.ending is Ending.INTERRUPTED:
        raise Interrupted(run)
    return run
