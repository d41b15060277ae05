"""Plays fresh random games here and in MicroRTS, and compares how each ends."""

import random
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from harness import load_peer, make_parser, size

import warlang

LARGE_EVERY = 5  # one game in so many has sides of up to 100 cells, and the rest of up to 24


def main() -> int:
    parser = make_parser(__doc__, has_peer=True)
    parser.add_argument("--games", type=int, default=size(1000, 3))
    parser.add_argument("--seed", type=int, default=random.randrange(10**6))
    options = parser.parse_args()
    if not (microrts := load_peer(options.peer, "microrts")):
        return 0
    rng, matches = random.Random(options.seed), 0
    games = [
        microrts.random_game(rng, f"game{number}", 24 if number % LARGE_EVERY else 100)
        for number in range(options.games)
    ]
    with TemporaryDirectory() as folder:
        for expected in microrts.write_games(Path(folder), games):
            result = warlang.load(Path(folder, f"{expected['name']}.war")).play()
            alive = [[unit.id, unit.x, unit.y, unit.hp] for unit in result.units]
            ours = {"ticks": result.ticks, "winner": result.winner, "alive": alive}
            if ours.items() <= expected.items():
                matches += 1
            else:
                print(f"MicroRTS: {expected}\nwarlang:  {ours}")
    print(f"{matches:,} of {options.games:,} games end as in MicroRTS (seed {options.seed}).")
    return int(matches != options.games)


if __name__ == "__main__":
    sys.exit(main())
