"""Runs of evolution: asking for one, its folder, and its result."""

from warlang.runs.manual import ManualSearch, search
from warlang.runs.run import Interrupted, Run

__all__ = ["Interrupted", "ManualSearch", "Run", "search"]
