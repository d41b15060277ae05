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


def search_for(task: Task) -> Search:
    return resolve_name(SEARCHES[task.plan.method])(task)
