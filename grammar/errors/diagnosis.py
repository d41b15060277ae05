"""Words a syntax error: its likely cause if one is known, and otherwise what was expected."""

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice, pairwise, takewhile

from attrs import frozen

from warlang.grammar import causes
from warlang.grammar.errors.brackets import unclosed_bracket
from warlang.grammar.problems import Problem
from warlang.grammar.reader import CLOSERS, Reader
from warlang.grammar.source import Span
from warlang.grammar.tables import Trial, terminals
from warlang.grammar.tokens import Token, tokenize
from warlang.grammar.words import (
    BORROWED,
    COMPARISONS,
    DECLARING,
    EVENTS,
    KEYWORDS,
    RESERVED,
    UNITS,
)

# How many tokens before an error may hold its cause, and how many after it a missing bracket.
_LOOK_BACK = 12
_LOOK_AHEAD = 50_000

# These may follow nearly any value, so to list them as expected would say nothing.
_OPERATORS = {*COMPARISONS, *"+-*/.(", "..", "and", "or", "not", "is", "in", "where", "step"}
_SPECIAL = {",": "LIST_COMMA", "in": "BOUNDS_IN"}
_HOMES = {
    **dict.fromkeys(("place", "control", "always", "stock"), "a `side` block"),
    **dict.fromkeys(("makes", "can"), "a `unit` block"),
    **dict.fromkeys(("slows", "blocks"), "a `terrain` block"),
    **dict.fromkeys(("takes", "needs"), "an `ability` block"),
    **dict.fromkeys(("rule", "fallback"), "a `rules` block"),
    **dict.fromkeys(("selector", "sequence", "repeat", "until"), "a `tree` block"),
    **dict.fromkeys(
        (
            "from",
            "nodes",
            "fitness",
            "measure",
            "start",
            "against",
            "method",
            "games",
            "jitter",
            "drift",
            "choose",
            "keep",
            "aim",
        ),
        "an `evolve` block",
    ),
}
_UNIT_WORDS = {
    **{unit: unit for unit in UNITS},
    **dict.fromkeys(("sec", "secs", "second", "seconds"), "s"),
    **dict.fromkeys(("meter", "meters", "metre", "metres"), "m"),
    **dict.fromkeys(("kms", "kilometers", "kilometres"), "km"),
    **dict.fromkeys(("degs", "degree", "degrees"), "deg"),
}
_EXAMPLES = {
    "use": 'use microrts`, `use "units.war"` or `use Evolved from "best.war" as Champion',
    "world": "world air",
    "let": "let Reach = 3",
    "map": 'map 24 x 24`, `map "arena.xml"` or rows between two `"""',
    "unit": "unit Wall { hp 10 }",
    "limit": "limit 3000 ticks",
    "clash": "clash random",
    "hit": "hit target` or `hit cell",
    "fire": "fire direct` or `fire indirect",
    "traffic": "traffic queue` or `traffic detour",
    "every": "every 20 ticks { me.hp += 1 }",
    "neutral": "neutral { place 3 Villager in Square, control Wander }",
    "resources": 'resources { place Resource on "$" load 20 }',
    "makes": "makes Light, Heavy",
    "can": "can Shell, Heal",
    "stat": "stat armour = 0",
    "var": "var ammo = 0",
    "terrain": 'terrain Forest on "f" { slows 2, blocks sight }',
    "blocks": "blocks movement, sight",
    "on": "on strike(who) { who.hp -= me.damage }",
    "ability": "ability Heal(who: ally) { range 1, takes 10 ticks, who.hp += 1 }",
    "stock": "stock 5",
    "win": "win blue when count(red) == 0",
    "point": "point Gap = (2, 0)",
    "region": 'region Depot on "Z"` or `region Depot = (4, 1)..(5, 1)',
    "message": "message Engaging, Evading",
    "condition": "condition Near(who: unit, cells: 1..8) = who.distance <= cells",
    "target": "target Weakest: enemy = lowest(enemies, hp)",
    "action": "action Attack(who: enemy) = attack(who)",
    "value": "value Worth(who: unit) = who.cost * who.hp / who.max_hp",
    "side": 'side blue { place Heavy on "H", control Rush }',
    "place": 'place Heavy on "H"`, `place Heavy at (0, 0)` or `place 5 Heavy in Depot',
    "control": "control Rush` or `control Heavy with Rush",
    "always": "always Nerves` or `always Heavy with Nerves",
    "tree": "tree Plan { selector { sequence { Hurt, Flee }, Rush } }",
    "repeat": "repeat 3 { Idle }",
    "until": "until Hurt { Rush }",
    "rules": "rules Plan { rule escape { when Hurt then Flee } }",
    "rule": "rule escape priority 9 { when Hurt then Flee }",
    "evolve": "evolve tree for blue { fitness hp(blue) - hp(red) }",
    "measure": "measure survivors = count(blue) in 0..4",
    "choose": "choose Spears, Post",
    "keep": "keep 2 * Spears + 3 * Bows <= 14",
    "method": "method gp { population 100 }",
}
# Within `on strike` and `ability`.
_EFFECT_EXAMPLES = {
    "range": "range 4",
    "takes": "takes 10 ticks",
    "needs": "needs me.ammo > 0",
    "let": "let harm = me.damage - who.armour",
    "if": "if who.hp > 1 then who.hp -= 1",
    "for": "for each in enemies { each.hp -= 1 }",
}
_EFFECT_HINT = "an effect changes something, as in `who.hp -= 1`, or is an `if`, `for` or `let`"


