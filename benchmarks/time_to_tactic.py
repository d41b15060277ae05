"""The processor time and the held-out wins of a default search, without drift.

With `--against`, another copy of warlang searches by turns with this one. Install it with
`pip install --no-deps --target DIR`.
"""

import json
import os
import subprocess
import sys
import time
from pathlib import Path
from statistics import mean

from harness import EXAMPLES, make_parser, size

import warlang

FILES = size(sorted(Path(__file__).with_name("unseen").glob("*.war")), [EXAMPLES / "kiting.war"])


def search(file: Path, seed: int) -> list[float]:
    text = file.read_text("utf-8").rstrip()
    opened = text.removesuffix("}") if text.endswith("}") else text + " {"
    try:
        scenario = warlang.loads(f"{opened}\ndrift 0\n}}")
    except warlang.WarError:
        scenario = warlang.loads(text)  # It is a version without drift.
    scenario.evolve(seed=0, evaluations=1, workers=1)  # so that no compiling is timed
    began = time.process_time()
    run = scenario.evolve(seed=seed, workers=1, generations=size(None, 2))
    return [time.process_time() - began, run.test.win_ratio]


def search_with(copy: Path, file: Path, seed: int) -> list[float]:
    command = [sys.executable, __file__, file, "--seed", str(seed), "--once"]
    environment = os.environ | {"PYTHONPATH": str(copy.resolve())}
    return json.loads(subprocess.check_output([*command, *size([], ["--tiny"])], env=environment))


def main() -> None:
    parser = make_parser(__doc__)
    parser.add_argument("files", nargs="*", type=Path, default=FILES, help="that end in `evolve`")
    parser.add_argument("--runs", type=int, default=size(3, 1))
    parser.add_argument("--seed", type=int, default=301, help="of the first run")
    parser.add_argument("--against", type=Path, metavar="DIR", help="holds another `warlang`")
    parser.add_argument("--once", action="store_true", help="be that other one")
    options = parser.parse_args()
    if options.once:
        print(json.dumps(search(options.files[0], options.seed)))
        return
    print("scenario    seconds   wins" + "  the other's  wins  ratio" * bool(options.against))
    for file in options.files:
        runs = [
            search(file, seed)
            + (search_with(options.against, file, seed) if options.against else [])
            for seed in range(options.seed, options.seed + options.runs)
        ]
        seconds, wins, *other = map(mean, zip(*runs, strict=True))
        beside = f" {other[0]:12.1f} {other[1]:5.3f} {seconds / other[0]:6.2f}" if other else ""
        print(f"{file.stem:10} {seconds:8.1f} {wins:6.3f}{beside}", flush=True)


if __name__ == "__main__":
    main()
