"""What ten times the units cost under `use wargame`, and what its rules cost beside `tactics`.

Each case has one map and one limit, whatever its number of units.
"""

import time

from harness import make_parser, size

import warlang

SIDE, COUNTS, GAMES = size((96, (20, 200), 4), (24, (2, 8), 1))
WALLS = {"open ground": None, "three gaps": SIDE // 3, "one gap": SIDE}  # rows for each gap
# Blue's controller and red's units.
AIMS = {"battle": ("Rush", "{} Rifle"), "march": ("Cross", "1 Base"), "siege": ("Rush", "1 Fort")}


def text_of(module: str, pitch: int | None, aim: str, count: int) -> str:
    gaps = range(pitch // 2, SIDE, pitch) if pitch else range(SIDE)
    half, (control, red) = "." * (SIDE // 2), AIMS[aim]
    rows = "\n".join(half + "#."[y in gaps] + half for y in range(SIDE))
    return f"""use {module}
    unit Rifle {{ hp 6, damage 2, range 3, move 10 ticks, attack 10 ticks }}
    unit Fort {{ hp 100000 }}
    map \"""\n{rows}\n\"""
    region West = (0, 0)..({SIDE // 8}, {SIDE - 1})
    region East = ({SIDE - SIDE // 8}, 0)..({SIDE}, {SIDE - 1})
    tree Cross {{ Enter(East) }}
    side blue {{ place {count} Rifle in West, control {control} }}
    side red {{ place {red.format(count)} in East, control Rush }}
    clash random
    limit 2000 ticks"""


def milliseconds(text: str) -> float:
    scenario = warlang.loads(text)
    scenario.play_games(GAMES, workers=1, seed=1)
    began = time.process_time()
    scenario.play_games(GAMES, workers=1, seed=2)
    return 1000 * (time.process_time() - began) / GAMES


def main() -> None:
    make_parser(__doc__).parse_args()
    few, many = COUNTS
    print(f"{'':20} ms with {few}  ms with {many}  ratio  times tactics")
    for aim in AIMS:
        for name, pitch in WALLS.items():
            small, large = (milliseconds(text_of("wargame", pitch, aim, n)) for n in COUNTS)
            plain = milliseconds(text_of("tactics", pitch, aim, many))
            figures = f"{small:10.1f} {large:12.1f} {large / small:6.1f} {large / plain:14.1f}"
            print(f"{aim + ', ' + name:20} {figures}", flush=True)


if __name__ == "__main__":
    main()
