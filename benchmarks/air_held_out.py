"""How much more the evolved `air.war` wins under dynamic scripting, on seeds that it never saw."""

import re
from importlib.resources import files

import warlang

RUNS = 12
UNSEEN = 777


def win_ratio(text: str, episodes: int = 20) -> float:
    return warlang.loads(text).learn(episodes=episodes, seed=UNSEEN, workers=1).win_ratio


def main() -> None:
    text = files("warlang.examples").joinpath("air.war").read_text("utf-8")
    print(f"air.war: {win_ratio(text, episodes=100):.2f}\n\nseed  best.war  without its weights")
    for seed in range(1, RUNS + 1):
        best = warlang.loads(text).evolve(seed=seed, workers=1).source
        level = re.sub(r" weight [\d.]+", "", best)
        print(f"{seed:4}  {win_ratio(best):8.2f}  {win_ratio(level):19.2f}", flush=True)


if __name__ == "__main__":
    main()
