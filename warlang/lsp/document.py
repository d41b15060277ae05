"""One open file, and the answers to an editor's questions about it, in offsets and spans."""

from pathlib import Path

from attrs import frozen

from warlang.compiler.frontend import Checked, check
from warlang.grammar import syntax
from warlang.grammar.source import Source, Span
from warlang.lsp import entries, values
from warlang.lsp.cursor import opening_at, path_to, word_at
from warlang.lsp.entries import Entry
from warlang.lsp.places import named_only
from warlang.runtime.worlds.types import Sort

# Keywords that are not offered where a condition cannot stand.
_CONDITION_WORDS = ("not", "is", "in", "true", "false", "if")


@frozen
class Document:
    source: Source
    checked: Checked

    @classmethod
    def of(cls, source: Source, folder: Path) -> "Document":
        return cls(source, check(source, folder))

    @property
    def module(self) -> syntax.Module:
        return next(f.module for f in self.checked.files if f.module.source is self.source)

    def completions(self, offset: int) -> list[Entry]:
        known = self.checked.scope
        opening = opening_at(self.module, word_at(self.source, offset).start)
        keywords, path = opening.keywords, opening.path
        names = named_only(known, path) if path else []
        if path and names is None:
            scope = values.scope_at(known, path)
            wanted = values.wanted_at(scope, path)
            names = [e for e in values.in_scope(scope, path) if values.suits(scope, e, wanted)]
            begins_effect = "for" in keywords and "let" in keywords
            if wanted and Sort.BOOL not in wanted and not begins_effect:
                keywords = [word for word in keywords if word not in _CONDITION_WORDS]
        elif path and isinstance(path[-2], syntax.Parameter | syntax.Property):
            keywords = [word for word in keywords if word not in _CONDITION_WORDS]
        elif path and isinstance(path[-2], syntax.Listing) and path[-2].keyword == "nodes":
            keywords = []
        unique: dict[str, Entry] = {}
        for entry in (*(names or ()), *entries.words("keyword", keywords)):
            unique.setdefault(entry.name, entry)
        return list(unique.values())

    def meaning(self, offset: int) -> tuple[Span, Entry] | None:
        """The name at the offset, and what it stands for."""
        scope, word = self.checked.scope, word_at(self.source, offset)
        path = path_to(self.module, word)
        if path is None:
            return None
        parent, name = path[-2:]
        assert isinstance(name, syntax.Name)
        known = named_only(scope, path)
        if isinstance(parent, syntax.Parameter) and parent.name is name:
            known = [entries.parameter(parent)]
        elif known is None:
            known = list(values.in_scope(values.scope_at(scope, path), path))
            # `hp` and `distance` are both attributes and functions.
            is_called = isinstance(parent, syntax.Call) and parent.function is name
            known.sort(key=lambda entry: (entry.kind == "function") != is_called)
        symbol = scope.names.symbols.get(name.text)
        if symbol and (known or symbol.name is name):
            known = [*known, entries.declared(symbol)]
        return next(((word, entry) for entry in known if entry.name == name.text), None)
