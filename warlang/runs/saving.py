"""What a run's folder must hold for the run to go on, and where its results go."""

from collections.abc import Mapping
from contextlib import suppress
from itertools import count
from typing import Any

from attrs import evolve

from warlang.compiler.frontend import load_model
from warlang.compiler.genetics.typed_grammar import plan_of
from warlang.compiler.model import Model
from warlang.evolution.checkpoint import FORMAT, Identity
from warlang.grammar import syntax
from warlang.grammar.characters import visible
from warlang.grammar.printer import print_declaration
from warlang.grammar.problems import WarError
from warlang.runs import names
from warlang.runs.destination import ANOTHER_FOLDER
from warlang.runs.folder import Folder, FolderError, log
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
    for other in model.others:
        printed += "\n".join([f"\0{other.is_trained}", *map(print_declaration, other.declarations)])
    return digest_of(as_bytes(printed))


def identity_of(model: Model, request: Request) -> Identity:
    assert request.seed is not None
    method, digest = plan_of(model).method, scenario_digest(model)
    return {"seed": request.seed, "method": method, "scenario": digest}


def without_method(model: Model) -> list[syntax.Declaration]:
    return [
        evolve(each, items=tuple(n for n in each.items if not isinstance(n, syntax.Method)))
        if isinstance(each, syntax.Evolve)
        else each
        for each in model.standalone.declarations
    ]


def is_resolved_in(folder: Folder, model: Model) -> bool:
    """Each format digests a scenario in its own way, so an older one is known by its text."""
    with suppress(WarError, OSError):
        return without_method(load_model(folder.path / names.RESOLVED)) == without_method(model)
    return False


def check_resumable(folder: Folder, model: Model, request: Request) -> None:
    """Refuse another run, and a budget below what is spent, which would cut the run back."""
    with folder.reading_record() as record:
        if not record:
            return
        identity, is_old = identity_of(model, request), record["format"] < FORMAT
        for name in ("seed",) if is_old else ("seed", "method"):
            if record[name] != identity[name]:
                message = (
                    f"this run has {name} {record[name]!r}, "
                    f"so it cannot go on with {identity[name]!r}"
                )
                raise FolderError(folder.path, message, f"for a new run, {ANOTHER_FOLDER}")
        is_same = record["scenario"] == identity["scenario"]
        if not (is_same or (is_old and is_resolved_in(folder, model))):
            raise FolderError(
                folder.path,
                "the scenario or its settings have changed since this run began",
                f"to go on with it as it was, evolve `{folder.path / names.RESOLVED}` with "
                "`--resume --out` and this folder; or start a new run in another folder",
            )
        for name, counted in SPENDINGS.items():
            asked = getattr(request.budget, name)
            spent = max(record.get(part, {}).get(counted, 0) for part in ("spent", "result"))
            if asked and asked != record["budget"].get(name) and asked < spent:
                raise FolderError(
                    folder.path,
                    f"this run has already had {spent:,.0f} {name}, which is more than {asked:,}",
                    "a budget is a total, so give a larger one, or none",
                )


def save_result(folder: Folder, files: Mapping[str, str | bytes], result: Summary) -> None:
    """Publish a result, and set aside the one before it.

    To keep the better of the two would be to choose by held-out games, and so to spoil them.
    """
    best, files = folder.read_own(names.BEST), dict(files)
    keep = [name for name in folder.published() if name.startswith(names.OTHERS)]
    if "plans" not in result:  # They take long to find again, so they stay until that is done.
        keep += [name for name in folder.published() if name.startswith(names.PLANS)]
    with folder.reading_record() as record:
        earlier = record.get("result", {})
        evaluations = int(earlier.get("evaluations", 0))
    if best == as_bytes(files[names.BEST]):
        keep += [names.REPORT] * (evaluations == result["evaluations"])
    elif best and "ending" in earlier:  # Without one, it is the copy that was saved in haste.
        suffixes = (f"-{number}" * (number > 1) for number in count(1))
        others = (f"{names.OTHERS}/best-{evaluations}{suffix}.war" for suffix in suffixes)
        name = next(each for each in others if folder.read_own(each) in (None, best))
        files = {name: best, **files}  # It is written first, so that no kill can lose it.
        log.warning("The earlier result is now %s.", visible(str(folder.path / name)))
    finished = result["ending"] != "interrupted"
    folder.publish(files, keep=keep, result=dict(result), finished=finished)
