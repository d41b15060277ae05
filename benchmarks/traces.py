"""Has MicroRTS record fresh games of random bots, maps and tables, and replays every state."""

import argparse
import random
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import microrts_peer

import warlang


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=random.randrange(10**6))
    parser.add_argument("--out", type=Path, metavar="DIR", help="keep the traces here")
    microrts_peer.add_option(parser)
    options = parser.parse_args()
    if not (arena := microrts_peer.load(options.peer, "arena")):
        print(f"There is nothing to compare with: this needs Java and {options.peer}.")
        return 0
    matches = ticks = 0
    with TemporaryDirectory() as folder:
        paths = arena.write_traces(options.out or Path(folder), options.seed, options.games)
        began = time.process_time()
        for game in map(warlang.replay, paths):
            ticks += game.ticks
            if game.differs_at is None and game.undecided_at is None:
                matches += 1
            else:
                print(f"{game.file.name}: {game.difference or game.explanation}")
    print(f"{matches:,} of {len(paths):,} traces replay with no difference (seed {options.seed}).")
    print(f"Their {ticks:,} ticks took {time.process_time() - began:.0f} CPU seconds.")
    return int(matches != len(paths))


if __name__ == "__main__":
    sys.exit(main())
