"""The page for each kind of result. Matplotlib loads only for those that have plots."""

from __future__ import annotations

from os import PathLike
from typing import TYPE_CHECKING

from warlang.games.recording import Recording
from warlang.outputs import write_output
from warlang.report.pages.game_page import game_page
from warlang.report.pages.template import Page

if TYPE_CHECKING:
    from warlang.briefing.briefing import Briefing
    from warlang.games.learning import Learning
    from warlang.runs.run import Run
    from warlang.studies.outcome import Study
    from warlang.sweeps.outcome import Sweep

    Shown = Recording | Run | Sweep | Study | Learning | Briefing


def page_of(shown: Shown, is_in_folder: bool = False) -> Page:
    if isinstance(shown, Recording):
        return game_page(shown)
    from warlang.briefing.briefing import Briefing
    from warlang.report.pages.briefing_cards import briefing_page
    from warlang.report.pages.learning_page import learning_page
    from warlang.report.pages.run_page import run_page
    from warlang.report.pages.study_page import study_page
    from warlang.report.pages.sweep_page import sweep_page
    from warlang.runs.run import Run
    from warlang.studies.outcome import Study
    from warlang.sweeps.outcome import Sweep

    if isinstance(shown, Briefing):
        return briefing_page(shown)
    if isinstance(shown, Study):
        return study_page(shown)
    if isinstance(shown, Run):
        return run_page(shown)
    return sweep_page(shown, is_in_folder) if isinstance(shown, Sweep) else learning_page(shown)


def write_report(shown: Shown, path: str | PathLike[str]) -> None:
    write_output(path, page_of(shown).html())
