import asyncio
from pathlib import Path
from queue import Queue
from threading import Thread

import pytest

import warlang
from warlang.play.server import listen

OUTPOST = Path(__file__).with_name("outpost.war").read_text("utf-8")
RED = "place Guards Foot in Camp\n  control Stay"


@pytest.fixture(scope="session")
def outpost():
    """Its variants share their machine code."""

    def variant(red="Stay", more="", **constants):
        text = OUTPOST.replace(RED, RED.replace("Stay", red)) + more
        return warlang.loads(text, name="outpost.war", set=constants)

    return variant


@pytest.fixture
def served():
    """Serves a session on a free port of 127.0.0.1, and gives its address."""
    running = []

    def serve(session):
        ready = Queue()

        async def work():
            ready.put((asyncio.get_running_loop(), asyncio.current_task()))
            await asyncio.wait([asyncio.create_task(listen(session, 0, ready.put))])

        def until_cancelled():
            with pytest.raises(asyncio.CancelledError):
                asyncio.run(work())

        (thread := Thread(target=until_cancelled, daemon=True)).start()
        running.append((thread, *ready.get(timeout=60)))
        return ready.get(timeout=60)

    yield serve
    for thread, loop, task in running:
        loop.call_soon_threadsafe(task.cancel)
        thread.join()
