import shutil
import signal
from pathlib import Path

import pytest

SHARED = Path(__file__).parents[2] / "shared"
BROWSERS = ("chromium", "chromium-browser", "google-chrome")

# A shell ignores Ctrl-C in its background jobs, and the tests that send one would then never end.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_addoption(parser):
    help = "fail a test that would skip, unless it needs ../shared and that is absent"
    parser.addoption("--fail-skips", action="store_true", help=help)


def failed_if_skipped(report, config):
    if config.getoption("--fail-skips") and report.skipped and not hasattr(report, "wasxfail"):
        reason = report.longrepr[2]
        if SHARED.exists() or "../shared" not in reason:
            report.outcome, report.longrepr = "failed", reason
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    return failed_if_skipped((yield), item.config)


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    return failed_if_skipped((yield), collector.config)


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
