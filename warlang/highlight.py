"""Highlighting of `.war` text for Pygments, and so for Sphinx, MkDocs, Jupyter and rich."""

from pygments.lexer import RegexLexer, bygroups, words
from pygments.token import (
    Comment,
    Keyword,
    Name,
    Number,
    Operator,
    Punctuation,
    String,
    Text,
    Whitespace,
)

from warlang.grammar.words import DECLARING, KEYWORDS, NAMELESS, RESERVED, UNITS

_NAME = r"[^\W\d][\w\u0300-\u036f]*"
_CONSTANTS = {"true", "false"}
_OPERATORS = {"and", "or", "not", "is", "in"}
_NAMING = DECLARING - NAMELESS - {"reactive", "use", "world"}
# A keyword that is not reserved is a plain name next to these, as in `who: unit` or `me.x`.
_AS_KEYWORD = r"\b(?![ \t]*(?:[,:)\]*/+<>=!.]|$))"


class WarLexer(RegexLexer):
    """The `.war` scenario language."""

    name = "warlang"
    aliases = ("war", "warlang", "war-fragment")
    filenames = ("*.war",)

    tokens = {  # noqa: RUF012
        "root": [
            (r"\s+", Whitespace),
            (r"#.*", Comment.Single),
            (r'"""[\s\S]*?"""', String.Heredoc),
            (r'"[^"\n]*"', String.Double),
            (
                rf"([0-9]+(?:\.[0-9]+)?)(?:([^\S\n]*)({'|'.join(UNITS)})\b)?",
                bygroups(Number, Whitespace, Keyword.Type),
            ),
            (r"\.\.|[-+*<>=!]=|[-+*/<>=]", Operator),
            (rf"(\.)({_NAME})", bygroups(Punctuation, Name.Attribute)),
            (rf"(:)([^\S\n]*)({_NAME})", bygroups(Punctuation, Whitespace, Keyword.Type)),
            (r"[(){}\[\],:.]", Punctuation),
            (words(sorted(_CONSTANTS), suffix=r"\b"), Keyword.Constant),
            (words(sorted(_OPERATORS), suffix=r"\b"), Operator.Word),
            (words(sorted(RESERVED), suffix=r"\b"), Keyword),
            (
                rf"({'|'.join(sorted({*_NAMING, 'rule'}))})([^\S\n]+)(?!for\b)({_NAME})",
                bygroups(Keyword.Declaration, Whitespace, Name.Function),
            ),
            (r"(from)([^\S\n]+)(all)\b", bygroups(Keyword, Whitespace, Keyword)),
            (
                rf"^(on)([^\S\n]+)({_NAME})",
                bygroups(Keyword.Declaration, Whitespace, Name.Function),
            ),
            (r"^fog\b(?=[^\S\n]*(?:#|$))", Keyword.Declaration),
            (r"fire(?=\()", Name),  # the action of the air world
            (words(sorted(DECLARING - {"on"}), suffix=_AS_KEYWORD), Keyword.Declaration),
            (words(sorted(KEYWORDS), suffix=_AS_KEYWORD), Keyword),
            (_NAME, Name),
            (r".", Text),
        ]
    }
