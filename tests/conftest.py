import signal
from pathlib import Path

import pytest

SHARED = Path(__file__).parents[2] / "shared"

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
