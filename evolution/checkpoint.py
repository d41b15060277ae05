"""A run's state as one `.npz` of plain arrays with a JSON header. Nothing in it is pickled."""

import io
import json
import zipfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import IO, Any

import numpy as np
from attrs import asdict, evolve

from warlang.compiler.genetics.typed_grammar import TypedGrammar
from warlang.evolution.migration import first_format_names, found_teams, production_names
from warlang.evolution.registry import search_for
from warlang.evolution.rounds import SCORE
from warlang.evolution.search import Champion, Search, checked
from warlang.evolution.tally import HISTORY, MOST_HISTORY, Counts, Tally
from warlang.evolution.task import Task
from warlang.runtime.program.controller import Node
from warlang.runtime.program.genome import Genomes, decode, encode

# Of checkpoints and of run folders. Raise it in a release that changes their layout, a game, a
# search or a default. Older runs then go on from the teams that they had found.
FORMAT = 3
SEARCH_PREFIX = "search_"
CHAMPIONS = ("best", "winner")

Identity = Mapping[str, str | int]  # what must be the same for a run to go on
Arrays = Mapping[str, np.ndarray]


class CheckpointError(Exception):
    """Its text says why the checkpoint cannot be used."""


def checkpoint_bytes(search: Search, tally: Tally, identity: Identity) -> bytes:
    arrays = {SEARCH_PREFIX + name: array for name, array in search.state().items()}
    header: dict[str, object] = {"format": FORMAT, **identity, "counts": asdict(tally.counts)}
    header["productions"] = production_names(search.task.model)
    for name in CHAMPIONS:
        if champion := getattr(tally, name):
            arrays[name] = encode(champion.team)
            header[name] = [champion.fitness, champion.wins, champion.losses]
    arrays["carried"] = Genomes.of(list(map(encode, tally.carried))).nodes
    arrays |= {"history": tally.history, "cache": tally.cache.saved()}
    arrays["header"] = np.frombuffer(json.dumps(header).encode(), np.uint8)
    np.savez(buffer := io.BytesIO(), **arrays)  # type: ignore[arg-type]
    return buffer.getvalue()


def restore(file: Path | IO[bytes], task: Task, identity: Identity) -> tuple[Search, Tally]:
    """If its scores may no longer hold, the search is a new one that starts from its teams."""
    try:
        arrays = read_arrays(file)
        header = json.loads(arrays["header"].tobytes())
        check_header(header, identity)
        model, tally = task.model, read_tally(header, arrays)
        names = first_format_names(model) if header["format"] == 1 else header["productions"]
        is_current = header["format"] == FORMAT and names == production_names(model)
        stored = {"carried": arrays["carried"]} if is_current else arrays
        tally.carried = found_teams(stored, names, model)
        if not (is_current or tally.carried):
            raise CheckpointError("holds no controller that this scenario can run")
        search = search_for(starting_from(tally.carried, task))
        if is_current:
            restore_state(search, tally, header, arrays)
    except CheckpointError:
        raise
    except Exception as error:
        # Damage surfaces as a dozen kinds of exception, from zipfile, NumPy and json.
        raise CheckpointError(f"is damaged ({error})") from error
    return search, tally


def read_arrays(file: Path | IO[bytes]) -> dict[str, np.ndarray]:
    with zipfile.ZipFile(file) as archive:
        # We never compress, so a small file cannot unpack into a huge one.
        if any(each.compress_type != zipfile.ZIP_STORED for each in archive.infolist()):
            raise ValueError("it is compressed")
        return {
            name.removesuffix(".npy"): np.lib.format.read_array(io.BytesIO(archive.read(name)))
            for name in archive.namelist()
        }


def check_header(header: Mapping[str, Any], identity: Identity) -> None:
    if header["format"] not in range(1, FORMAT + 1):
        raise CheckpointError(f"is for another format: {header['format']!r}, not {FORMAT}")
    for name, value in identity.items():
        # Of an older one only the teams are used, and they are checked one by one.
        if header[name] != value and header["format"] == FORMAT:
            raise CheckpointError(f"is for another {name}: {header[name]!r}, not {value!r}")


def read_tally(header: Mapping[str, Any], arrays: Arrays) -> Tally:
    blank, stored = asdict(Counts()), header["counts"]
    counts = Counts(**{name: type(blank[name])(value) for name, value in stored.items()})
    history = checked(arrays["history"], HISTORY)
    is_sound = min(asdict(counts).values()) >= 0 and counts.history_stride
    is_sound = is_sound and counts.generations > counts.earlier_generations
    if not (is_sound and 0 < len(history) <= MOST_HISTORY and "best" in header):
        raise ValueError("its counts make no sense")
    tally = Tally(counts, row_count=len(history))
    tally.rows[: len(history)] = history
    return tally


def starting_from(teams: Sequence[Node], task: Task) -> Task:
    if not teams:
        return task
    # `eds` would merge several starts into one rule base.
    starts = teams[:1] if task.plan.method == "eds" else dict.fromkeys([*teams, *task.plan.starts])
    model = evolve(task.model, plan=(plan := evolve(task.plan, starts=tuple(starts))))
    return evolve(task, model=model, plan=plan, grammar=TypedGrammar(model))


def restore_state(search: Search, tally: Tally, header: Mapping[str, Any], arrays: Arrays) -> None:
    tally.cache.restore(checked(arrays["cache"], SCORE))
    for name in CHAMPIONS:
        if name in header:
            genome = search.read_teams(arrays[name], np.array([0, len(arrays[name])]))[0]
            setattr(tally, name, Champion(decode(genome), *map(float, header[name])))
    search.restore({name.removeprefix(SEARCH_PREFIX): array for name, array in arrays.items()})
