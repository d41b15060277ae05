"""A bot on a free port of this machine, and a client that speaks to it as MicroRTS does."""

import json
import socket
from contextlib import contextmanager
from threading import Thread

import msgspec
from recorded import TRACES

from warlang.microrts.bot import Bot
from warlang.microrts.server import Server
from warlang.microrts.traces import read_trace

TABLES = {1: read_trace(TRACES / "rushes.zip")[0], 2: read_trace(TRACES / "wild.zip")[0]}
HIT_POINTS = {kind.name: kind.hp for kind in TABLES[2].unit_types}


@contextmanager
def serving(scenario, **options):
    """The port, and a list of what the server says."""
    said = []
    with Server(Bot.of(scenario.model, **options), "127.0.0.1", 0, said.append) as server:
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server.server_address[1], said
        server.shutdown()


class Client:
    def __init__(self, port, table=2):
        self.socket = socket.create_connection(("127.0.0.1", port), timeout=60)
        self.lines = self.socket.makefile("rb")
        self.greeting = self.lines.readline()
        if table:
            assert self.ask("budget 100 -1") == "ack"
            assert self.ask("utt", msgspec.json.encode(TABLES[table]).decode()) == "ack"

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.lines.close()
        self.socket.close()

    def ask(self, *lines):
        self.socket.sendall("".join(f"{line}\r\n" for line in lines).encode())
        return self.lines.readline().decode().strip()

    def orders(self, player, units, **options):
        """Each unit's order, by its place among `units`."""
        answer = self.ask(f"getAction {player}", json.dumps(state(units, **options)))
        return {each["unitID"]: each["unitAction"] for each in json.loads(answer)}


def state(units, time=0, size=(8, 8), stock=5, pending=()):
    """Each unit is "PLAYER TYPE X Y"."""
    listed = [
        {"type": kind, "ID": id, "player": int(player), "x": int(x), "y": int(y)}
        | {"resources": 9 * (kind == "Resource"), "hitpoints": HIT_POINTS.get(kind, 1)}
        for id, (player, kind, x, y) in enumerate(map(str.split, units.split(";")))
    ]
    board = {"width": size[0], "height": size[1], "terrain": "0" * size[0] * size[1]}
    board |= {"players": [{"ID": n, "resources": stock} for n in (0, 1)], "units": listed}
    return {"time": time, "pgs": board, "actions": list(pending)}
