"""Finds a method's search by name, so that only the kernels in use are loaded."""

from pkgutil import resolve_name

from warlang.evolution.search import Search
from warlang.evolution.task import Task

SEARCHES = {
    "racing": "warlang.evolution.methods.racing.method:Racing",
    "gp": "warlang.evolution.methods.gp:Gp",
    "elites": "warlang.evolution.methods.elites:Elites",
    "eds": "warlang.evolution.methods.eds.method:Eds",
    "choices": "warlang.evolution.methods.choices:Choices",
}
LEAGUE = "warlang.evolution.methods.league.method:League"  # racing, `against self`


def search_for(task: Task) -> Search:
    return resolve_name(LEAGUE if task.plan.against_self else SEARCHES[task.plan.method])(task)
