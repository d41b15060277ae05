"""A run's state as one `.npz` of plain arrays with a JSON header. Nothing in it is pickled."""

import io
import json
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import IO, Any

import numpy as np
from attrs import asdict

from warlang.compiler.model import Model
from warlang.evolution.first_format import first_format_names
from warlang.evolution.naming import production_names, renumber
from warlang.evolution.rounds import SCORE, UNKNOWN
from warlang.evolution.search import Champion, Search, checked
from warlang.evolution.tally import HISTORY, MOST_HISTORY, Counts, Tally
from warlang.runtime.program.genome import NODE, decode, encode

FORMAT = 2
# Raise this when games or searches change, so that the same seed would give a different run.
ENGINE = 2
SEARCH_PREFIX = "search_"
CHAMPIONS = ("best", "winner")

Identity = Mapping[str, str | int]  # the engine, and what must be the same for a run to go on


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
    arrays |= {"history": tally.history, "cache": tally.cache.saved()}
    arrays["header"] = np.frombuffer(json.dumps(header).encode(), np.uint8)
    np.savez(buffer := io.BytesIO(), **arrays)  # type: ignore[arg-type]
    return buffer.getvalue()


def restore(file: Path | IO[bytes], search: Search, identity: Identity) -> Tally:
    try:
        arrays = read_arrays(file)
        header = json.loads(arrays["header"].tobytes())
        check_header(header, identity)
        bring_up_to_date(header, arrays, search.task.model)
        tally = read_tally(header, arrays, search)
        search.restore({name.removeprefix(SEARCH_PREFIX): array for name, array in arrays.items()})
    except CheckpointError:
        raise
    except Exception as error:
        # Damage surfaces as a dozen kinds of exception, from zipfile, NumPy and json.
        raise CheckpointError(f"is damaged ({error})") from error
    return tally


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
        if name != "engine" and header[name] != value:
            raise CheckpointError(f"is for another {name}: {header[name]!r}, not {value!r}")


def bring_up_to_date(
    header: Mapping[str, Any], arrays: dict[str, np.ndarray], model: Model
) -> None:
    """Number the genomes as this model does, and forget scores that may no longer hold."""
    names = first_format_names(model) if header["format"] == 1 else header["productions"]
    if names == production_names(model) and header["engine"] == ENGINE:
        return
    arrays["cache"] = np.zeros(0, SCORE)
    for array in arrays.values():
        if array.dtype == NODE:
            renumber(array, names, model)
        elif array.dtype == SCORE:
            array["fingerprint"] = UNKNOWN


def read_tally(header: dict[str, Any], arrays: Mapping[str, np.ndarray], search: Search) -> Tally:
    blank = asdict(Counts())
    counts = Counts(**{name: type(blank[name])(header["counts"][name]) for name in blank})
    history = checked(arrays["history"], HISTORY)
    is_sound = min(asdict(counts).values()) >= 0 and counts.history_stride and counts.generations
    if not (is_sound and 0 < len(history) <= MOST_HISTORY and "best" in header):
        raise ValueError("its counts make no sense")
    tally = Tally(counts, row_count=len(history))
    tally.rows[: len(history)] = history
    tally.cache.restore(checked(arrays["cache"], SCORE))
    for name in CHAMPIONS:
        if name in header:
            genome = search.read_teams(arrays[name], np.array([0, len(arrays[name])]))[0]
            setattr(tally, name, Champion(decode(genome), *map(float, header[name])))
    return tally
