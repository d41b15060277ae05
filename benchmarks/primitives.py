"""What each primitive of `tactics` is worth, read from evolved scenarios such as `best.war`.

A primitive's worth in one result is the most that the held-out win ratio falls without a branch
that has it. `robustness.py --texts FOLDER` writes such results.
"""

import argparse
import re
from importlib.resources import files
from pathlib import Path
from statistics import mean

PRIMITIVE = re.compile(r"^(?:target|condition|action) (\w+)", re.MULTILINE)
WIN_RATIO = re.compile(r"^# Against [^,:]*: wins ([\d.]+)", re.MULTILINE)
BRANCH = re.compile(r"^(.*)# without it: ([\d.]+)", re.MULTILINE)


def worths(text: str) -> dict[str, float]:
    whole, found = mean(map(float, WIN_RATIO.findall(text))), {}
    for branch, without in BRANCH.findall(text):
        for name in re.findall(r"\w+", branch):
            found[name] = max(found.get(name, 0), whole - float(without))
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", nargs="+", type=Path)
    results = [worths(path.read_text("utf-8")) for path in parser.parse_args().results]
    names = PRIMITIVE.findall(files("warlang.stdlib").joinpath("tactics.war").read_text("utf-8"))
    found = {name: [each[name] for each in results if name in each] for name in names}
    print(f"| primitive | results that use it, of {len(results)} | mean worth in those |")
    print("| --- | --- | --- |")
    for name, drops in sorted(found.items(), key=lambda pair: -sum(pair[1])):
        print(f"| `{name}` | {len(drops)} | {f'{mean(drops):.2f}' if drops else ''} |")


if __name__ == "__main__":
    main()
