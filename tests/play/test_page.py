"""The page, in a real browser: by mouse, by touch and by keyboard alone."""

from importlib.resources import files
from pathlib import Path

import pytest

from warlang.play import start

WIDTH, HEIGHT, MARGIN = 16, 6, 22
PHONE = {"viewport": {"width": 390, "height": 780}, "has_touch": True, "is_mobile": True}


class Seat:
    """A Playwright page, with ways to play."""

    def __init__(self, page):
        self.page = page

    def __getattr__(self, name):
        return getattr(self.page, name)

    def settle(self):
        self.wait_for_selector("body[data-asked='0']", state="attached")
        self.evaluate("new Promise(requestAnimationFrame)")

    def text(self, selector):
        self.settle()
        return self.text_content(selector)

    def at(self, x, y):
        self.locator("#canvas").scroll_into_view_if_needed()
        box = self.locator("#canvas").bounding_box()
        scale = min((box["width"] - 2 * MARGIN) / WIDTH, (box["height"] - 2 * MARGIN) / HEIGHT)
        across, down = (x - (WIDTH - 1) / 2) * scale, (y - (HEIGHT - 1) / 2) * scale
        return box["x"] + box["width"] / 2 + across, box["y"] + box["height"] / 2 + down

    def keys(self, keys):
        for key in keys.split():
            self.keyboard.press(key)
            self.settle()

    def swipe(self, *fingers):
        """Each finger goes from one cell to another."""
        device = self.context.new_cdp_session(self.page)
        for type, end in (("touchStart", 0), ("touchMove", 1), ("touchEnd", None)):
            places = [] if end is None else [self.at(*each[end]) for each in fingers]
            points = [{"id": id, "x": x, "y": y} for id, (x, y) in enumerate(places)]
            device.send("Input.dispatchTouchEvent", {"type": type, "touchPoints": points})
            self.settle()

    def verdict(self):
        self.wait_for_selector("#ending", state="visible")
        return self.text("#verdict")


@pytest.fixture
def sit(browser, served):
    """The test fails if the page logs anything, or asks for anything from elsewhere."""
    contexts, complaints = [], []

    def open_page(session, **device):
        address = session if isinstance(session, str) else served(session)
        contexts.append(browser.new_context(**device))
        page = contexts[-1].new_page()
        page.set_default_timeout(60_000)
        page.on("request", lambda sent: sent.url.startswith(address) or complaints.append(sent.url))
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", lambda error: complaints.append(error.stack))
        page.goto(address)
        (seat := Seat(page)).settle()
        return seat

    yield open_page
    for context in contexts:
        context.close()
    assert not complaints


def test_a_game_is_won_by_mouse(outpost, sit, tmp_path):
    page = sit(session := start(outpost(), seed=1))
    assert "You win when at least 2 blue units are in Hill" in page.text("#goal")
    assert "Farmer" in page.text("#legend")
    page.mouse.click(*page.at(0, 3))
    offered = page.locator("#choice option").all_text_contents()
    assert "Heal" in offered and "Fight" not in offered and page.is_disabled("[name=Attack]")
    page.mouse.click(*page.at(1, 2), button="right")
    assert "Order: Heal blue Foot 0" in page.text("#selected")
    page.click("#undo")
    assert "No order, so it follows Stay" in page.text("#selected")
    page.mouse.move(*page.at(0.6, 1))
    page.mouse.down()
    page.mouse.move(*page.at(3, 4))
    page.mouse.up()
    page.select_option("#choice", "Post")
    page.click("#give")
    page.mouse.click(*page.at(8, 2.1))  # a wall
    page.click("#step")
    assert page.text("#clock") == "tick 1 of 400"
    assert session.game.texts == dict.fromkeys([0, 1], "Post((7, 2))")
    page.mouse.click(*page.at(5, 0), button="right")
    page.select_option("#speed", "64")
    page.click("#play")
    assert page.verdict() == "You win"
    assert "the file's Staydraw400 ticks" in page.text("#others")
    with page.expect_download() as download:
        page.click("#save")
    (tmp_path / "game.json").write_bytes(Path(download.value.path()).read_bytes())
    watched = sit(again := start(tmp_path / "game.json"))
    watched.select_option("#speed", "64")
    watched.click("#play")
    assert watched.verdict() == "You win" and again.result == session.result
    with page.expect_popup() as replay:
        page.click("text=Watch the replay")
    replay.value.wait_for_selector("#replay[data-game]")
    assert replay.value.text_content("#outcome").startswith("blue wins")
    page.click("#again")
    assert (page.text("#clock"), page.text("#seed")) == ("tick 0 of 400", "Seed 1")


def test_a_game_is_won_by_touch_under_fog(outpost, sit):
    page = sit(session := start(outpost(more="fog"), seed=1), **PHONE)
    assert "red: 0 units, 0 hp in sight" in page.text("#status")
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    for cell in ((1, 2), (5, 0), (1, 3)):
        page.touchscreen.tap(*page.at(*cell))
    page.tap("[name=Advance]")
    page.touchscreen.tap(*page.at(4, 1))
    page.settle()
    assert session.game.texts == {0: "MoveTo((5, 0))", 1: "AdvanceTo((4, 1))"}
    page.swipe([(0.6, 0), (5, 5)])
    assert page.get_attribute("[name=Foot]", "aria-pressed") == "true"
    page.swipe([(7, 2), (3, 2)], [(9, 2), (13, 2)])
    assert page.is_enabled("#zoom-out") and len(session.game.log) == 2
    page.select_option("#speed", "64")
    page.tap("#play")
    assert page.verdict() == "You win"


def test_a_game_is_won_by_keyboard_and_a_closed_tab_loses_nothing(outpost, sit):
    page = sit(session := start(outpost(Timid=False, red="learning Habits"), seed=2))
    page.keys("] ] h z 2 Tab")
    while page.evaluate("document.activeElement.id") != "choice":
        page.keys("Tab")
    page.keyboard.type("Res")
    page.keys("Tab Enter 1 Shift+ArrowRight ArrowLeft ArrowUp ArrowUp Enter .")
    assert session.game.texts == {0: "MoveTo((5, 0))", 1: "MoveTo((5, 0))", 2: "Rest"}
    page.keys("> > > > Space")
    assert page.verdict() == "You win"
    lesson, address = page.text("#changes"), page.url
    assert "raid (red)" in lesson or "rest (red)" in lesson
    page.close()
    page = sit(address)
    assert page.text("#changes") == lesson
    page.keys("Tab Enter")
    assert page.text("#clock") == "tick 0 of 400" and session.number == 2


def test_a_reflex_shows_that_it_overrules_an_order(outpost, sit):
    session = start(outpost(Timid=True), seed=1)
    session.order([0], "MoveTo((7, 2))")
    session.advance(30)
    assert "Order: Move (7, 2) · waiting · overruled by Nerves" in sit(session).text("#selected")


def test_an_aircraft_is_sent_to_a_place(sit):
    page = sit(session := start(str(files("warlang.examples") / "air.war"), seed=1))
    page.keys("0 Shift+ArrowLeft Enter")
    assert session.game.texts[2].startswith("MoveTo(") and "Order: Move" in page.text("#selected")
    page.keys("> > > > Space")
    assert page.verdict() in ("You win", "You lose", "A draw")
    assert "lead" in page.text("#changes")
