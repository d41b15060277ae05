"""`warc lsp` as an editor starts and ends it."""

import json
import subprocess
import sys


def test_shutdown_and_exit_end_the_server_cleanly():
    messages = [
        {"id": 1, "method": "initialize", "params": {"capabilities": {}}},
        {"id": 2, "method": "shutdown"},
        {"method": "exit"},
    ]
    command, pipe = [sys.executable, "-m", "warlang", "lsp"], subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe) as server:
        for message in messages:
            body = json.dumps({"jsonrpc": "2.0", **message}).encode()
            server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        server.stdin.flush()
        assert server.wait() == 0  # with its input still open, as editors leave it
        assert server.stdout.read().count(b"Content-Length") == 2
        assert server.stderr.read() == b""
