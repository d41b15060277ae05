"""Has the real MicroRTS play games, through `Host.java`."""

import importlib.util
import shutil
import subprocess
from pathlib import Path
from typing import NamedTuple

import pytest

HERE = Path(__file__).parent
ARENA = HERE.parents[2] / "shared" / "peer" / "arena.py"
HIT_POINTS = {"Base": 10, "Barracks": 4, "Light": 4, "Heavy": 8}


class Match(NamedTuple):
    map: Path
    first: str
    second: str
    trace: Path
    table: str = "2:1"
    fog: bool = False
    limit: int = 600


def arena():
    return peer_script(ARENA)


def peer_script(path):
    if not path.exists() or not shutil.which("java"):
        pytest.skip("this needs ../shared/peer and Java")
    spec = importlib.util.spec_from_file_location(path.stem, path)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def host(matches):
    """Write the trace of each, and return how many illegal orders each had."""
    fields = [(m.map, m.table, int(m.fog), m.limit, m.first, m.second, m.trace) for m in matches]
    jar = arena().home() / "microrts.jar"
    done = subprocess.run(
        ["java", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-cp", jar, HERE / "Host.java"],
        input="\n".join("\t".join(map(str, each)) for each in fields),
        capture_output=True,
        text=True,
        timeout=900,
    )
    assert done.returncode == 0, done.stderr[-2000:]
    return [int(line) for line in done.stdout.split()]


def map_text(units, stocks=(0, 0), size=(6, 4)):
    """Each unit is "PLAYER TYPE X Y", perhaps with its load."""
    lines = []
    for id, unit in enumerate(units.split(";")):
        player, kind, x, y, load = [*unit.split(), 0][:5]
        lines.append(
            f'<rts.units.Unit type="{kind}" ID="{id}" player="{player}" x="{x}" y="{y}" '
            f'resources="{load}" hitpoints="{HIT_POINTS.get(kind, 1)}"/>'
        )
    players = "".join(f'<rts.Player ID="{n}" resources="{s}"/>' for n, s in enumerate(stocks))
    return (
        f'<rts.PhysicalGameState width="{size[0]}" height="{size[1]}">'
        f"<terrain>{'0' * size[0] * size[1]}</terrain><players>{players}</players>"
        f"<units>{''.join(lines)}</units></rts.PhysicalGameState>"
    )
