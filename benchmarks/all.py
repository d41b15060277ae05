"""Runs the benchmarks of speed and memory one after another. Run it on an idle machine.

With `--tiny` it runs every benchmark there is, on every core, to show that none has gone stale.
"""

import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from subprocess import PIPE, STDOUT, run

from harness import IS_TINY, make_parser, size

HERE = Path(__file__).parent
SPEED = (
    "games",
    "evolved",
    "economy",
    "workers",
    "cluster",
    "scale",
    "own_rules",
    "commands",
    "studies",
)
NO_BENCHMARKS = {"all", "harness", "microrts_py"}


def passes(name: str) -> bool:
    command = [sys.executable, HERE / f"{name}.py", *["--tiny"] * IS_TINY]
    done = run(command, stdout=PIPE, stderr=STDOUT, text=True)
    print(f"## {name}.py\n\n{done.stdout}", flush=True)
    return done.returncode == 0


def main() -> None:
    make_parser(__doc__).parse_args()
    names = size(SPEED, sorted({path.stem for path in HERE.glob("*.py")} - NO_BENCHMARKS))
    with ThreadPoolExecutor(size(1, os.cpu_count())) as pool:
        passed = dict(zip(names, pool.map(passes, names), strict=True))
    if failed := [f"{name}.py" for name in names if not passed[name]]:
        sys.exit(f"Failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
