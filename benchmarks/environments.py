"""Compares `envs.vector` with MicroRTS-Py, tick for tick on fresh games, and then in speed.

The first run installs MicroRTS-Py from PyPI into a venv of its own. It needs Java.
`--tiny` installs nothing, and runs only our half.
"""

import random
import shutil
import subprocess
import sys
import tarfile
import venv
from pathlib import Path
from tempfile import TemporaryDirectory

import microrts_py
import numpy as np
from harness import make_parser
from microrts_py import difference, digest

import warlang
from warlang import envs
from warlang.api.importer import import_map
from warlang.envs.layout import PART_SIZES, PART_STARTS

PACKAGE = "gym-microrts-0.6.0"
MAPS = (
    "8x8/basesWorkers8x8A", "8x8/FourBasesWorkers8x8", "NoWhereToRun9x8", "4x4/base4x4",
    "10x10/basesTwoWorkers10x10", "16x16/basesWorkers16x16A", "16x16/TwoBasesBarracks16x16",
    "8x8/melee8x8Mixed6", "DoubleGame24x24",
)  # fmt: skip
TINY_MAP = Path(__file__).parents[1] / "tests/envs/recorded/yard.xml"
TIMED_MAP, TIMED_AGENTS = "16x16/basesWorkers16x16A", 24
# How much a player likes each order, so that it builds up an army and uses it.
LIKINGS = np.array([0.5, 1, 4, 4, 2, 4])


def install(home: Path) -> None:
    venv.create(home / "venv", with_pip=True)
    pip = [home / "venv/bin/pip", "-q"]
    subprocess.run([*pip, "install", "JPype1", "gym==0.23.1", "numpy<2", "pillow"], check=True)
    download = ["download", "--no-deps", "--ignore-requires-python", "-d", home]
    subprocess.run([*pip, *download, "==".join(PACKAGE.rsplit("-", 1))], check=True)
    with tarfile.open(home / f"{PACKAGE}.tar.gz") as package:
        package.extractall(home, filter="data")


def ask_peer(home: Path, *words: object, jobs: str = "") -> str:
    command = [home / "venv/bin/python", microrts_py.__file__, home / PACKAGE, *map(str, words)]
    done = subprocess.run(command, input=jobs, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr[-2000:])
    return done.stdout


def scenario_of(path: Path, fog: bool = False) -> warlang.Scenario:
    return warlang.loads(import_map(path, fog=fog).text)


def play(scenario: warlang.Scenario, seed: int, wildness: float) -> tuple[np.ndarray, np.ndarray]:
    """A game's orders and digests. A share of the orders, `wildness`, ignores the mask."""
    env = envs.vector(scenario, 2, seed, against="self", release="0.6.0")
    draws = np.random.default_rng(seed)
    observations, orders, rows, is_over = env.reset()[0], [], [], False
    while not is_over:
        masks, actions = env.get_action_mask(), env.random_actions().reshape(2, -1, 7)
        agents, cells = masks[..., 0].nonzero()
        allowed = masks[agents, cells, : PART_STARTS[1]]
        actions[agents, cells, 0] = (allowed * LIKINGS * draws.random(allowed.shape)).argmax(1)
        wild = draws.random(len(cells)) < wildness
        actions[agents[wild], cells[wild]] = draws.integers(PART_SIZES, size=(wild.sum(), 7))
        ticks = np.full(len(cells), len(rows))
        orders.append(np.column_stack([ticks, agents, cells, actions[agents, cells]]))
        row = [digest(observations), digest(masks)]
        observations, _, terminated, truncated, info = env.step(actions)
        rows.append([*row, digest(info["raw_rewards"][:, 1:]), terminated[0]])
        is_over = terminated[0] or truncated[0]
    return np.concatenate(orders).astype(np.int16), np.array(rows, np.uint32)


def compare(home: Path, maps: list[Path], games: int, seed: int, folder: Path) -> bool:
    draws, played = random.Random(seed), []
    for number in range(games):
        path, fog, file = maps[number % len(maps)], draws.random() < 0.25, folder / f"{number}.npz"
        scenario = scenario_of(path, fog)
        # Without an economy, a scenario does not know how long an illegal order would have taken.
        wildness = draws.choice([0, 0.05, 0.3]) * scenario.model.setup.has_economy
        orders, ours = play(scenario, draws.randrange(10**6), wildness)
        np.savez(file, orders=orders, ticks=len(ours))
        played.append((path, fog, file, ours))
    jobs = "\n".join(f"{path}\t{'fog' * fog}\t{file}" for path, fog, file, _ in played)
    ask_peer(home, "replay", jobs=jobs)
    alike = 0
    for path, fog, file, ours in played:
        found = difference(ours, np.load(file)["digests"], fog)
        alike += found is None
        if found:
            print(f"{file.name}, on {path.stem}{' under fog' * fog}: {found}")
    ticks, foggy = sum(len(each[3]) for each in played), sum(each[1] for each in played)
    fought = sum(int(each[3][-1, 3]) for each in played)
    print(f"{alike} of {games} games are alike, over {ticks:,} ticks (seed {seed}).")
    print(f"{foggy} were under fog, and {fought} were fought to an end.")
    return alike == games


def our_speed(scenario: warlang.Scenario, seconds: float) -> float:
    env = envs.vector(scenario, TIMED_AGENTS, 1, against="self", release="0.6.0")
    return microrts_py.steps_per_second(env, seconds)


def race(home: Path, path: Path, seconds: float) -> None:
    scenario = scenario_of(path)
    ours = our_speed(scenario, seconds)
    theirs = float(ask_peer(home, "time", path, TIMED_AGENTS, scenario.model.setup.limit, seconds))
    print(f"Steps a CPU second, with masks, for {TIMED_AGENTS} agents on {path.stem}:")
    print(f"warlang {ours:,.0f}, MicroRTS-Py {theirs:,.0f}, which is {ours / theirs:.0f} times.")


def main() -> int:
    parser = make_parser(__doc__)
    parser.add_argument("--games", type=int, default=45)
    parser.add_argument("--seconds", type=float, default=10, help="to time each for")
    parser.add_argument("--seed", type=int, default=random.randrange(10**6))
    parser.add_argument("--maps", nargs="+", default=MAPS, help="stock maps, or XML files")
    parser.add_argument("--out", type=Path, metavar="DIR", help="keep the games here")
    home = Path.home() / ".cache" / "microrts-py"
    parser.add_argument("--home", type=Path, default=home, metavar="DIR", help="of MicroRTS-Py")
    options = parser.parse_args()
    if options.tiny:
        scenario = scenario_of(TINY_MAP)
        ticks = len(play(scenario, options.seed, wildness=0.05)[1])
        print(f"A game of {ticks:,} ticks, and {our_speed(scenario, 0.01):,.0f} steps a second.")
        return 0
    if not shutil.which("java"):
        print("There is nothing to compare with: this needs Java.")
        return 0
    if not (options.home / PACKAGE).exists():
        install(options.home)
    stock = options.home / PACKAGE / "gym_microrts/microrts/maps"
    maps = [Path(n).resolve() if n.endswith(".xml") else stock / f"{n}.xml" for n in options.maps]
    with TemporaryDirectory() as scratch:
        folder = options.out or Path(scratch)
        folder.mkdir(exist_ok=True)
        are_alike = compare(options.home, maps, options.games, options.seed, folder)
    if options.seconds:
        race(options.home, stock / f"{TIMED_MAP}.xml", options.seconds)
    return int(not are_alike)


if __name__ == "__main__":
    sys.exit(main())
