"""Names the cause of text that comes from other languages, word processors and careless pastes."""

import re
import unicodedata
from collections.abc import Iterable
from difflib import get_close_matches
from itertools import islice

from warlang.grammar.characters import describe, is_invisible
from warlang.grammar.limits import MAX_NAME_LENGTH, MAX_SYNTAX_ERRORS
from warlang.grammar.problems import Mistake, Problem
from warlang.grammar.source import Source, Span

_SMART_QUOTES = "“”„‟‘’‚‛«»″′"
_MERGE_MARKER = re.compile(r"^<{7} \S.*", re.MULTILINE)
_MERGE_MESSAGE = "this is the marker of a merge conflict"
_MERGE_HINT = "keep one version, and delete the `<<<<<<<`, `=======` and `>>>>>>>` lines"
FENCE_MESSAGE = "this is a Markdown fence, not part of the language"

# What a whole line may be: a pattern, a message and a hint.
_LINES = (
    (r"[<=>|]{7}.*", _MERGE_MESSAGE, _MERGE_HINT),
    (r"(?:```|~~~).*", FENCE_MESSAGE, "delete the fences at both ends"),
    (r"<(?:\?xml|rts\.).*", "this is XML, not a `.war` file", "`warc import` converts a map"),
)
# What the text at a mistake may be. `{}` stands for that text.
_SYMBOLS = (
    (r'"""', 'this `"""` is never closed', 'end the map with `"""` on a line of its own'),
    (r"\+\+|(?<=\w)--", "`{}` is not an operator", "write `+= 1` or `-= 1`"),
    (r"/=", "`/=` is not an operator", "write `x = x / 2`, say, or `!=` to compare"),
    (r"(?<=[0-9])['’](?=[0-9])", "a number cannot hold an apostrophe", "write only its digits"),
    (r"//|/\*|--(?= )", "`{}` does not start a comment", "comments start with `#`"),
    (r";", "`;` does not end a statement", "use a line break or a comma"),
    (r"&&?|∧", "`{}` is not an operator", "write `and`"),
    (r"\|\|?|∨", "`{}` is not an operator", "write `or`"),
    (r"!|~(?!=)|¬", "`{}` is not an operator", "write `not`"),
    (r"<>|~=|≠", "`{}` is not an operator", "write `!=`"),
    (r"=<|≤", "`{}` is not an operator", "write `<=`"),
    (r"=>|≥", "`{}` is not an operator", "write `>=`"),
    (r"===", "`{}` is not an operator", "write `==`"),
    (r"\*\*|\^", "`{}` is not an operator", "there are no powers, so multiply"),
    (r"%", "`%` is not an operator or a unit", "write a share as a decimal, such as `0.6`"),
    (r"\?", "`?` is not an operator", "write `if ... then ... else ...`"),
    (r"×", "`×` is a multiplication sign", "write `*`, or `x` in the size of a map"),
    (r"÷", "`÷` is a division sign", "write `/`"),
    (r"−", "`−` is a typographic minus sign", "write the plain `-`"),
    (r"[‐‑‒–—―]", "`{}` is a typographic dash", "write the plain `-`, or `..` for a range"),
    (r"…", "`…` is an ellipsis character", "write a range with two dots, as in `1..8`"),
    (r"\.{3,}", "`{}` has too many dots", "write a range with two dots, as in `1..8`"),
    (r"°", "`°` is not a unit", "write `deg`"),
    (f"[{_SMART_QUOTES}]", "`{}` is a smart quote", 'write the plain `"`'),
    (r"'", "text cannot stand in single quotes", 'write `"` at both ends'),
    (r"\\", "`\\` does not continue a line", "a line that ends in a comma or an operator goes on"),
)
_UNCLOSED_TEXT = re.compile(f'"[^"\\n{_SMART_QUOTES}]*')
_NUMBERS_AND_COMMAS = re.compile(r"(?<![\w,])[0-9]+(?:[.,][0-9]+)+")
_THOUSANDS = re.compile(r"[1-9][0-9]{0,2}(?:,[0-9]{3})+(?:\.[0-9]+)?")
DECIMAL_COMMA = re.compile(r"(?<![\w,])(?<![0-9]\.)([0-9]+),([0-9]+)(?![.,]?[0-9])")
# What may come before two numbers with a comma, and how they are then written.
_PAIRS = (
    (r"\bat|\bpoint\s+\w+\s*=", "a point stands in brackets: write `({}, {})`"),
    (r"\bmap", "write `{} x {}`"),
)
# No word or number that a person typed is longer.
_NEARBY = 200


