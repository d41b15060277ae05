"""The names of the files in a run's folder, and in a sweep's."""

RUN_RECORD = "run.json"
CHECKPOINT = "checkpoint.npz"
RESOLVED = "resolved.war"
BEST = "best.war"
BRED = "bred.war"
SCRIPT = "script.war"
WINNER = "winner.war"
HISTORY = "history.csv"
REPORT = "report.html"
TACTICS = "tactics"
OTHERS = "others"

SWEEP_RECORD = "sweep.json"
TABLE = "results.csv"

# What a run writes for people to read.
RESULTS = (
    BEST, BRED, SCRIPT, WINNER, HISTORY, REPORT,
    f"{TACTICS}/tactic-[0-9][0-9].war", f"{OTHERS}/best-*.war",
)  # fmt: skip
