"""A run's state as one `.npz` of plain arrays with a JSON header. Nothing in it is pickled."""

import io
import json
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from attrs import asdict

from warlang.evolution.search import Champion, Search, checked
from warlang.evolution.tally import HISTORY, MOST_HISTORY, Counts, Tally
from warlang.runtime.program.controller import Kind
from warlang.runtime.program.genome import decode, encode

FORMAT = 2
# Raise this only when games or searches change, so that the same seed would give a different run.
ENGINE = 1
SEARCH_PREFIX = "search_"
CHAMPIONS = ("best", "winner")

Identity = Mapping[str, str | int]  # what must be the same for a run to go on


class CheckpointError(Exception):
    """Its text says why the checkpoint cannot be used."""


def checkpoint_bytes(search: Search, tally: Tally, identity: Identity) -> bytes:
    arrays = {SEARCH_PREFIX + name: array for name, array in search.state().items()}
    header: dict[str, object] = {"format": FORMAT, **identity, "counts": asdict(tally.counts)}
    for name in CHAMPIONS:
        if champion := getattr(tally, name):
            arrays[name] = encode(champion.team)
            header[name] = [champion.fitness, champion.wins, champion.losses]
    arrays |= {"history": tally.history, "header": np.frombuffer(json.dumps(header).encode(), "u1")}
    np.savez(buffer := io.BytesIO(), **arrays)  # type: ignore[arg-type]
    return buffer.getvalue()


def restore(path: Path, search: Search, identity: Identity) -> Tally:
    try:
        with zipfile.ZipFile(path) as archive:
            # We never compress, so a small file cannot unpack into a huge one.
            if any(each.compress_type != zipfile.ZIP_STORED for each in archive.infolist()):
                raise ValueError("it is compressed")
            arrays = {
                name.removesuffix(".npy"): np.lib.format.read_array(io.BytesIO(archive.read(name)))
                for name in archive.namelist()
            }
        header = json.loads(arrays["header"].tobytes())
        if header["format"] == 1:
            make_room_for_until(arrays)
            header["format"] = FORMAT
        for name, value in {"format": FORMAT, **identity}.items():
            if header[name] != value:
                raise CheckpointError(f"is for another {name}: {header[name]!r}, not {value!r}")
        tally = read_tally(header, arrays, search)
        named = {name.removeprefix(SEARCH_PREFIX): array for name, array in arrays.items()}
        search.restore(named)
    except CheckpointError:
        raise
    except Exception as error:
        # Damage surfaces as a dozen kinds of exception, from zipfile, NumPy and json.
        raise CheckpointError(f"is damaged ({error})") from error
    return tally


def make_room_for_until(arrays: Mapping[str, np.ndarray]) -> None:
    """Format 1 gave the number of `until` to the production after it."""
    for array in arrays.values():
        if "production" in (array.dtype.names or ()):
            array["production"] += array["production"] >= Kind.UNTIL


def read_tally(header: dict[str, Any], arrays: Mapping[str, np.ndarray], search: Search) -> Tally:
    blank = asdict(Counts())
    counts = Counts(**{name: type(blank[name])(header["counts"][name]) for name in blank})
    history = checked(arrays["history"], HISTORY)
    is_sound = min(asdict(counts).values()) >= 0 and counts.history_stride and counts.generations
    if not (is_sound and 0 < len(history) <= MOST_HISTORY and "best" in header):
        raise ValueError("its counts make no sense")
    tally = Tally(counts, row_count=len(history))
    tally.rows[: len(history)] = history
    for name in CHAMPIONS:
        if name in header:
            genome = search.read_teams(arrays[name], np.array([0, len(arrays[name])]))[0]
            setattr(tally, name, Champion(decode(genome), *map(float, header[name])))
    return tally
