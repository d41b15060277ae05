"""A real client talks to `warc lsp`."""

import asyncio
import sys
from importlib.resources import files
from itertools import count
from pathlib import Path

import pytest
import pytest_lsp
from lsprotocol import types
from pygls.uris import to_fs_path
from pytest_lsp import ClientServerConfig, LanguageClient

from warlang.lsp.colours import NAMES

pytestmark = pytest.mark.asyncio(loop_scope="module")

URBAN = files("warlang.examples").joinpath("masek/urban.war").read_text("utf-8")
TARGETS = """\
use microrts
# The enemy with the fewest hit points.
target Weakest: enemy = lowest(enemies, hp)
target Buddy: ally = closest(allies)
action Attack(who: enemy) = attack(who)
"""


@pytest_lsp.fixture(
    config=ClientServerConfig([sys.executable, "-m", "warlang", "lsp"]),
    scope="module",
    loop_scope="module",
)
async def client(lsp_client: LanguageClient):
    await lsp_client.initialize_session(types.InitializeParams(types.ClientCapabilities()))
    yield
    await lsp_client.shutdown_session()


class Editor:
    """One open file."""

    def __init__(self, client, path):
        self.client, self.uri = client, path.as_uri()
        self.file = types.TextDocumentIdentifier(self.uri)
        self.versions = count(1)

    async def diagnostics(self):
        self.client.diagnostics.pop(self.uri, None)
        async with asyncio.timeout(60):
            while self.uri not in self.client.diagnostics:
                await self.client.wait_for_notification(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
        return list(self.client.diagnostics[self.uri])

    async def open(self, text):
        item = types.TextDocumentItem(self.uri, "war", next(self.versions), text)
        self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))
        return await self.diagnostics()

    async def change(self, text):
        file = types.VersionedTextDocumentIdentifier(next(self.versions), self.uri)
        change = types.TextDocumentContentChangeWholeDocument(text)
        self.client.text_document_did_change(types.DidChangeTextDocumentParams(file, [change]))
        return await self.diagnostics()

    async def ask(self, feature, line, character):
        params = getattr(types, f"{feature.capitalize()}Params")
        request = getattr(self.client, f"text_document_{feature}_async")
        return await request(params(self.file, types.Position(line, character)))

    async def format(self):
        params = types.DocumentFormattingParams(self.file, types.FormattingOptions(2, True))
        return list(await self.client.text_document_formatting_async(params))


@pytest.fixture
def editor(client, tmp_path):
    return Editor(client, tmp_path / "my file.war")


async def test_diagnostics_follow_the_text(editor):
    assert await editor.open(URBAN) == []
    (error,) = await editor.change(URBAN.replace("place Heavy", "place Haevy", 1))
    line = URBAN.split("\n").index('  place Heavy on "H"')
    assert str(error.range) == f"{line}:8-{line}:13"
    assert error.message == "unknown unit type `Haevy`\nhint: did you mean `Heavy`?"
    assert error.severity == types.DiagnosticSeverity.Error
    (warning,) = await editor.change(URBAN + "let Spare = 1\n")
    assert warning.severity == types.DiagnosticSeverity.Warning
    editor.client.text_document_did_close(types.DidCloseTextDocumentParams(editor.file))
    assert await editor.diagnostics() == []


async def test_a_mistake_in_an_imported_file_shows_at_the_use_until_it_is_saved(editor, tmp_path):
    (tmp_path / "other.war").write_text("let A = 1\nlet B = C\n")
    (error,) = await editor.open('use microrts\nuse "other.war"\n')
    assert str(error.range) == "1:4-1:15"
    place = error.related_information[0].location
    assert (place.uri, str(place.range)) == ((tmp_path / "other.war").as_uri(), "1:8-1:9")
    assert (await editor.ask("definition", 1, 8)).uri == place.uri
    (tmp_path / "other.war").write_text("let A = 1\n")
    saved = types.TextDocumentIdentifier(place.uri)
    editor.client.text_document_did_save(types.DidSaveTextDocumentParams(saved))
    assert await editor.diagnostics() == []


