"""HTML for Jupyter, which brings no styles or scripts into the notebook's own page."""

from __future__ import annotations

from html import escape
from typing import TYPE_CHECKING

from pygments import highlight
from pygments.formatters.html import HtmlFormatter

from warlang.highlight import WarLexer
from warlang.report import pages
from warlang.report.page import Page

if TYPE_CHECKING:
    from warlang.api.learning import Learning
    from warlang.api.recording import Recording
    from warlang.api.scenario import Scenario
    from warlang.runs.run import Run
    from warlang.sweeps.outcome import Sweep

FRAME_HEIGHT = 720


def scenario_html(scenario: Scenario) -> str:
    """Its text, so that showing a scenario never has to compile or play it."""
    formatter = HtmlFormatter(noclasses=True, cssstyles="color: #1c2430; padding: 0.5em")
    return highlight(pages.source_of(scenario.model), WarLexer(), formatter)


def framed(page: Page) -> str:
    return (
        f'<iframe sandbox="allow-scripts allow-downloads" title="warlang report" width="100%" '
        f'height="{FRAME_HEIGHT}" style="border: 0" srcdoc="{escape(page.html())}"></iframe>'
    )


def recording_html(recording: Recording) -> str:
    return framed(pages.game_page(recording))


def run_html(run: Run) -> str:
    return framed(pages.run_page(run))


def sweep_html(sweep: Sweep) -> str:
    return framed(pages.sweep_page(sweep))


def learning_html(learning: Learning) -> str:
    return framed(pages.learning_page(learning))
