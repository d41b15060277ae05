"""HTML for Jupyter, which brings no styles or scripts into the notebook's own page."""

from html import escape

from pygments import highlight
from pygments.formatters.html import HtmlFormatter

from warlang.api.scenario import Scenario
from warlang.games.learning import Learning
from warlang.games.recording import Recording
from warlang.highlight import WarLexer
from warlang.report.pages.listing import excerpt
from warlang.report.pages.writing import page_of
from warlang.runs.run import Run
from warlang.sweeps.outcome import Sweep

FRAME_HEIGHT = 720


def notebook_html(shown: Scenario | Recording | Run | Sweep | Learning) -> str:
    if isinstance(shown, Scenario):  # as text, so that it never has to be compiled or played
        formatter = HtmlFormatter(noclasses=True, cssstyles="color: #1c2430; padding: 0.5em")
        return highlight(excerpt(str(shown)), WarLexer(), formatter)
    return (
        f'<iframe sandbox="allow-scripts allow-downloads" title="warlang report" width="100%" '
        f'height="{FRAME_HEIGHT}" style="border: 0" srcdoc="{escape(page_of(shown).html())}">'
        "</iframe>"
    )
