"""A quick look at the replay in Firefox and WebKit. A page works it, in place of a driver."""

import json
import os
import shutil
import signal
import subprocess
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from queue import Queue
from threading import Thread

import pytest

import warlang
from warlang.report.pages.writing import page_of

RIVER = Path(__file__).parents[2] / "examples" / "river.war"
OPERATOR = """<!doctype html>
<iframe src="/report" width="360" height="640"></iframe>
<script>
const frame = document.querySelector("iframe"), errors = [];
const until = async (test) => { while (!test()) await new Promise((go) => setTimeout(go, 20)); };
const post = (found) => fetch("/found", { method: "POST", body: JSON.stringify(found) });
frame.onload = () => look().then(post, (error) => post({ errors: [String(error)] }));

async function look() {
  const view = frame.contentWindow, find = (selector) => view.document.querySelector(selector);
  view.onerror = view.onunhandledrejection = (error) => errors.push(String(error.reason ?? error));
  await until(() => find("#replay[data-game]"));
  const first = find("#canvas").toDataURL();
  find("#play").click();
  await until(() => find("#time").value > 0);
  find("#event-list li:last-child button").click();
  const map = find("#canvas").getBoundingClientRect();
  return {
    errors,
    time: Number(find("#time").value),
    sides: [...view.document.querySelectorAll("#status .side")].map((each) => each.textContent),
    isRedrawn: find("#canvas").toDataURL() !== first,
    showsTheMap: map.height > 150 && map.top >= 0 && map.bottom <= view.innerHeight,
    scrollsSideways: view.document.documentElement.scrollWidth > 360,
  };
}
</script>"""


def firefox(port, profile):
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    # Whatever it would ask of the internet goes to the test's own server, which refuses.
    proxy = {
        "type": 1,
        "http": "127.0.0.1",
        "ssl": "127.0.0.1",
        "http_port": port,
        "ssl_port": port,
    }
    proxy |= {"failover_direct": False, "allow_bypass": False}
    settings = {f"network.proxy.{name}": value for name, value in proxy.items()}
    settings |= {"network.dns.disabled": True, "network.connectivity-service.enabled": False}
    lines = (f"user_pref({json.dumps(name)}, {json.dumps(n)});\n" for name, n in settings.items())
    (profile / "user.js").write_text("".join(lines))
    return program and [program, "--headless", "--no-remote", "--profile", profile]


def webkit(port, profile):
    program = next(Path("/usr/lib").glob("*/webkit2gtk-*/MiniBrowser"), None)
    return program and shutil.which("xvfb-run") and ["xvfb-run", "-a", program]


@pytest.mark.parametrize("command_of", [firefox, webkit])
def test_a_replay_plays_at_a_phone_s_size(command_of, tmp_path):
    recording, found = warlang.load(RIVER).record(seed=3), Queue()
    pages = {"/": OPERATOR, "/report": page_of(recording).html()}

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200 if self.path in pages else 404)
            self.send_header("Content-Type", "text/html; charset=utf-8")
            self.end_headers()
            self.wfile.write(pages.get(self.path, "").encode())

        def do_POST(self):
            if self.path == "/found":
                found.put(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(204)
            self.end_headers()

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        if not (command := command_of(server.server_port, tmp_path)):
            pytest.skip(f"there is no {command_of.__name__}")
        Thread(target=server.serve_forever, daemon=True).start()
        environment = os.environ | {"HOME": str(tmp_path), "TMPDIR": str(tmp_path)}
        environment |= {"no_proxy": "127.0.0.1", "NO_AT_BRIDGE": "1"}
        address = f"http://127.0.0.1:{server.server_port}/"
        with subprocess.Popen([*command, address], env=environment, start_new_session=True) as run:
            try:
                seen = found.get(timeout=60)
            finally:
                os.killpg(run.pid, signal.SIGTERM)
                server.shutdown()
    hp = [sum(u.hp for u in recording.result.units if u.side == side) for side in ("blue", "red")]
    assert seen.pop("errors") == []
    assert [each.split(", ")[1] for each in seen.pop("sides")] == [f"{each} hp" for each in hp]
    assert seen == {
        "time": recording.result.ticks,
        "isRedrawn": True,
        "showsTheMap": True,
        "scrollsSideways": False,
    }
