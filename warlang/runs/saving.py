"""What a run's folder must hold for the run to go on, and which result it keeps."""

from collections.abc import Mapping
from math import inf
from typing import Any

from warlang.compiler.model import Model
from warlang.evolution.budget import Budget
from warlang.evolution.checkpoint import ENGINE, Identity
from warlang.grammar.characters import visible
from warlang.grammar.printer import print_declaration
from warlang.runs import names
from warlang.runs.destination import ANOTHER_FOLDER
from warlang.runs.folder import Folder, FolderError, Record, log
from warlang.runs.request import Request
from warlang.storage.files import as_bytes, digest_of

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
    return digest_of(as_bytes(printed))


def identity_of(model: Model, request: Request) -> Identity:
    assert request.seed is not None
    method, digest = request.method_for(model), scenario_digest(model)
    return {"engine": ENGINE, "seed": request.seed, "method": method, "scenario": digest}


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
        if result := record.get("result"):
            # Read it as `save_result` will, so that damage is reported before the search.
            standing(result)
            if "ending" in result:
                win_interval(result)


def is_finished(record: Record) -> bool:
    """Whether its result is that of the whole of its budget."""
    if record["format"] == 1:
        return "result" in record and record["result"]["ending"] != "interrupted"
    return bool(record["finished"])


def standing(result: Summary) -> tuple[float, float, int]:
    """Of two results, the greater is the better, or else the later."""
    fitness = result.get("test_fitness", result["fitness"])
    return float(result.get("test_win_ratio", -inf)), float(fitness), int(result["evaluations"])


def win_interval(result: Summary) -> tuple[float, float]:
    low, high = result.get("test_win_interval") or [result["win_ratio"]] * 2
    return float(low), float(high)


def is_worse(result: Summary, earlier: Summary) -> bool:
    if "ending" in earlier:
        return standing(result) < standing(earlier)
    # The earlier one was saved before its tests. With as many evaluations, it is this very result.
    is_behind = result["ending"] == "interrupted" and result["evaluations"] < earlier["evaluations"]
    return bool(is_behind and result["fitness"] < earlier["fitness"])


def may_be_as_good(result: Summary, earlier: Summary) -> bool:
    """Whether its run went further, and only chance may have put it below the earlier one."""
    reached, before = (
        (each["evaluations"], each.get("ending") != "interrupted") for each in (result, earlier)
    )
    is_further = result["ending"] != "interrupted" and reached > before
    return bool(is_further and win_interval(result)[1] >= win_interval(earlier)[0])


def save_result(folder: Folder, files: Mapping[str, str | bytes], result: Summary) -> None:
    """Publish a result, unless the folder holds a better one. Neither is lost.

    Where their games cannot tell them apart, a longer run ends as an unbroken one would.
    """
    finished, best = result["ending"] != "interrupted", folder.read_own(names.BEST)
    keep = [name for name in folder.published() if name.startswith(names.OTHERS)]
    with folder.reading_record() as record:
        earlier = record.get("result")
    if earlier and best:
        is_new = best != as_bytes(files[names.BEST])
        if not is_worse(result, earlier):
            is_same = not is_new and result["evaluations"] <= earlier["evaluations"]
            keep += [names.REPORT] * is_same
        elif may_be_as_good(result, earlier):
            files = {**files, other_name(earlier): best}
            log.warning("The earlier result did about as well, and is %s.", other_name(earlier))
        else:
            is_kept = is_new and result["evaluations"] > earlier["evaluations"]
            aside = {other_name(result): files[names.BEST]} if is_kept else {}
            log.warning(
                "%s keeps its result after %s evaluations, which this one does not beat.%s",
                visible(str(folder.path)),
                f"{earlier['evaluations']:,}",
                f" This one is {other_name(result)}." * is_kept,
            )
            folder.publish(aside, keep=folder.published(), finished=finished)
            return
    folder.publish(files, keep=keep, result=dict(result), finished=finished)


def other_name(result: Summary) -> str:
    return f"{names.OTHERS}/best-{int(result['evaluations'])}.war"
