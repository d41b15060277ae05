"""What stands at a position in a file, and what could, even in a half-typed declaration."""

import re
from contextlib import suppress

from attrs import frozen

from warlang.grammar import syntax
from warlang.grammar.characters import composed
from warlang.grammar.parser import parse
from warlang.grammar.problems import Mistake
from warlang.grammar.reader import Reader, Unexpected
from warlang.grammar.source import Source, Span
from warlang.grammar.tables import Trial, terminals
from warlang.grammar.tokens import LETTER_OR_DIGIT, Token, tokenize
from warlang.grammar.words import KEYWORDS

# A name, with the nodes that hold it before it, from the declaration down.
Path = list[syntax.Syntax]

_HOLE = "_hole_"
_WORD = re.compile(f"{LETTER_OR_DIGIT}+")
# What finishes a declaration soonest, in order of preference.
_ENDINGS = (")", "]", "}", "then", "else", "{", "=", "when", "for", "x", ":", "at", "with", "in")
_FILLERS = {"BOUNDS_IN": "in 0..0", "NUMBER": "0", "NAME": "_", "LPAR": "("}
_MAX_ENDINGS = 400


@frozen
class Opening:
    """What may be typed at a position: these keywords, and a name in the place of `path[-1]`."""

    keywords: list[str]
    path: Path | None


def word_at(source: Source, offset: int) -> Span:
    """The word that touches the offset, which may be empty."""
    line, _ = source.position(offset)
    for word in _WORD.finditer(source.text, *source.line_starts[line - 1 : line + 1]):
        if word.start() <= offset <= word.end():
            return Span(source, *word.span())
    return Span(source, offset, offset)


def path_to(module: syntax.Module, word: Span) -> Path | None:
    """The name at `word`. In a broken declaration, nothing more is known than that it is one."""
    path: Path = []
    nodes: list[syntax.Syntax] = list(module.declarations)
    while node := next((n for n in nodes if n.span.start <= word.start < n.span.end), None):
        path.append(node)
        nodes = list(syntax.children(node))
    if path and isinstance(path[-1], syntax.Broken) and word.text:
        path.append(syntax.Name(composed(word.text), span=word))
    return path if path and isinstance(path[-1], syntax.Name) else None


def opening_at(module: syntax.Module, offset: int) -> Opening:
    """Reads only what comes before the offset, since what follows may not be typed yet."""
    starts = [each.span.start for each in module.declarations if each.span.start < offset]
    text = module.source.text[starts[-1] if starts else 0 : offset]
    if _is_within_quotes_or_comment(text):
        return Opening([], None)
    before = _tokens_before_hole(Source("", f"{text} {_HOLE}"))
    if before is None:
        # After an earlier mistake, any name is a better offer than none.
        return Opening([], [syntax.Broken(None, None), syntax.Name(_HOLE)])
    trials = [Trial("declaration", before)]
    if before and before[-1].type == "LIST_COMMA":
        # The list may as well end here.
        trials.append(Trial("declaration", before[:-1]))
        if not trials[-1].take(terminals()[","]):
            trials[-1] = Trial("declaration")
    accepted = {name for trial in trials for name in trial.accepted()}
    keywords = [word for word in sorted(KEYWORDS) if terminals()[word] in accepted]
    if not trials[0].take("NAME"):
        return Opening(keywords, None)
    text = f"{text[before[0].start :]} "
    finished, _ = parse(Source("", text + _HOLE + _ending(trials[0])))
    return Opening(keywords, path_to(finished, word_at(finished.source, len(text))))


def _is_within_quotes_or_comment(text: str) -> bool:
    tokens = tokenize(Source("", f"{text} {_HOLE}"), 0, [])
    texts = [token.text for token in tokens if token.text]
    return '"' in texts or texts[-1:] != [_HOLE]


def _tokens_before_hole(source: Source) -> list[Token] | None:
    """Those of the declaration that the last word belongs to, unless there is a mistake in them."""
    hole = len(source.text) - len(_HOLE)
    tokens = tokenize(source, 0, [])
    token = next(tokens)
    while True:
        reader = Reader("declaration")
        try:
            with suppress(Mistake):
                _, token = reader.read(token, tokens)
                if token.type != "END":
                    continue
        except Unexpected as error:
            if error.token.start < hole:
                return None
        return [each for each in reader.taken if each.start < hole]


def _ending(trial: Trial) -> str:
    texts = {terminals()[text]: text for text in _ENDINGS} | _FILLERS
    ending = ""
    for _ in range(_MAX_ENDINGS):
        accepted = trial.accepted()
        choice = next((name for name in texts if name in accepted), None)
        if choice is None or "$END" in accepted:
            break
        ending += f" {texts[choice]}"
        trial.take(choice)
        if choice == "BOUNDS_IN":
            for name in ("NUMBER", terminals()[".."], "NUMBER"):
                trial.take(name)
    return ending