@frozen
class _Scene:
    """`token` could not follow `taken`. What could is in `accepted`, as keywords and symbols if
    the grammar quotes them and otherwise as names of terminals."""

    start: str
    taken: list[Token]
    token: Token
    accepted: frozenset[str]

    @property
    def previous(self) -> Token:
        return self.taken[-1] if self.taken else self.token

    @property
    def touches_previous(self) -> bool:
        return bool(self.taken) and self.previous.end == self.token.start


def explain(reader: Reader, token: Token, end: int) -> Problem:
    """Why `reader` could not take `token`. The declaration seems to end at the offset `end`."""
    taken = [each for each in reader.taken if each.start < end]
    if token.start >= end:
        # The declaration was left unfinished, and the reader went on into the next.
        position = taken[-1].end if taken else token.start
        token = Token("$END", "", token.source, position, position, None)
    elif problem := causes.foreign_line(token.span):
        return problem
    elif token.type == "STRAY":
        return causes.stray_character(token.span)
    scene = _Scene(reader.start, taken, token, _accepted(reader.start, taken))
    return (
        _foreign_symbol(scene)
        or _malformed_number(scene)
        or _unclosed(scene, end)
        or _unknown_event(scene)
        or _unknown_unit(scene)
        or _misspelled_keyword(scene)
        or _unknown_node(scene)
        or _unquoted_path(scene)
        or _wrong_sign(scene)
        or _reserved_name(scene)
        or _point_without_at(scene)
        or _expected(scene)
    )


def _accepted(start: str, taken: list[Token]) -> frozenset[str]:
    spelling = {name: text for text, name in terminals().items()}
    return frozenset(spelling.get(name, name) for name in Trial(start, taken).accepted())


def _foreign_symbol(scene: _Scene) -> Problem | None:
    """Such as `=<`, which is cut into two tokens that each mean something."""
    token = scene.token
    if token.type == "PICTURE" or not token.text.strip():
        return None
    starts = [scene.previous.start] * scene.touches_previous + [token.start]
    found = (causes.foreign_symbol(token.source, start, token.start) for start in starts)
    return next(filter(None, found), None)


def _malformed_number(scene: _Scene) -> Problem | None:
    token, previous = scene.token, scene.previous
    source = token.source
    if previous.text == "," and (found := causes.comma_in_number(previous.span, in_brackets=False)):
        return found
    if previous.type == "NUMBER" and scene.taken and re.fullmatch("0[0-9]{2}", token.text[:3]):
        return Problem(token.span, "a number cannot hold a space", "write its digits together")
    if scene.touches_previous and previous.type == "NUMBER":
        if match := re.compile(r"[eE][-+]?[0-9]+|(_[0-9]+)+").match(source.text, token.start):
            what = "an underscore" if match[1] else "an exponent"
            span = Span(source, previous.start, match.end())
            return Problem(span, f"a number cannot hold {what}", "write out its digits")
        if token.type == "NAME" and "NAME" not in scene.accepted:
            return _unknown_unit(scene)
    if token.type == "NUMBER" and _only_names(scene) and _is_at(token, r"[0-9]+[^\W\d]"):
        return Problem(token.span, "a name cannot begin with a digit", "begin it with a letter")
    if token.text == "." and _is_at(token, r"\.[0-9]") and "NUMBER" in scene.accepted:
        return Problem(token.span, "a number needs a digit before its point", "write `0.5`, say")
    if previous.text == "." and len(scene.taken) > 1 and scene.taken[-2].type == "NUMBER":
        hint = "write a whole number as `5`, a decimal as `5.0` and a range as `5..8`"
        return Problem(previous.span, "this point does not belong to the number", hint)
    return None


