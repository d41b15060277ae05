"""The server's guards and the command. Each test speaks only to a server that it has started."""

import json
import re
import signal
import socket
import subprocess
import sys
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest

from warlang.cli import main
from warlang.play import start

MALFORMED = (
    b"", b"{", b"\xff", b"[]", b"[" * 100_000, b'{"type": "win"}', b'{"type": "look", "more": 1}',
    b'{"type": "advance", "number": 1, "until": -1}',
    b'{"type": "advance", "number": 1, "until": 1e400}',
    b'{"type": "order", "number": 1, "units": [], "texts": []}',
    b'{"type": "order", "number": 1, "units": [99999999999999999999], "texts": []}',
    b'{"type": "order", "number": 1, "units": [0], "texts": ["\\ud800"]}',
    b'{"type": "order", "number": 1, "units": [3], "texts": ["Rest"]}',
    b'{"type": "restart", "number": 1, "seed": "one"}',
    b'{"type": "undo", "number": 1}',
)  # fmt: skip


def ask(address, path, body=None, **headers):
    connection = HTTPConnection(urlsplit(address).netloc)
    connection.request("GET" if body is None else "POST", path, body, headers)
    response = connection.getresponse()
    answer = response.status, response.read()
    connection.close()
    return answer


def advance(address, until, **headers):
    message = {"type": "advance", "number": 1, "until": until}
    return ask(address, "/play", json.dumps(message), **headers)


def test_a_foreign_host_or_origin_is_refused(outpost, served):
    address = served(session := start(outpost(), seed=1))
    port = urlsplit(address).port
    assert address == f"http://127.0.0.1:{port}/"
    foreign = [{"Host": each} for each in (f"example.test:{port}", "127.0.0.1", "localhost:1")]
    foreign += [{"Origin": each} for each in ("http://example.test", "null", "http://127.0.0.1:1")]
    foreign += [{"Host": f"example.test:{port}", "Origin": f"http://example.test:{port}"}]
    for headers in foreign:
        assert advance(address, 5, **headers)[0] == ask(address, "/", **headers)[0] == 403
    assert session.time == 0
    assert advance(address, 5, Origin=address[:-1])[0] == 200
    assert ask(address, "/", Host=f"localhost:{port}")[0] == 200


def test_a_bad_message_gets_an_error_and_the_game_goes_on(outpost, served):
    address = served(start(outpost(), seed=1))
    for body, status in [*((each, 400) for each in MALFORMED), (b" " * 5_000_000, 413)]:
        answer = ask(address, "/play", body)
        assert answer[0] == status and json.loads(answer[1])["error"], body[:80]
    assert json.loads(advance(address, 5)[1])["game"]["end"] == 5
    for path in ("/replay.html", "/learned.war", "/../server.py"):
        assert ask(address, path)[0] == 404
    advance(address, 400)
    assert ask(address, "/replay.html")[0] == 200


def test_ctrl_c_keeps_the_games_and_the_weights(outpost, tmp_path):
    (tmp_path / "outpost.war").write_text(str(outpost("learning Habits")), "utf-8")
    command = [sys.executable, "-m", "warlang", "play", "outpost.war", "--seed", "2"]
    with subprocess.Popen(command, cwd=tmp_path, stderr=-1, stdout=-1, text=True) as process:
        try:
            found = (re.search(r"http://\S+", line) for line in process.stderr)
            address = next(filter(None, found))[0]
            advance(address, 400)
            assert (tmp_path / "plays" / "outpost-1" / "outpost-learned.war").exists()
            ask(address, "/play", b'{"type": "restart", "number": 1}')
            ask(
                address, "/play", b'{"type": "order", "number": 2, "units": [0], "texts": ["Raid"]}'
            )
        finally:
            process.send_signal(signal.SIGINT)
        out, err = process.communicate()
    assert process.returncode == 130 and out.startswith("game 1: ") and "Traceback" not in err
    assert "warc play plays/outpost-1/outpost-learned.war --side blue" in err
    assert start(tmp_path / "plays" / "outpost-1" / "game-2.json").game.texts == {0: "Raid"}


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--side", "green"], "unknown side `green`"),
        (["--against", "Rade"], "did you mean `Raid`"),
        (["--out", "."], "this is in use"),
        (["--port", "TAKEN"], "cannot listen on port"),
    ],
)
def test_the_command_explains_what_it_cannot_do(
    outpost, tmp_path, monkeypatch, capsys, words, message
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "outpost.war").write_text(str(outpost()), "utf-8")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        words = [each.replace("TAKEN", str(taken.getsockname()[1])) for each in words]
        assert main(["play", "outpost.war", *words]) == 1
    assert message in capsys.readouterr().err
