"""What `method eds` makes of a file's rule bases, over ten seeds, in held-out games."""

import numpy as np
from harness import EXAMPLES, make_parser, size

import warlang

SEEDS = size(range(1, 11), [1])
CHANGES = ("kept", "changed", "added", "dropped")


def main() -> None:
    parser = make_parser(__doc__)
    parser.add_argument("file", nargs="?", default=EXAMPLES / "air.war")
    scenario, rows = warlang.load(parser.parse_args().file), []
    print("".join(f"{each:>8}" for each in ("seed", "start", "result", "script", *CHANGES)))
    for seed in SEEDS:
        run = scenario.evolve(seed=seed, method="eds", generations=size(None, 1))
        assert run.test and run.rules and run.rules.script_test
        start = np.mean([each.own.win_ratio for each in run.comparisons if each.was_met])
        counts = [sum(row.change == change for row in run.rules.rows) for change in CHANGES]
        rows.append([start, run.test.win_ratio, run.rules.script_test.win_ratio, *counts])
        print(f"{seed:8}" + "".join(f"{each:8.3g}" for each in rows[-1]), flush=True)
    print(f"{'mean':>8}" + "".join(f"{each:8.3g}" for each in np.mean(rows, axis=0)))


if __name__ == "__main__":
    main()
