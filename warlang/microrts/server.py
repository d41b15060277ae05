"""MicroRTS's socket protocol. Its `SocketAI` connects, and each request gets a line in answer."""

import gc
import socket
import sys
from collections.abc import Callable
from contextlib import suppress
from socketserver import StreamRequestHandler, ThreadingTCPServer
from threading import BoundedSemaphore
from typing import Any

import msgspec

from warlang.grammar.characters import visible
from warlang.grammar.problems import WarError
from warlang.microrts import markup, messages
from warlang.microrts.bot import Bot
from warlang.microrts.messages import MAX_BYTES, Board, Message, Player, State, Table, Unit
from warlang.microrts.player import Game, Say
from warlang.microrts.translation import Catalogue, map_of
from warlang.version import VERSION

MAX_CONNECTIONS = 256
MOST_NOTES = 1_000  # that are remembered, so as to be said once
MOST_DIFFERENCES = 6  # that a note lists
ACKNOWLEDGED = b"ack"


def is_xml(line: bytes) -> bool:
    return line.startswith(b"<")


def parse(line: bytes, kind: type[Message]) -> Message:
    if not is_xml(line):
        return messages.from_json(line, kind)
    found = list(markup.read([line], messages.from_attributes))
    if len(found) != 1 or not isinstance(found[0], kind):
        raise WarError(f"this is no MicroRTS {kind.__name__.lower()}")
    return found[0]


class Conversation:
    """One client's requests, over any number of games."""

    def __init__(self, bot: Bot, next_line: Callable[[], bytes], say: Say) -> None:
        self.bot, self.next_line, self.say = bot, next_line, say
        self.catalogue: Catalogue | None = None
        self.games: dict[int, Game] = {}  # by player
        self.map = 0, 0, ""  # the last that was sent

    def answer(self, request: bytes) -> bytes:
        match request.split():
            case [b"getAction", b"0" | b"1" as player]:
                line = self.next_line()
                state = self.take_state(line)
                orders = self.game(int(player), state).orders(state)
                return markup.as_xml(orders) if is_xml(line) else msgspec.json.encode(orders)
            case [b"budget", *_]:
                pass
            case [b"utt"]:
                self.take_table(parse(self.next_line(), Table))
            case [b"preGameAnalysis", *_]:
                self.take_state(self.next_line())
                self.games.clear()
            case [b"gameOver", *_]:
                self.games.clear()
            case _:
                raise WarError("MicroRTS makes no such request")
        return ACKNOWLEDGED

    def take_state(self, line: bytes) -> State:
        state = parse(line, State)
        if any(map_of(board := state.board)):
            self.map = map_of(board)
        board.width, board.height, board.terrain = self.map
        return state

    def take_table(self, table: Table) -> None:
        self.catalogue = Catalogue(table, self.bot.model.setup.types)
        self.games.clear()
        if differences := list(self.bot.differences(self.catalogue)):
            listed = "; ".join(differences[:MOST_DIFFERENCES])
            self.say(f"MicroRTS has another unit table than the file, and its own counts: {listed}")

    def game(self, player: int, state: State) -> Game:
        if self.catalogue is None:
            raise WarError("the unit table has not been sent, with `utt`")
        if player not in self.games or not self.games[player].follows(state):
            self.games[player] = Game(self.bot, self.catalogue, player, state.board, self.say)
        return self.games[player]


class Connection(StreamRequestHandler):
    server: "Server"
    disable_nagle_algorithm = True

    def handle(self) -> None:
        server, client = self.server, "{}:{}".format(*self.client_address)
        if not server.places.acquire(blocking=False):
            self.refuse(client, f"{MAX_CONNECTIONS} connections are open already")
            return
        conversation, request = Conversation(server.bot, self.next_line, server.note), b""
        try:
            self.send(f"warlang {VERSION}".encode())
            while True:
                request = b""  # so that a failure to read is not put down to the last request
                request = self.next_line()
                self.send(conversation.answer(request))
        except WarError as error:
            asked = request[:40].decode(errors="replace")
            self.refuse(client, f"`{asked}`: {error}" if request else str(error))
        except (EOFError, OSError):
            if request or conversation.games:
                server.say(f"{client} hung up in the middle of a game")
        finally:
            server.places.release()

    def next_line(self) -> bytes:
        """The next that is not blank."""
        while line := self.rfile.readline(MAX_BYTES + 1):
            if len(line) > MAX_BYTES:
                raise WarError(f"a line is longer than {MAX_BYTES >> 20} MB")
            if line := line.strip():
                return line
        raise EOFError

    def send(self, line: bytes) -> None:
        self.wfile.write(line + b"\n")

    def refuse(self, client: str, reason: str) -> None:
        """What follows a bad message cannot be trusted, so the connection ends."""
        reason = visible(reason)
        self.server.say(f"error: {client}: {reason}")
        with suppress(OSError):
            self.send(f"error: {reason}".encode(errors="replace"))


class Server(ThreadingTCPServer):
    """It is listening, and ready to answer at full speed, once it is made."""

    daemon_threads = True
    request_queue_size = MAX_CONNECTIONS

    def __init__(self, bot: Bot, host: str, port: int, say: Say) -> None:
        self.bot, self.say, self.places = bot, say, BoundedSemaphore(MAX_CONNECTIONS)
        self.noted: set[str] = set()
        self.address_family = socket.AF_INET6 if ":" in host else socket.AF_INET
        # It lets a bot start again at once. On Windows it would let two share one port.
        self.allow_reuse_address = sys.platform != "win32"
        warm_up(bot)
        # One pass of the collector over Numba's objects would take longer than a tick may.
        gc.freeze()
        try:
            super().__init__((host, port), Connection)
        except (OSError, TypeError) as error:
            reason = getattr(error, "strerror", error)
            raise WarError(f"cannot listen on {host}:{port}: {reason}") from None

    def note(self, text: str) -> None:
        if text not in self.noted and len(self.noted) < MOST_NOTES:
            self.noted.add(text)
            self.say(f"note: {visible(text)}")


def warm_up(bot: Bot) -> None:
    """Play a tick with an economy and fog, so that no game waits for machine code."""
    stats: dict[str, Any] = dict.fromkeys(messages.UnitType.__struct_fields__, 1)
    stats.update(name="?", is_resource=False, produces=["?"])
    kind = messages.UnitType(**stats)
    catalogue = Catalogue(Table([kind], 1), bot.model.setup.types)
    board = Board([Player(1), Player(1)], [Unit(0, "?", 0, 0, 0, 0, 1)], 2, 2, "0000")
    orders = Game(bot, catalogue, 0, board, lambda _: None).orders(State(0, board))
    markup.as_xml(orders)