def close_words(word: str, known: Iterable[str], cutoff: float = 0.74) -> list[str]:
    """Those that the word may be meant as, the likeliest first."""
    return get_close_matches(word[:_NEARBY].lower(), sorted(known), cutoff=cutoff)


def merge_conflicts(source: Source) -> list[Problem]:
    """Nothing else can be judged in a file that holds two versions of itself."""
    if "<<<<<<< " not in source.text or ">>>>>>> " not in source.text:
        return []
    return [
        Problem(Span(source, *match.span()), _MERGE_MESSAGE, _MERGE_HINT)
        for match in islice(_MERGE_MARKER.finditer(source.text), MAX_SYNTAX_ERRORS)
    ]


def foreign_line(span: Span) -> Problem | None:
    """Explain the line of `span`, if all of it belongs to another kind of file."""
    source = span.source
    line, _ = source.position(span.start)
    for pattern, message, hint in _LINES:
        match = re.compile(rf"[ \t]*({pattern})").match(source.text, source.line_starts[line - 1])
        if match:
            return Problem(Span(source, *match.span(1)), message, hint)
    return None


def foreign_symbol(source: Source, offset: int, beyond: int) -> Problem | None:
    """Explain a symbol that starts at `offset` and reaches past `beyond`."""
    for pattern, message, hint in _SYMBOLS:
        match = re.compile(pattern).match(source.text, offset)
        if match and match.end() > beyond:
            return Problem(Span(source, *match.span()), message.format(match[0][:8]), hint)
    return None


def stray_character(span: Span) -> Problem:
    """Explain a character that begins no token, or a word that is too long to be one."""
    source, character = span.source, span.text
    if len(character) > 1:
        return Problem(span, f"this name has more than {MAX_NAME_LENGTH} characters", "shorten it")
    if known := foreign_symbol(source, span.start, span.start):
        return known
    if text := _UNCLOSED_TEXT.match(source.text, span.start):
        return foreign_symbol(source, text.end(), text.end()) or Problem(
            span, 'this `"` is never closed', 'end the text with `"` on the same line'
        )
    if character == "\0":
        message = "the file holds a zero byte, so it is probably not UTF-8 text"
        return Problem(span, message, "save it as UTF-8")
    if is_invisible(character):
        return Problem(span, f"here is an invisible character, {describe(character)}", "delete it")
    if character.isascii():
        return Problem(span, f"`{character}` has no meaning in a `.war` file", "delete it")
    plain = unicodedata.normalize("NFKC", character)
    return Problem(
        span,
        f"`{character}` ({describe(character)}) has no meaning in a `.war` file",
        f"write the plain `{plain}`" if plain.isascii() and plain.strip() else "delete it",
    )


def refuse_invisible(span: Span) -> None:
    """Raise `Mistake` at the first invisible character of a quoted text."""
    text = span.text
    found = [text.index(each) for each in set(text) - {"\n", "\t"} if is_invisible(each)]
    if found:
        start = span.start + min(found)
        problem = stray_character(Span(span.source, start, start + 1))
        raise Mistake.of(problem)


def comma_in_number(comma: Span, *, in_brackets: bool) -> Problem | None:
    """Explain the comma, if it reads as that of `0,5` or `1,000`. Those of `1,2,3` do not."""
    source, text = comma.source, comma.source.text
    nearby = max(0, comma.start - _NEARBY)
    runs = _NUMBERS_AND_COMMAS.finditer(text, nearby, comma.end + _NEARBY)
    run = next((each for each in runs if each.start() < comma.start < each.end()), None)
    if run is None:
        return None
    span, parts = Span(source, *run.span()), run[0].split(",")
    if _THOUSANDS.fullmatch(run[0]):
        hint = f"write `{''.join(parts)}`"
    elif DECIMAL_COMMA.fullmatch(run[0]):
        hint = f"write `{'.'.join(parts)}`"
    else:
        return None
    for before, form in _PAIRS:
        if len(parts) == 2 and re.search(rf"(?:{before})\s*$", text[nearby : run.start()]):
            return Problem(span, "a comma cannot stand here", form.format(*parts))
    if in_brackets and not re.search(",0[0-9]", run[0]):
        hint += f", or `{', '.join(parts)}` for separate values"
    return Problem(span, "a number cannot hold a comma", hint)
