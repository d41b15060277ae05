"""Speaks the Language Server Protocol, and turns its positions into offsets and back."""

import asyncio
from pathlib import Path

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from warlang.compiler.check.files.library import library_paths
from warlang.grammar import syntax
from warlang.grammar.files import source_from_text
from warlang.grammar.formatter import format_source
from warlang.grammar.problems import Problem, WarError
from warlang.grammar.source import Source, Span
from warlang.lsp.colours import LEGEND, colours
from warlang.lsp.cursor import word_at
from warlang.lsp.document import Document
from warlang.lsp.entries import ICONS, Entry, markdown
from warlang.lsp.outline import outline
from warlang.version import VERSION

# Long enough to read the keystrokes that came during the last check, so only the last is checked.
SETTLING_SECONDS = 0.01
START = types.Range(types.Position(0, 0), types.Position(0, 0))


class WarServer(LanguageServer):
    def __init__(self) -> None:
        # With partial changes, pygls would also break lines at form feeds and the like.
        super().__init__("warlang", VERSION, types.TextDocumentSyncKind.Full)
        self.documents: dict[str, Document] = {}
        self.timers: dict[str, asyncio.TimerHandle] = {}

    def forget(self, uri: str) -> None:
        self.documents.pop(uri, None)
        if timer := self.timers.pop(uri, None):
            timer.cancel()

    def document(self, uri: str) -> Document:
        """The file as it is in the editor. Past the limit on size, it counts as empty."""
        if uri not in self.documents:
            path = Path(to_fs_path(uri) or "untitled.war")
            try:
                source = self.source(uri)
            except WarError:
                source = Source(str(path), "")
            self.documents[uri] = Document.of(source, path.parent)
        return self.documents[uri]

    def source(self, uri: str) -> Source:
        text = self.workspace.get_text_document(uri).source
        return source_from_text(to_fs_path(uri) or "untitled.war", text)

    def offset(self, source: Source, position: types.Position) -> int:
        number = min(position.line + 1, len(source.line_starts) - 1)
        line = source.line(number)
        within = types.Position(0, position.character)
        column = self.workspace.position_codec.position_from_client_units([f"{line}\n"], within)
        return source.line_starts[number - 1] + min(column.character, len(line))

    def position(self, source: Source, offset: int) -> types.Position:
        line, column = source.position(offset)
        before = source.text[offset - column + 1 : offset]
        codec = self.workspace.position_codec
        return types.Position(
            line - 1, len(before) if before.isascii() else codec.client_num_units(before)
        )

    def range(self, span: Span) -> types.Range:
        start, end = (self.position(span.source, offset) for offset in (span.start, span.end))
        return types.Range(start, end)

    def location(self, uri: str, span: Span) -> types.Location:
        is_own = span.source is self.document(uri).source
        return types.Location(uri if is_own else file_uri(Path(span.source.name)), self.range(span))

    def publish(self, uri: str) -> None:
        try:
            self.source(uri)
            found = [self.diagnostic(uri, each) for each in self.document(uri).checked.problems]
        except WarError as error:
            found = [types.Diagnostic(START, each.message) for each in error.problems]
        version = self.workspace.get_text_document(uri).version
        self.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, found, version))

    def diagnostic(self, uri: str, problem: Problem) -> types.Diagnostic:
        document, span = self.document(uri), problem.span
        message = problem.message + (f"\nhint: {problem.hint}" if problem.hint else "")
        severity = types.DiagnosticSeverity[problem.severity.capitalize()]
        if span.source is document.source:
            return types.Diagnostic(self.range(span), message, severity, source="warlang")
        # It lies in another file, so it is shown where this one names a file.
        named = [path for node in document.module.declarations if (path := named_file(node))]
        best = [path for path in named if Path(path.value).name == Path(span.source.name).name]
        return types.Diagnostic(
            self.range((best or named)[0].span) if named else START,
            f"{span}: {message}",
            severity,
            source="warlang",
            related_information=[
                types.DiagnosticRelatedInformation(self.location(uri, span), problem.message)
            ],
        )


def file_uri(path: Path) -> str:
    return path.resolve().as_uri()


def named_file(node: syntax.Declaration) -> syntax.Text | None:
    match node:
        case syntax.Use(syntax.Text() as path) | syntax.Borrow(_, path) | syntax.MapFile(path):
            return path
    return None


