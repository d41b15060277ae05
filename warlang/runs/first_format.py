"""Format 1 has no record of what it wrote, so its files are known only by their form and age.

That can be fooled by an edit. So every file that it takes for ours is first copied to `format-1/`.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from os.path import lexists
from pathlib import Path
from typing import Any

from attrs import evolve

from warlang.grammar import syntax
from warlang.grammar.files import read_source
from warlang.grammar.parser import parse
from warlang.grammar.problems import WarError
from warlang.runs import names
from warlang.storage.files import digest_of

COPIES = "format-1"
# A run's record was written last. In a copy of its folder, the others may be a little later.
COPYING_SECONDS = 2
FORMS = {
    names.HISTORY: re.compile(rb"generation,[a-z_,]+\n([-+.,\de]+\n)*+"),
    names.TABLE: re.compile(rb"[^\n]*file,run,fitness,winner,[a-z_,]+\n([^\n]*,\d+,[^\n]*\n)*+"),
    names.REPORT: re.compile(rb"<!doctype html>\n.*warlang</title>.*</html>\n?", re.DOTALL),
}
TACTIC_HEADING = re.compile(r" fitness \S+, win ratio ")


def own_files(folder: Path, record_name: str, record: Mapping[str, Any]) -> dict[str, list[str]]:
    if record_name == names.SWEEP_RECORD:
        found = [name for name in (names.TABLE, names.REPORT) if is_plain_file(folder, name)]
    else:
        listed = [names.BEST, names.HISTORY, names.REPORT]
        listed += [names.WINNER] * ("winner_fitness" in record.get("result", ()))
        listed += [f"{names.TACTICS}/tactic-{number:02}.war" for number in range(1, 13)]
        latest = (folder / record_name).stat().st_mtime + COPYING_SECONDS
        found = [name for name in listed if is_plain_file(folder, name)]
        found = [name for name in found if (folder / name).stat().st_mtime <= latest]
    return {
        name: [digest_of((folder / name).read_bytes())] for name in found if has_form(folder, name)
    }


def is_plain_file(folder: Path, name: str) -> bool:
    path = folder / name
    return path.is_file() and path.resolve() == folder.resolve() / name


def has_form(folder: Path, name: str) -> bool:
    if name in FORMS:
        return FORMS[name].fullmatch((folder / name).read_bytes()) is not None
    if not is_plain_file(folder, names.RESOLVED):
        return False
    try:
        result, problems = parse(read_source(folder / name))
        scenario, _ = parse(read_source(folder / names.RESOLVED))
    except WarError:
        return False
    added = [each.text for each in result.comments if each not in scenario.comments]
    headings = int(name.startswith(names.TACTICS))
    return (
        not problems
        and len(added) == headings
        and all(map(TACTIC_HEADING.match, added))
        and without_result(result) == without_result(scenario)
    )


def without_result(module: syntax.Module) -> list[syntax.Declaration]:
    """All that a run leaves alone when it puts its result in charge."""
    return [
        evolve(each, items=tuple(item for item in each.items if isinstance(item, syntax.Place)))
        if isinstance(each, syntax.Side)
        else each
        for each in module.declarations
        if not (isinstance(each, syntax.Tree | syntax.Rules) and "Evolved" in each.name.text)
    ]


def copies(folder: Path, files: Iterable[str]) -> Iterator[tuple[str, bytes]]:
    """The name and the content of each copy that is yet to be made."""
    for name in (*files, names.CHECKPOINT, names.RESOLVED):
        if is_plain_file(folder, name) and not lexists(folder / COPIES / name):
            yield f"{COPIES}/{name}", (folder / name).read_bytes()
