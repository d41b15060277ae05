"""A result as a whole scenario, under its own figures and no others."""

import re
from collections.abc import Iterable

from warlang.compiler.genetics.writer import scenario_text
from warlang.compiler.model import Model
from warlang.runtime.program.controller import Node

# The scenario may itself be a run's file, whose heading is about an earlier result.
EARLIER_HEADING = re.compile(
    r"""\A(?:
      (?:\#.*\n)*? \#\ Training\ fitness\ -?\d.*\n\n
    | \#\ Plan\ \d+.*\n \#\ It\ wins\ .*\n (?:\#.*\n)* \n
    | \#\ (?:training\ fitness\ -?\d.*|It\ wins\ \d\.\d\d\ of\ its\ held-out\ games\.)\n
    )""",
    re.VERBOSE,
)


def result_text(model: Model, team: Node, heading: Iterable[str] = ()) -> str:
    """An empty last line of the heading sets it apart."""
    comments = "".join(f"# {line}\n" if line else "\n" for line in heading)
    return comments + EARLIER_HEADING.sub("", scenario_text(model, team))
