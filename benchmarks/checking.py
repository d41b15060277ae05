"""The processor time and memory of `warc check`, on `masek/urban.war` and on ever larger files."""

import os
import subprocess
import sys
from collections.abc import Callable
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory

URBAN = files("warlang.examples").joinpath("masek/urban.war").read_text("utf-8")
SIZES = (1, 10, 100)


def trees(size: int) -> str:
    tree = (
        "tree T{0} {{ selector {{ sequence {{ CheckForAllies, Idle }}, repeat {0} {{ Rush }} }} }}"
    )
    return "\n".join(tree.format(number + 1) for number in range(100 * size))


def primitives(size: int) -> str:
    condition = "condition C{0}(cells: 1..8) = any(enemies where hp > {0} and distance <= cells)"
    return "\n".join(condition.format(number) for number in range(100 * size))


def one_tree(size: int) -> str:
    branches = "  sequence { CheckForAllies, not CheckForBases, Idle }\n" * (100 * size)
    return f"tree Large {{ selector {{\n{branches}}} }}"


def mistakes(size: int) -> str:
    return "\n".join(f"let A{number} = (1 +" for number in range(100 * size))


SHAPES: tuple[Callable[[int], str], ...] = (trees, primitives, one_tree, mistakes)


def measure(path: Path, status: int, repeats: int) -> tuple[float, float]:
    """The least seconds of processor time, and the megabytes of memory, of the whole command."""
    runs = []
    for _ in range(repeats):
        command = [sys.executable, "-m", "warlang", "check", str(path)]
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, code, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(code)
        assert process.returncode == status
        runs.append((usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024))
    return min(runs)


def main() -> None:
    with TemporaryDirectory() as folder:
        path = Path(folder, "urban.war")
        path.write_text(URBAN, "utf-8")
        seconds, megabytes = measure(path, 0, repeats=7)
        print(f"urban.war: {seconds:.2f} s, {megabytes:.0f} MB\n")
        print("urban.war and     kB  seconds    MB  against a tenth of the size")
        for shape in SHAPES:
            previous = None
            for size in SIZES:
                path.write_text(URBAN + shape(size), "utf-8")
                seconds, megabytes = measure(path, int(shape is mistakes), repeats=2)
                ratio = f"{seconds / previous:.1f} times" if previous else ""
                kilobytes = path.stat().st_size / 1000
                print(
                    f"{shape.__name__:13} {kilobytes:6.0f} {seconds:8.2f} {megabytes:5.0f}  {ratio}"
                )
                previous = seconds


if __name__ == "__main__":
    main()