def _unclosed(scene: _Scene, end: int) -> Problem | None:
    token = scene.token
    rest = [] if token.type == "$END" else tokenize(token.source, token.start, [])
    following = list(islice(takewhile(lambda each: each.start < end, rest), _LOOK_AHEAD))
    if len(following) == _LOOK_AHEAD or any(each.type == "STRAY" for each in following):
        return None
    if following:
        following[0].line_break = token.line_break
    return unclosed_bracket(scene.taken + following, token.start)


def _unknown_event(scene: _Scene) -> Problem | None:
    """Such as `on tick {`, where a mended bracket would only lead to the next error."""
    match scene.taken:
        case [first, event, *_] if first.text == "on" and event.text not in EVENTS:
            hint = f"for example: `{_EXAMPLES['on']}`; what a unit does by choice is an `ability`"
            return Problem(event.span, f"unknown event {_quoted(event)}", hint)
    return None


def _unquoted_path(scene: _Scene) -> Problem | None:
    """Such as `map arena.xml` or `use units.war`."""
    if not scene.taken or scene.taken[0].text not in ("use", "map"):
        return None
    first = scene.taken[0]
    path = re.compile(r"[ \t]+([\w./\\-]+\.[a-z]{3})\b").match(first.source.text, first.end)
    if path is None:
        return None
    span = Span(first.source, *path.span(1))
    return Problem(span, "a file's name stands in quotes", f'write `"{path[1][:80]}"`')


def _misspelled_keyword(scene: _Scene) -> Problem | None:
    """Find a word, at the error or just before it, such that a keyword like it mends the error."""
    first = max(0, len(scene.taken) - _LOOK_BACK)
    recent = [*scene.taken[first:], scene.token]
    trial = Trial(scene.start, scene.taken[:first])
    for index, word in enumerate(recent):
        if word.type == "NAME" or (word is scene.token and word.text.isalpha()):
            for keyword in _keywords_like(word.text):
                if _fits(trial.copy(), keyword, recent[index + 1 :]):
                    return _misspelled(word, keyword)
        trial.take(word.type)
    return None


def _keywords_like(word: str) -> list[str]:
    if word in BORROWED:
        return [BORROWED[word]]
    if word in KEYWORDS:
        return []
    close = causes.close_words(word, KEYWORDS)
    return [keyword for keyword in close if keyword != word]


def _fits(trial: Trial, keyword: str, following: list[Token]) -> bool:
    if not all(trial.take(terminals()[word]) for word in keyword.split()):
        return False
    for token in following:
        # After the keyword, the reader might have given the token another meaning.
        meanings = (_SPECIAL.get(token.text), terminals().get(token.text), token.type)
        meaning = next((each for each in meanings if each and trial.copy().take(each)), None)
        if meaning is None:
            return False
        trial.take(meaning)
    return True


def _misspelled(word: Token, keyword: str) -> Problem:
    if word.text.lower() == keyword:
        message = f"`{word.text}` has the wrong letter case"
        return Problem(word.span, message, f"keywords are in lower case: write `{keyword}`")
    if word.text in KEYWORDS:
        return Problem(word.span, f"`{word.text}` cannot stand here", f"did you mean `{keyword}`?")
    return Problem(word.span, f"unknown keyword `{word.text}`", f"did you mean `{keyword}`?")


