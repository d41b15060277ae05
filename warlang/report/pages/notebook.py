"""HTML for Jupyter, which brings no styles or scripts into the notebook's own page."""

from html import escape

from pygments import highlight
from pygments.formatters.html import HtmlFormatter

from warlang.api.scenario import Scenario
from warlang.games.learning import Learning
from warlang.games.recording import Recording
from warlang.highlight import WarLexer
from warlang.report.pages.listing import scenario_excerpt
from warlang.report.pages.template import Page
from warlang.report.pages.writing import page_of
from warlang.runs.run import Run
from warlang.sweeps.outcome import Sweep

FRAME_HEIGHT = 720


def styled_source(scenario: Scenario) -> str:
    """Its text, so that showing a scenario never has to compile or play it."""
    formatter = HtmlFormatter(noclasses=True, cssstyles="color: #1c2430; padding: 0.5em")
    return highlight(scenario_excerpt(scenario.model), WarLexer(), formatter)


def framed(page: Page) -> str:
    return (
        f'<iframe sandbox="allow-scripts allow-downloads" title="warlang report" width="100%" '
        f'height="{FRAME_HEIGHT}" style="border: 0" srcdoc="{escape(page.html())}"></iframe>'
    )


def notebook_html(shown: Scenario | Recording | Run | Sweep | Learning) -> str:
    return styled_source(shown) if isinstance(shown, Scenario) else framed(page_of(shown))
