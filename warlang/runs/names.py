"""The names of the files in the folder of a run, a sweep or a study."""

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
CHOICES = "choices"
PLANS = "plans"
OTHERS = "others"
SCENARIOS = "scenarios"  # those of `on` and `test on`
BEST_IN = "best"  # and each of them with the result in charge

SWEEP_RECORD = "sweep.json"
TABLE = "results.csv"

STUDY_RECORD = "study.json"
GAMES = "games.csv"

# What a run writes for people to read.
RESULTS = (
    BEST, BRED, SCRIPT, WINNER, HISTORY, REPORT,
    f"{TACTICS}/tactic-[0-9][0-9].war", f"{OTHERS}/best-*.war",
    f"{CHOICES}/choice-[0-9][0-9].war", f"{PLANS}/plan-*.war",
)  # fmt: skip