async def test_completion_knows_the_types_in_a_half_typed_file(editor):
    await editor.open(TARGETS + "tree Plan {\n  selector {\n    Attack(")
    items = await editor.ask("completion", 7, 11)
    assert [item.label for item in items] == ["Weakest", "closest", "lowest", "highest"]
    assert "fewest hit points" in items[0].documentation.value


async def test_an_ability_is_offered_as_a_function(editor):
    await editor.open("ability Rest { takes 1 tick }\nunit Monk { hp 1, can ")
    offers = {item.label: item.kind for item in await editor.ask("completion", 1, 22)}
    assert offers["Rest"] == types.CompletionItemKind.Function


async def test_hover_shows_the_declaration_and_its_comment(editor):
    await editor.open(TARGETS + "tree Plan { Attack(Weakest) }")
    hover = await editor.ask("hover", 5, 21)
    assert hover.contents.value == (
        "```war\ntarget Weakest: enemy = lowest(enemies, hp)\n```\n\n"
        "The enemy with the fewest hit points."
    )
    assert await editor.ask("hover", 1, 4) is None
    assert await editor.ask("hover", 99, 99) is None


async def test_definition_in_the_file_and_in_the_standard_library(editor):
    await editor.open(TARGETS + "tree Plan { sequence { Attack(Weakest), Idle } }")
    own = await editor.ask("definition", 5, 24)
    assert (own.uri, str(own.range)) == (editor.uri, "4:7-4:13")
    assert str((await editor.ask("definition", 4, 36)).range) == "4:14-4:17"
    library = await editor.ask("definition", 5, 41)
    lines = Path(to_fs_path(library.uri)).read_text("utf-8").split("\n")
    assert lines[library.range.start.line].startswith("action Idle")
    assert (await editor.ask("definition", 0, 6)).uri == library.uri


async def test_outline(editor):
    await editor.open(URBAN + "rules R { rule go { then Idle } }\nlet Half = ")
    params = types.DocumentSymbolParams(editor.file)
    found = await editor.client.text_document_document_symbol_async(params)
    names = ["map", "blue", "red", "win blue", "evolve blue", "R", "Half"]
    assert [symbol.name for symbol in found] == names
    assert [child.name for child in found[5].children] == ["go"]


async def test_formatting(editor):
    await editor.open("let A=1 #𝒳\r\nlet B=2 #𝒳")
    (edit,) = await editor.format()
    assert (str(edit.range), edit.new_text) == ("0:0-1:11", "let A = 1  #𝒳\nlet B = 2  #𝒳\n")
    await editor.change(edit.new_text)
    assert await editor.format() == []
    await editor.change("let A=(")
    assert await editor.format() == []


async def test_columns_count_utf16_units(editor):
    (error,) = await editor.open("# a\u2028b\r\nlet 𠮷𠮷 = 1, let é = 𠮷𠮷 + Absent")
    assert str(error.range) == "1:29-1:35"
    hover = await editor.ask("hover", 1, 24)
    assert str(hover.range) == "1:22-1:26"
    assert "let 𠮷𠮷 = 1" in hover.contents.value


async def test_semantic_tokens(editor):
    await editor.open('let 𠮷 = 1 # One.\nmap """\n  #.\n"""')
    params = types.SemanticTokensParams(editor.file)
    data = (await editor.client.text_document_semantic_tokens_full_async(params)).data
    assert [(*data[n : n + 3], NAMES[data[n + 3]]) for n in range(0, len(data), 5)] == [
        (0, 0, 3, "keyword"),
        (0, 4, 2, "function"),
        (0, 5, 1, "number"),
        (0, 2, 6, "comment"),
        (1, 0, 3, "keyword"),
        (0, 4, 3, "string"),
        (1, 0, 4, "string"),
        (1, 0, 3, "string"),
    ]
