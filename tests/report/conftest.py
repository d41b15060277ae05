from pathlib import Path

import pytest

from warlang.report import write_report

SEEK = """time => {
    const slider = document.getElementById("time");
    slider.value = time;
    slider.dispatchEvent(new Event("input"));
}"""
# Keeps each text that is written on the map, with its place, since the map was last cleared.
WATCH_CANVAS = """
const { fillText, scale } = CanvasRenderingContext2D.prototype;
CanvasRenderingContext2D.prototype.scale = function (...sizes) {
    if (this.canvas.id === "canvas") window.written = [];
    scale.apply(this, sizes);
};
CanvasRenderingContext2D.prototype.fillText = function (text, x, y) {
    if (this.canvas.id === "canvas") written.push([String(text), x, y]);
    fillText.call(this, text, x, y);
};
"""


class Visit:
    """A Playwright page, with ways to read a report."""

    def __init__(self, page):
        self.page = page

    def __getattr__(self, name):
        return getattr(self.page, name)

    def seek(self, time):
        self.evaluate(SEEK, time)

    def time(self):
        return int(self.input_value("#time"))

    def texts(self, selector):
        return self.locator(selector).all_text_contents()

    def rows(self, selector):
        cells = "rows => rows.map(row => [...row.cells].map(cell => cell.textContent))"
        return self.eval_on_selector_all(f"{selector} tbody tr", cells)

    def facts(self):
        """The header's figures by label, each with its remark."""
        figures = (each.strip() for each in self.texts("header dd"))
        return dict(zip(self.texts("header dt"), figures, strict=True))

    def written(self):
        return self.evaluate("written")

    def saved(self, selector):
        """The name and the content of the file that a button saves."""
        with self.expect_download() as download:
            self.click(selector)
        return download.value.suggested_filename, Path(download.value.path()).read_bytes()

    def open_game(self, number):
        self.select_option("#games", str(number))
        self.wait_for_selector(f"#replay[data-game='{number}']")

    def units(self):
        """The name, x, y, hp and doings of each unit in view."""
        self.evaluate("document.getElementById('roster').open = true")
        self.seek(self.time())
        rows = self.rows("#roster")
        return [(name, int(x), int(y), int(hp), doing) for name, x, y, hp, doing in rows]

    def shows_the_map(self):
        box = self.locator("#canvas").bounding_box()
        return -1 <= box["y"] <= self.viewport_size["height"] - box["height"] + 1

    def ends_like(self, units):
        """Whether the sides end with exactly these survivors, as `--json` lists them."""
        self.keyboard.press("End")
        shown = [(name.split(" (")[0], *numbers) for name, *numbers, _ in self.units()]
        return [each for each in shown if each[0].count(" ") == 2] == [
            (f"{u['side']} {u['type']} {u['id']}", round(u["x"]), round(u["y"]), u["hp"])
            for u in units
        ]


@pytest.fixture
def visit(browser):
    """Opens a report. The test fails if the page then logs anything, or asks for anything."""
    context = browser.new_context(offline=True)
    context.set_default_timeout(15_000)
    context.add_init_script(WATCH_CANVAS)
    complaints = []

    def open_page(path, width=1366, height=768):
        page = context.new_page()
        page.set_viewport_size({"width": width, "height": height})
        own = (path.as_uri(), "data:", "blob:")
        page.on("request", lambda sent: sent.url.startswith(own) or complaints.append(sent.url))
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", lambda error: complaints.append(error.stack))
        page.on("dialog", lambda dialog: (complaints.append(dialog.message), dialog.dismiss()))
        page.goto(path.as_uri())
        if page.locator("#replay").count():
            page.wait_for_selector("#replay[data-game]")
        return Visit(page)

    yield open_page
    context.close()
    assert not complaints


@pytest.fixture
def watch(visit, tmp_path):
    def open_recording(recording, *size):
        write_report(recording, tmp_path / "game.html")
        return visit(tmp_path / "game.html", *size)

    return open_recording
