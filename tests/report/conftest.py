import shutil
from pathlib import Path

import pytest

BROWSERS = ("chromium", "chromium-browser", "google-chrome")


@pytest.fixture(scope="module")
def browser():
    """For one module only, because Playwright's event loop would get in the way of other tests."""
    playwright = pytest.importorskip("playwright.sync_api")
    with playwright.sync_playwright() as driver:
        installed = next(filter(None, map(shutil.which, BROWSERS)), driver.chromium.executable_path)
        if not Path(installed).exists():
            pytest.skip("there is no Chromium")
        launched = driver.chromium.launch(executable_path=installed)
        yield launched
        launched.close()


@pytest.fixture
def visit(browser):
    """Opens a report. The test fails if the page then logs anything, or asks for anything."""
    context = browser.new_context(offline=True)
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
        return page

    yield open_page
    context.close()
    assert not complaints
