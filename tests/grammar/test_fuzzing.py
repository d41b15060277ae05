"""A slice of `benchmarks/fuzzing.py`, which can run for as long as one likes."""

import runpy
from collections import Counter
from pathlib import Path

FUZZER = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "fuzzing.py"))


def test_mutants_get_messages_and_no_traceback():
    outcomes = Counter(FUZZER["try_case"](FUZZER["mutant"](number)) for number in range(150))
    assert min(outcomes[each] for each in ("syntax errors", "errors", "scenarios")) >= 2