def markup(entry: Entry) -> types.MarkupContent | None:
    text = markdown(entry)
    return types.MarkupContent(types.MarkupKind.Markdown, text) if text else None


def opened(server: WarServer, params: types.DidOpenTextDocumentParams) -> None:
    server.forget(params.text_document.uri)
    server.publish(params.text_document.uri)


def changed(server: WarServer, params: types.DidChangeTextDocumentParams) -> None:
    uri = params.text_document.uri
    server.forget(uri)
    server.timers[uri] = asyncio.get_running_loop().call_later(
        SETTLING_SECONDS, server.publish, uri
    )


def saved(server: WarServer, params: types.DidSaveTextDocumentParams) -> None:
    """Imports are read from disk, so any open file may be affected."""
    server.documents.clear()
    for each in server.workspace.text_documents.values():
        server.publish(each.uri)


def closed(server: WarServer, params: types.DidCloseTextDocumentParams) -> None:
    uri = params.text_document.uri
    server.forget(uri)
    server.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, []))


def complete(server: WarServer, params: types.CompletionParams) -> list[types.CompletionItem]:
    document = server.document(params.text_document.uri)
    found = document.completions(server.offset(document.source, params.position))
    return [
        types.CompletionItem(
            entry.name,
            kind=types.CompletionItemKind[ICONS.get(entry.kind, "Variable")],
            detail=entry.kind,
            documentation=markup(entry),
            sort_text=f"{rank:06}",
        )
        for rank, entry in enumerate(found)
    ]


def hover(server: WarServer, params: types.HoverParams) -> types.Hover | None:
    document = server.document(params.text_document.uri)
    meaning = document.meaning(server.offset(document.source, params.position))
    contents = meaning and markup(meaning[1])
    return types.Hover(contents, server.range(meaning[0])) if meaning and contents else None


def definition(server: WarServer, params: types.DefinitionParams) -> types.Location | None:
    uri = params.text_document.uri
    document = server.document(uri)
    offset = server.offset(document.source, params.position)
    if meaning := document.meaning(offset):
        if meaning[1].declared_at:
            return server.location(uri, meaning[1].declared_at)
        library = library_paths().get(word_at(document.source, offset).text)
        if library and meaning[1].kind == "module":
            return types.Location(file_uri(library), START)
    for node in document.module.declarations:
        written = named_file(node)
        if written and written.span.start <= offset < written.span.end:
            path = Path(document.source.name).parent / written.value
            return types.Location(file_uri(path), START)
    return None


def symbols(server: WarServer, params: types.DocumentSymbolParams) -> list[types.DocumentSymbol]:
    return list(outline(server.document(params.text_document.uri).module, server.range))


def highlight(server: WarServer, params: types.SemanticTokensParams) -> types.SemanticTokens:
    return colours(server.document(params.text_document.uri).source, server.range)


def formatting(server: WarServer, params: types.DocumentFormattingParams) -> list[types.TextEdit]:
    """No edit at all while there is a syntax error, which the diagnostics already show."""
    try:
        source = server.source(params.text_document.uri)
        text = format_source(source)
    except WarError:
        return []
    whole = Span(source, 0, len(source.text))
    return [] if text == source.text else [types.TextEdit(server.range(whole), text)]


def create_server() -> WarServer:
    server = WarServer()
    server.feature(types.TEXT_DOCUMENT_DID_OPEN)(opened)
    server.feature(types.TEXT_DOCUMENT_DID_CHANGE)(changed)
    server.feature(types.TEXT_DOCUMENT_DID_SAVE)(saved)
    server.feature(types.TEXT_DOCUMENT_DID_CLOSE)(closed)
    triggers = types.CompletionOptions(trigger_characters=["(", "."])
    server.feature(types.TEXT_DOCUMENT_COMPLETION, triggers)(complete)
    server.feature(types.TEXT_DOCUMENT_HOVER)(hover)
    server.feature(types.TEXT_DOCUMENT_DEFINITION)(definition)
    server.feature(types.TEXT_DOCUMENT_DOCUMENT_SYMBOL)(symbols)
    server.feature(types.TEXT_DOCUMENT_FORMATTING)(formatting)
    server.feature(types.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL, LEGEND)(highlight)
    return server
