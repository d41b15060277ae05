"""The names of the files in a run's folder, and in a sweep's."""

RUN_RECORD = "run.json"
CHECKPOINT = "checkpoint.npz"
RESOLVED = "resolved.war"
BEST = "best.war"
WINNER = "winner.war"
HISTORY = "history.csv"
REPORT = "report.html"
TACTICS = "tactics"
EARLIER = "earlier"

SWEEP_RECORD = "sweep.json"
TABLE = "results.csv"
