"""Runs the benchmarks of speed and memory one after another. Run it on an idle machine.

With `--tiny` it runs every benchmark there is, to show that none has gone stale.
"""

import subprocess
import sys
import time
from pathlib import Path

from harness import IS_TINY, make_parser, size

HERE = Path(__file__).parent
SPEED = ("games", "economy", "workers", "scale", "own_rules", "commands")
NO_BENCHMARKS = {"all", "harness", "microrts_py"}


def main() -> None:
    make_parser(__doc__).parse_args()
    failed = []
    for name in size(SPEED, sorted({path.stem for path in HERE.glob("*.py")} - NO_BENCHMARKS)):
        print(f"\n## {name}.py\n", flush=True)
        began = time.perf_counter()
        if subprocess.run([sys.executable, HERE / f"{name}.py", *["--tiny"] * IS_TINY]).returncode:
            failed.append(f"{name}.py")
        print(f"\n{name}.py took {time.perf_counter() - began:.0f} s.")
    if failed:
        sys.exit(f"Failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
