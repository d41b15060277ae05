"""What characters look like on a screen."""

import unicodedata

# Letters and marks by their category, but blank on the screen.
_BLANK_LETTERS = frozenset("\u034f\u115f\u1160\u17b4\u17b5\u2800\u3164\uffa0")
# No name or row of a map is longer, and sorting a long run of accents takes quadratic time.
_LONGEST_COMPOSED = 2_048


def is_invisible(character: str) -> bool:
    """Whether the character draws nothing, or tells a terminal what to do. Spaces are visible."""
    return (
        unicodedata.category(character) in ("Cc", "Cf", "Cs", "Zl", "Zp")
        or character in _BLANK_LETTERS
        or "\ufe00" <= character <= "\ufe0f"
    )


def composed(text: str) -> str:
    """Accents joined to their letters, so that text that looks the same is the same."""
    return unicodedata.normalize("NFC", text) if len(text) <= _LONGEST_COMPOSED else text


def describe(character: str) -> str:
    """Such as `U+200B ZERO WIDTH SPACE`."""
    return f"U+{ord(character):04X} {unicodedata.name(character, '')}".rstrip()


def visible(text: str) -> str:
    """The text as it is safe to show, with a code such as `<U+001B>` for what is invisible."""
    if text.isascii() and text.isprintable():
        return text
    return "".join(f"<U+{ord(each):04X}>" if is_invisible(each) else each for each in text)


def width(text: str) -> int:
    """The columns that visible text takes in a terminal."""
    return sum(
        2 if unicodedata.east_asian_width(each) in "WF" else 1
        for each in text
        if unicodedata.category(each) not in ("Mn", "Me")
    )
