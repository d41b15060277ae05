"""What `warc study` costs beside its games alone, and how its memory grows with them."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from harness import EXAMPLES, make_parser, size

QUICK = Path(__file__).parents[1] / "tests" / "studies" / "known.war"


def cost(*words: object) -> tuple[float, float]:
    """Processor seconds, and the most megabytes in use."""
    command = [sys.executable, "-m", "warlang", *map(str, words), "--seed", "1", "--workers", "1"]
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, used = os.wait4(child.pid, 0)
    assert status == 0, command
    return used.ru_utime + used.ru_stime, used.ru_maxrss / 1024


def main() -> None:
    parser = make_parser(__doc__)
    parser.add_argument("file", nargs="?", default=EXAMPLES / "village.war", help="with ranges")
    parser.add_argument("--games", type=int, default=size(100_000, 20))
    arguments = parser.parse_args()
    file, games = arguments.file, arguments.games
    for each in size((file, QUICK), ()):
        cost("run", each, "--games", 2)  # so that no compiling is measured
    with tempfile.TemporaryDirectory() as scratch:

        def study(scenario: Path, count: int) -> tuple[float, float]:
            out = tempfile.mkdtemp(dir=scratch)
            return cost("study", scenario, "--games", count, "--out", out)

        alone, (whole, _) = cost("run", file, "--games", games)[0], study(file, games)
        print(
            f"{games:,} games: {alone:.1f} s alone and {whole:.1f} s studied, {whole / alone:.2f}x"
        )
        for count in size((games, 10 * games), ()):
            print(f"{count:,} games of {QUICK.name}: {study(QUICK, count)[1]:.0f} MB")


if __name__ == "__main__":
    main()
