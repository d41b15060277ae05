"""Finds a method's search by name, so that only the kernels in use are loaded."""

from pkgutil import resolve_name

from warlang.evolution.search import Search
from warlang.evolution.task import Task

SEARCHES = {
    "racing": "warlang.evolution.racing.search:Racing",
    "gp": "warlang.evolution.gp:Gp",
    "elites": "warlang.evolution.elites:Elites",
    "eds": "warlang.evolution.eds.search:Eds",
}
LEAGUE = "warlang.evolution.league.search:League"  # racing, `against self`


def search_for(task: Task) -> Search:
    return resolve_name(LEAGUE if task.plan.against_self else SEARCHES[task.plan.method])(task)
