"""How long an editor waits for diagnostics and completions while `masek/urban.war` is edited."""

import asyncio
import statistics
import sys
import time
from importlib.resources import files
from pathlib import Path

from lsprotocol import types
from pygls.lsp.client import LanguageClient

EDITS = 50
URI = Path("urban.war").absolute().as_uri()
URBAN = files("warlang.examples").joinpath("masek/urban.war").read_text("utf-8")
VERSIONS = {
    "diagnostics, no mistake": URBAN,
    "diagnostics, an unknown name": URBAN.replace("place Heavy", "place Haevy"),
    "diagnostics, a syntax error": URBAN.replace("start_hp(red))", "start_hp(red"),
}


def show(what: str, seconds: list[float]) -> None:
    median, worst = statistics.median(seconds) * 1000, max(seconds) * 1000
    print(f"{what:30} median {median:5.1f} ms, worst {worst:5.1f} ms")


async def main() -> None:
    client = LanguageClient("benchmark", "1")
    published: asyncio.Queue[types.PublishDiagnosticsParams] = asyncio.Queue()

    @client.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
    def receive(params: types.PublishDiagnosticsParams) -> None:
        published.put_nowait(params)

    start = time.perf_counter()
    await client.start_io(sys.executable, "-m", "warlang", "lsp")
    await client.initialize_async(types.InitializeParams(types.ClientCapabilities()))
    client.initialized(types.InitializedParams())
    item = types.TextDocumentItem(URI, "war", 0, URBAN)
    client.text_document_did_open(types.DidOpenTextDocumentParams(item))
    await published.get()
    show("start, to first diagnostics", [time.perf_counter() - start])

    version = 0
    for what, text in VERSIONS.items():
        seconds = []
        for _ in range(EDITS):
            version += 1
            file = types.VersionedTextDocumentIdentifier(version, URI)
            change = types.TextDocumentContentChangeWholeDocument(f"{text}# {version}\n")
            start = time.perf_counter()
            client.text_document_did_change(types.DidChangeTextDocumentParams(file, [change]))
            answer = await published.get()
            seconds.append(time.perf_counter() - start)
            assert answer.version == version and bool(answer.diagnostics) != ("no mistake" in what)
        show(what, seconds)

    line = next(n for n, text in enumerate(URBAN.split("\n")) if text.startswith("  fitness"))
    cursor = types.Position(line, len("  fitness hp("))
    seconds = []
    for _ in range(EDITS):
        start = time.perf_counter()
        params = types.CompletionParams(types.TextDocumentIdentifier(URI), cursor)
        assert await client.text_document_completion_async(params)
        seconds.append(time.perf_counter() - start)
    show("completion", seconds)

    await client.shutdown_async(None)
    client.exit(None)
    await client.stop()


if __name__ == "__main__":
    asyncio.run(main())
