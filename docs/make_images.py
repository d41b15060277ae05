"""Remakes the pictures in `docs/images` from real runs. It needs Playwright and Chromium."""

import shutil
import tempfile
from importlib.resources import files
from pathlib import Path
from typing import Any

from playwright.sync_api import Browser, sync_playwright

import warlang
from warlang.export import to_svg
from warlang.report import write_report

IMAGES = Path(__file__).with_name("images")
WINDOW = {"width": 1366, "height": 768}
SEEK = """share => {
    const slider = document.getElementById("time");
    slider.value = Math.round(slider.max * share);
    slider.dispatchEvent(new Event("input"));
}"""


def evolved(example: str, **options: Any) -> warlang.Run:
    return warlang.load(str(files("warlang.examples") / f"{example}.war")).evolve(seed=1, **options)


def photograph(browser: Browser, run: warlang.Run, share: float, parts: dict[str, str]) -> None:
    """Save each part of the run's page, `share` of the way through its game, under its name."""
    with tempfile.TemporaryDirectory() as scratch:
        write_report(run, path := Path(scratch) / "report.html")
        page = browser.new_page(viewport=WINDOW)
        page.goto(path.as_uri())
        page.wait_for_selector("#replay[data-game]")
        page.evaluate(SEEK, share)
        for name, selector in parts.items():
            page.locator(selector).screenshot(path=IMAGES / name)


def photograph_plans(browser: Browser, path: Path) -> None:
    """The top of each plan's briefing, down to what sets it apart."""
    page = browser.new_page(viewport=WINDOW)
    page.goto(path.as_uri())
    cards = page.locator(".card.briefing")
    first, last = cards.first.bounding_box(), cards.last.bounding_box()
    bottom = cards.first.locator("figure").first.bounding_box()
    clip = first | {
        "width": last["x"] + last["width"] - first["x"],
        "height": bottom["y"] + bottom["height"] - first["y"],
    }
    page.screenshot(path=IMAGES / "plans.png", clip=clip, full_page=True)


def main() -> None:
    tree = evolved("kiting", evaluations=5_000).controllers["Archer"]
    (IMAGES / "tree.svg").write_text(to_svg(tree), "utf-8")
    with sync_playwright() as driver, tempfile.TemporaryDirectory() as scratch:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        photograph_plans(browser, evolved("village", plans=3, out=scratch).out / "report.html")
        photograph(browser, evolved("urban", evaluations=5_000), 0.2, {"replay.png": "#replay"})
        elites = evolved("hold", evaluations=2_000, method="elites")
        photograph(browser, elites, 0, {"plots.png": "#plots"})
        photograph(browser, evolved("air", generations=5), 0.8, {"air.png": "#replay"})


if __name__ == "__main__":
    main()
