"""Serves a session to a browser on this machine. The page keeps the clock, so a closed tab pauses.

Each message is a JSON object, posted to `/play`. The answer has the game as it then stands, or else
an `error`.
"""

import asyncio
import json
from collections.abc import Callable
from http import HTTPStatus
from importlib.resources import files
from typing import Any, NoReturn

import msgspec
from tornado.httpserver import HTTPServer
from tornado.netutil import bind_sockets
from tornado.web import Application, Finish, RequestHandler, stream_request_body

from warlang.grammar.problems import WarError
from warlang.play.describing import briefing, standing
from warlang.play.game import Ids, Texts, Time
from warlang.play.saving import Seed, saved_text
from warlang.play.session import Session
from warlang.report.pages.game_page import game_page
from warlang.report.pages.template import DRAWING_SCRIPTS, asset
from warlang.storage.files import as_bytes

HOST = "127.0.0.1"
MOST_BYTES = 1 << 17  # of a message
MOST_TICKS = 500  # that one message plays
POLICY = "default-src 'self'; img-src data:; frame-ancestors 'none'"
SCRIPTS = ("board", "commanding", "start")


class Message(msgspec.Struct, tag=str.lower, forbid_unknown_fields=True, kw_only=True):
    number: int = 0  # of the game that the page shows. Another tab may have begun a new one


class Look(Message):
    pass


class Advance(Message):
    until: Time


class Order(Message):
    units: Ids
    texts: Texts


class Undo(Message):
    pass


class Restart(Message):
    seed: Seed | None = None


def answer(session: Session, content: bytes) -> dict[str, Any]:
    message = msgspec.json.decode(content, type=Look | Advance | Order | Undo | Restart)
    found = {}
    try:
        match message if message.number == session.number else None:
            case Advance(until=until):
                session.advance(min(until - session.time, MOST_TICKS))
            case Order(units=units, texts=texts):
                session.order(units, *texts)
            case Undo():
                session.undo()
            case Restart(seed=seed):
                session.restart(None if seed is None else int(seed))
    except OSError as error:
        found["warning"] = f"{error.filename} could not be written: {error.strerror}"
    is_new = message.number != session.number
    return found | standing(session) | {"briefing": briefing(session) if is_new else None}


def own_asset(name: str) -> str:
    return (files("warlang.play") / "assets" / name).read_text("utf-8")


def content_of(session: Session, path: str) -> tuple[str, str | bytes] | None:
    """Its media type and its content."""
    match path:
        case "":
            return "text/html", own_asset("play.html")
        case "play.css":
            return "text/css", asset("page.css") + own_asset(path)
        case "play.js":
            shared = [asset(f"{name}.js") for name in (*DRAWING_SCRIPTS, "readouts")]
            return "text/javascript", "\n".join([*shared, *(own_asset(f"{n}.js") for n in SCRIPTS)])
        case "game.json":
            return "application/json", saved_text(session.game, session.about)
        case "learned.war" if session.learns:
            return "text/plain", session.learned_text()
        case "replay.html" if session.game.is_over:  # Before that it would lift the fog.
            return "text/html", game_page(session.recording()).html()
    return None


@stream_request_body
class Handler(RequestHandler):
    def initialize(self, session: Session, hosts: list[str]) -> None:
        self.session, self.hosts, self.content = session, hosts, b""

    def set_default_headers(self) -> None:
        self.set_header("Cache-Control", "no-store")
        self.set_header("X-Content-Type-Options", "nosniff")
        self.set_header("Cross-Origin-Resource-Policy", "same-origin")

    def prepare(self) -> None:
        """Another site's page can send requests here, even under a name that it has rebound."""
        host, origins = self.request.headers.get("Host"), self.request.headers.get_list("Origin")
        if host not in self.hosts or origins not in ([], [f"http://{host}"]):
            self.refuse(HTTPStatus.FORBIDDEN, "only this game's own page may ask")

    def data_received(self, chunk: bytes) -> None:
        """The rest of a long message is read and dropped, or its sender would miss the answer."""
        self.content += chunk[: MOST_BYTES + 1 - len(self.content)]

    def get(self, path: str) -> None:
        if not (found := content_of(self.session, path)):
            self.refuse(HTTPStatus.NOT_FOUND, "there is no such page")
        if not path:
            self.set_header("Content-Security-Policy", POLICY)
        self.send(*found)

    def post(self, path: str) -> None:
        if path != "play":
            self.refuse(HTTPStatus.NOT_FOUND, "messages go to /play")
        if len(self.content) > MOST_BYTES:
            reason = f"a message has at most {MOST_BYTES:,} bytes"
            self.refuse(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, reason)
        try:
            found = answer(self.session, self.content)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError, WarError) as error:
            self.refuse(HTTPStatus.BAD_REQUEST, str(error))
        self.send("application/json", json.dumps(found, separators=(",", ":")))

    def refuse(self, status: HTTPStatus, reason: str) -> NoReturn:
        self.set_status(status)
        self.send("application/json", json.dumps({"error": reason}))
        raise Finish

    def send(self, type: str, content: str | bytes) -> None:
        self.set_header("Content-Type", f"{type}; charset=utf-8")
        self.write(as_bytes(content))


def serve(session: Session, port: int = 0, on_ready: Callable[[str], object] = print) -> None:
    """Until Ctrl-C. `on_ready` is given the page's address. A `port` of 0 is any that is free."""
    try:
        asyncio.run(listen(session, port, on_ready))
    finally:
        session.keep()


async def listen(session: Session, port: int, on_ready: Callable[[str], object]) -> None:
    try:
        sockets = bind_sockets(port, HOST)
    except OSError as error:
        hint = "hint: choose another, or leave out `--port`"
        raise WarError(f"cannot listen on port {port}: {error.strerror}\n{hint}") from None
    port = sockets[0].getsockname()[1]
    hosts = [name + f":{port}" * (port != 80) for name in (HOST, "localhost")]
    routes: Any = [("/(.*)", Handler, {"session": session, "hosts": hosts})]
    server = HTTPServer(Application(routes, log_function=lambda handler: None))
    server.add_sockets(sockets)
    try:
        on_ready(f"http://{hosts[0]}/")
        await asyncio.Event().wait()
    finally:
        server.stop()
        await server.close_all_connections()