def _unknown_node(scene: _Scene) -> Problem | None:
    """Such as `parallel { ... }`, `retry 3 { ... }` or `if Hurt { ... }`."""
    starts = [n + 1 for n, each in enumerate(scene.taken) if each.text in ("{", "}", ",", "\n")]
    first = starts[-1] if starts else 0
    word = [*scene.taken, scene.token][first]
    if not starts or "selector" not in _accepted(scene.start, scene.taken[:first]):
        return None
    has_block = _is_at(word, r"\w[^{}\n#]*\{")
    if word.text in ("when", "then", "else") or (
        word.text == "if" and (has_block or "else" in scene.accepted)
    ):
        hint = "a `sequence` of a condition and an action acts only when the condition holds"
        return Problem(word.span, f"a tree has no `{word.text}` node", hint)
    if not has_block or word.type != "NAME" or word.text in DECLARING or word is scene.token:
        return None
    if scene.token.text != "{" and (scene.previous is not word or scene.token.text in KEYWORDS):
        return None
    hint = "the nodes are `selector`, `sequence`, `not`, `repeat` and `until`"
    return Problem(word.span, f"a tree has no `{word.text}` node", hint)


def _unknown_unit(scene: _Scene) -> Problem | None:
    # In a `place`, the word passes as the name of an option, and the error comes later.
    recent = [*scene.taken[-3:], scene.token]
    for number, word in pairwise(recent):
        if number.type != "NUMBER" or word.type != "NAME" or not number.text[-1].isdigit():
            continue
        close = causes.close_words(word.text, _UNIT_WORDS, 0.85)
        message = f"unknown unit {_quoted(word)}"
        if word.text.lower() in UNITS:
            message = f"`{word.text}` has the wrong letter case"
        if close:
            return Problem(word.span, message, f"did you mean `{_UNIT_WORDS[close[0]]}`?")
        if word is scene.token and _is_at(word, r"\w+[ \t]*(?:[,)}#\n]|\Z)"):
            hint = "the units are ticks, km, m, s, deg, m/s and deg/s; cells and counts have none"
            return Problem(word.span, message, hint)
    return None


def _wrong_sign(scene: _Scene) -> Problem | None:
    token, accepted = scene.token, scene.accepted
    if token.text == "=" and "==" in accepted:
        return Problem(token.span, "`=` does not compare", "write `==`")
    if token.text == "==" and "=" in accepted:
        return Problem(token.span, "`==` compares, but this is a declaration", "write `=`")
    if token.text in ("=", ":") and scene.taken and scene.previous.text.isidentifier():
        if "NUMBER" in accepted:
            message = f"no `{token.text}` is needed after {_quoted(scene.previous)}"
            return Problem(token.span, message, "write the value straight after it")
        if token.text == ":" and "{" in accepted:
            return Problem(token.span, "a block does not begin with `:`", "put it in `{` and `}`")
    if token.text in COMPARISONS and {"and", "+"} <= accepted:
        hint = "join them with `and`, as in `1 < hp and hp < 3`"
        return Problem(token.span, "comparisons cannot be chained", hint)
    if token.text in ("if", "not") and {"NUMBER", "-"} <= accepted:
        message = f"`{token.text}` cannot follow {_quoted(scene.previous)}"
        return Problem(token.span, message, "put brackets round the expression that it begins")
    return None


def _reserved_name(scene: _Scene) -> Problem | None:
    token = scene.token
    if token.text not in RESERVED or not _only_names(scene):
        return None
    if scene.previous.text == "win":
        return None
    message = f"`{token.text}` is a reserved word, so it cannot be a name"
    return Problem(token.span, message, "choose another name")


def _point_without_at(scene: _Scene) -> Problem | None:
    """In `place Base (1, 2)`, the type and the point pass for a call that gives a count."""
    lines = [n for n, each in enumerate(scene.taken) if each.type == terminals()["place"]]
    words = scene.taken[lines[-1] + 1 :] if lines else []
    if len(words) < 3 or words[1].text != "(" or words[0].text in ("random", "("):
        return None
    if any(each.text in ("at", "in", "on", "\n") for each in words):
        return None
    message = "expected a name, `at`, `in` or `on`, found `(`"
    return Problem(words[1].span, message, f"for example: `{_EXAMPLES['place']}`")


def _only_names(scene: _Scene) -> bool:
    """Whether a name is due, and not as the start of a value or of an option after one."""
    return "NAME" in scene.accepted and not scene.accepted & {"NUMBER", "NEWLINE"}


