"""The words of the language. Importing them does not load the parser."""

# Words that can never be names. Every other keyword is one only where the grammar expects it.
RESERVED = frozenset({
    "and", "else", "false", "if", "in", "is", "learning", "not", "or", "repeat", "selector",
    "sequence", "then", "true", "when", "where",
})  # fmt: skip

# Words that begin a declaration.
DECLARING = frozenset({
    "ability", "action", "clash", "condition", "every", "evolve", "fire", "fog", "hit", "learn",
    "let", "limit", "map", "message", "neutral", "on", "point", "reactive", "region", "resources",
    "rules", "side", "stat", "target", "terrain", "traffic", "tree", "unit", "use", "value", "var",
    "win", "world",
})  # fmt: skip
# Those of them that give no name to anything.
NAMELESS = frozenset({
    "clash", "every", "evolve", "fire", "fog", "hit", "learn", "limit", "map", "neutral", "on",
    "resources", "traffic", "win",
})  # fmt: skip

KEYWORDS = RESERVED | DECLARING | {
    "against", "all", "always", "as", "at", "blocks", "can", "choose", "control", "except",
    "fallback", "for", "from", "keep", "makes", "measure", "method", "needs", "nodes", "per",
    "place", "priority", "range", "rule", "start", "step", "stock", "takes", "test", "until",
    "weight", "with", "x",
}  # fmt: skip

# Keywords that can stand where a name can. Each is a name unless something follows it.
AMBIGUOUS = frozenset({"against", "on", "until"})

# What may follow `on`.
EVENTS = ("strike",)

# Functions whose first argument may be a set, and whose second is then about each of its members.
QUERIES = frozenset({"any", "count", "sum", "hp", "closest", "lowest", "highest", "min", "max"})

COMPARISONS = ("<", "<=", ">", ">=", "==", "!=")

# What may follow a number. A unit comes before any other that it begins with.
UNITS = ("ticks", "tick", "km", "m/s", "m", "s", "deg/s", "deg")

# Words of other languages, and what to write instead.
BORROWED = {
    **dict.fromkeys(("import", "include", "require"), "use"),
    **dict.fromkeys(("const", "val"), "let"),
    **dict.fromkeys(("team", "player"), "side"),
    "elif": "else if",
    "if": "when",
    "do": "then",
    "by": "step",
}
