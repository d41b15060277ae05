"""What a run's folder must hold for the run to go on, and which result it keeps."""

import hashlib
from collections.abc import Mapping
from math import inf
from typing import Any

from warlang.compiler.genetics.typed_grammar import plan_of
from warlang.compiler.model import Model
from warlang.evolution.budget import Budget
from warlang.evolution.checkpoint import ENGINE, Identity
from warlang.grammar.errors.characters import visible
from warlang.grammar.printer import print_declaration
from warlang.ownership import as_bytes
from warlang.runs import names
from warlang.runs.destination import ANOTHER_FOLDER
from warlang.runs.folder import Folder, FolderError, Record, log

# For each kind of budget, what counts it.
SPENDINGS = {
    "evaluations": "evaluations",
    "generations": "generations",
    "games": "simulated",
    "seconds": "seconds",
}

Summary = Mapping[str, Any]  # as `Run.summary` gives it


def scenario_digest(model: Model) -> str:
    """Comments and layout are no part of it."""
    printed = "\n".join(map(print_declaration, model.standalone.declarations))
    return hashlib.sha256(printed.encode()).hexdigest()


def identity_of(model: Model, seed: int) -> Identity:
    digest = scenario_digest(model)
    return {"engine": ENGINE, "seed": seed, "method": plan_of(model).method, "scenario": digest}


def check_resumable(folder: Folder, identity: Identity, budget: Budget) -> None:
    """Refuse another run, and a budget below what is spent, which would cut the run back."""
    with folder.reading_record() as record:
        if not record:
            return
        for name in ("seed", "method"):
            if record[name] != identity[name]:
                message = (
                    f"this run has {name} {record[name]!r}, "
                    f"so it cannot go on with {identity[name]!r}"
                )
                raise FolderError(folder.path, message, f"for a new run, {ANOTHER_FOLDER}")
        if record["scenario"] != identity["scenario"]:
            raise FolderError(
                folder.path,
                "the scenario or its settings have changed since this run began",
                f"to go on with it as it was, evolve `{folder.path / names.RESOLVED}` with "
                "`--resume --out` and this folder; or start a new run in another folder",
            )
        for name, count in SPENDINGS.items():
            asked = getattr(budget, name)
            spent = max(record.get(part, {}).get(count, 0) for part in ("spent", "result"))
            if asked and asked != record["budget"].get(name) and asked < spent:
                raise FolderError(
                    folder.path,
                    f"this run has already had {spent:,.0f} {name}, which is more than {asked:,}",
                    "a budget is a total, so give a larger one, or none",
                )
        if "result" in record:
            standing(record["result"])


def is_finished(record: Record) -> bool:
    """Whether its result is that of the whole of its budget."""
    if record["format"] == 1:
        return "result" in record and record["result"]["ending"] != "interrupted"
    return bool(record["finished"])


def standing(result: Summary) -> tuple[float, float, int]:
    """Of two results, the greater is the better, or else the later."""
    fitness = result.get("test_fitness", result["fitness"])
    return float(result.get("test_win_ratio", -inf)), float(fitness), int(result["evaluations"])


def save_result(folder: Folder, files: Mapping[str, str | bytes], result: Summary) -> None:
    """Publish a result, unless it has yet to catch up with the one that the folder holds.

    A run that has gone further always gives its own result, as an unbroken one would. If the
    earlier one did better, that is kept too.
    """
    finished, best = result["ending"] != "interrupted", folder.read_own(names.BEST)
    keep = [name for name in folder.published() if name.startswith(names.EARLIER)]
    with folder.reading_record() as record:
        earlier = record.get("result")
    if earlier and best:
        evaluations = int(earlier["evaluations"])
        is_further = result["evaluations"] > evaluations
        if "ending" in earlier:
            is_worse = standing(result) < standing(earlier)
        else:  # It was saved untested, and after as many evaluations it is this same result.
            is_behind = not finished and result["evaluations"] < evaluations
            is_worse = is_behind and result["fitness"] < earlier["fitness"]
        if is_worse and not is_further:
            message = "%s keeps its result after %s evaluations, which this one does not beat."
            log.warning(message, visible(str(folder.path)), f"{evaluations:,}")
            folder.update_record(finished=finished)
            return
        if is_worse:
            name = f"{names.EARLIER}/best-{evaluations}.war"
            files = {**files, name: best}
            log.warning("The earlier result did better, and is kept as %s.", name)
        if not is_further and best == as_bytes(files[names.BEST]):
            keep.append(names.REPORT)  # It still shows this result.
    folder.publish(files, keep=keep, result=dict(result), finished=finished)