def _expected(scene: _Scene) -> Problem:
    token = scene.token
    if scene.start == "declaration" and not scene.taken:
        return _no_declaration(token)
    wanted = _describe(scene)
    found = _quoted(token)
    if not token.text.strip():
        found = "the end of the line" if scene.start == "declaration" else "nothing more"
    if token.text in CLOSERS and scene.accepted & {"$END", "NEWLINE"}:
        return _closes_nothing(token)
    return Problem(token.span, f"expected {wanted}, found {found}", _hint(scene))


def _no_declaration(token: Token) -> Problem:
    if token.text in CLOSERS:
        return _closes_nothing(token)
    if token.text in _HOMES:
        hint = "move it there, or look for a `}` too many above"
        return Problem(token.span, f"`{token.text}` belongs in {_HOMES[token.text]}", hint)
    hint = "a declaration begins with a word such as `use`, `unit`, `side`, `tree` or `evolve`"
    if _is_at(token, r"\w+[ \t]*="):
        hint = "a constant begins with `let`"
    elif token.source.text.endswith((",", ", "), 0, token.start):
        hint = "a comma ends a declaration, so each `use` has one module and each `let` one value"
    return Problem(token.span, f"expected a declaration, found {_quoted(token)}", hint)


def _closes_nothing(token: Token) -> Problem:
    return Problem(token.span, f"this `{token.text}` closes nothing", "delete it")


def _describe(scene: _Scene) -> str:
    accepted = set(scene.accepted)
    if "selector" in accepted:
        return "a kind of node" if "and" in accepted else "a node of the tree"
    if {"NUMBER", "-", "true"} <= accepted:
        return "a value"
    if {"for", "true"} <= accepted:
        return "an effect"
    if accepted & {"$END", "NEWLINE"} and "{" not in accepted:
        return "the end of the value" if scene.start == "expression" else "a line break or a comma"
    if "measure" in accepted:
        return "an option, such as `from` or `fitness`"
    accepted = accepted - _OPERATORS if "+" in accepted else accepted - {"("} or accepted
    phrases = {"NAME": "a name", "NUMBER": "a number", "TEXT": "a quoted text", "BOUNDS_IN": "`in`"}
    options = [phrase for name, phrase in phrases.items() if name in accepted]
    options += [f"`{each}`" for each in sorted(accepted) if not each.isupper()]
    *others, last = options or ["an operator"]
    return f"{', '.join(others)} or {last}" if others else last


def _hint(scene: _Scene) -> str | None:
    token, accepted = scene.token, scene.accepted
    if "else" in accepted and "}" not in accepted:
        return "an `if` needs both `then` and `else`"
    if token.type == "NAME" and "TEXT" in accepted and "NAME" not in accepted:
        return f'put it in quotes: `"{token.text[:20]}"`'
    if token.text == "-" and scene.touches_previous and scene.previous.type == "NAME":
        return "a name cannot hold `-`, so write `_`"
    if token.text in ("and", "or") and "LIST_COMMA" in accepted:
        return "put a comma between the items of a list"
    if "selector" in accepted or not scene.taken:
        return None
    if token.text in DECLARING and "}" in accepted:
        return "a declaration cannot stand inside a block"
    if "+=" in accepted:
        return _EFFECT_HINT
    declaring = scene.taken[0]
    if declaring.text in ("on", "ability", "every") and any(
        each.text == "{" for each in scene.taken
    ):
        return _example(_last_line(scene), _EFFECT_EXAMPLES) or _EFFECT_HINT
    # Within a declaration, `on` names a letter of the map and is no `on strike`.
    keywords = [each for each in _last_line(scene) if each.text != "on"]
    return _example([*keywords, declaring], _EXAMPLES)


def _last_line(scene: _Scene) -> Iterator[Token]:
    """The tokens of the line so far, backwards."""
    return takewhile(lambda each: each.type != "NEWLINE", reversed(scene.taken))


def _example(tokens: Iterable[Token], examples: Mapping[str, str]) -> str | None:
    """That of the first keyword to have one."""
    found = (
        examples[each.text] for each in tokens if each.type != "NAME" and each.text in examples
    )
    return next((f"for example: `{example}`" for example in found), None)


def _is_at(token: Token, pattern: str) -> bool:
    return re.compile(pattern).match(token.source.text, token.start) is not None


def _quoted(token: Token) -> str:
    if token.type == "PICTURE":
        return "a map"
    return f"`{token.text}`" if len(token.text) <= 40 else f"`{token.text[:37]}...`"
