"""Evolves the example `anymap`: one controller, over many maps that are drawn by chance.

    python -m warlang.examples.anymap --out anymap

The result is anymap/best.war. Run it again to go on after a break.
"""

import argparse
import re
import subprocess
import sys
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory

import warlang
from warlang.examples.anymap.maps import write_maps

SEARCH = files("warlang.examples.anymap") / "search.war"
MAPS, MAP_SEED = 120, 1
FOGGY = 8  # one map in so many
GAMES = 1_500_000


def write_scenarios(folder: Path, count: int) -> list[Path]:
    """All have one limit, as a bot is not told its game's."""
    paths = []
    for number, path in enumerate(write_maps(folder, count, MAP_SEED), 1):
        text = warlang.import_map(path, table=2, fog=number % FOGGY == 0).text
        paths.append(path.with_suffix(".war"))
        paths[-1].write_text(re.sub(r"(?m)^limit \d+", "limit 3000", text), "utf-8")
    return paths


def main() -> int:
    parser = argparse.ArgumentParser(
        description=(__doc__ or "").splitlines()[0], epilog="Other words go to `warc evolve`."
    )
    parser.add_argument("--out", type=Path, default=Path("anymap"))
    parser.add_argument("--maps", type=int, default=MAPS)
    parser.add_argument("--games", type=int, default=GAMES)
    parser.add_argument("--seed", type=int, default=1)
    given, others = parser.parse_known_args()
    command = [sys.executable, "-m", "warlang", "evolve", "--games", str(given.games), *others]
    if (given.out / "run.json").exists():
        command.append("--resume")
    with TemporaryDirectory() as folder:
        scenarios = map(str, [SEARCH, *write_scenarios(Path(folder), given.maps)])
        settings = "--seed", str(given.seed), "--out", str(given.out)
        return subprocess.call([*command, *settings, *scenarios])


if __name__ == "__main__":
    sys.exit(main())
