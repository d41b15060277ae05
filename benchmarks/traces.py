"""Has MicroRTS record fresh games of random bots, maps and tables, and replays every state."""

import random
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from harness import load_peer, make_parser, size

import warlang


def main() -> int:
    parser = make_parser(__doc__, has_peer=True)
    parser.add_argument("--games", type=int, default=size(2000, 2))
    parser.add_argument("--seed", type=int, default=random.randrange(10**6))
    parser.add_argument("--out", type=Path, metavar="DIR", help="keep the traces here")
    options = parser.parse_args()
    if not (arena := load_peer(options.peer, "arena")):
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
