"""Runs the benchmarks of speed and memory one after another. Run it on an idle machine."""

import subprocess
import sys
from pathlib import Path

BENCHMARKS = (
    "games",
    "evolve",
    "workers",
    "scale",
    "own_rules",
    "economy",
    "air",
    "commands",
    "checking",
    "editor",
    "report",
)


def main() -> None:
    for name in BENCHMARKS:
        print(f"\n## {name}.py\n", flush=True)
        subprocess.run([sys.executable, Path(__file__).with_name(f"{name}.py")], check=True)


if __name__ == "__main__":
    main()
