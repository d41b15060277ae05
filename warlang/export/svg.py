"""A controller as a picture. It grows to the right, so each leaf has a line and reads in order."""

from collections.abc import Mapping
from html import escape

from warlang.export.looks import EDGE, FAINT_INK, INK, look_of
from warlang.export.outline import RULE_KINDS, SYMBOLS, Part, by_priority, heading, outline
from warlang.games.controllers import Controller
from warlang.grammar.errors.characters import visible, width
from warlang.runtime.program.controller import Kind

# With a fixed-width font, the size of a text is known without measuring it.
FONT = "ui-monospace, SFMono-Regular, Menlo, Consolas, 'DejaVu Sans Mono', monospace"
FONT_SIZE, COLUMN, LINE, BASELINE = 12, 7.25, 16, 12
PADDING_ACROSS, PADDING_DOWN = 8, 3
GAP_ACROSS, GAP_DOWN, MARGIN = 16, 5, 8
# What stands for each kind in the key.
SAMPLES = {**SYMBOLS, Kind.REPEAT: "×n", Kind.CONDITION: "  ", Kind.ACTION: "  ", Kind.TREE: "  "}
LEAST_KEY_WIDTH = 260
# A taller branch has its node at the top, where a reader starts, and not far down in the middle.
TALLEST_CENTRED = 280


def to_svg(controller: Controller) -> str:
    root = outline(controller.model, controller.node, controller.name)
    return picture(root, title=heading(controller.node, controller.name))


def picture(root: Part, *, title: str | None = None, fired: Mapping[int, int] | None = None) -> str:
    """`fired` has a count to write beside each action or rule, by its number."""
    sheet = _Sheet(fired)
    if title:
        sheet.write_title(title)
    if root.kind is Kind.RULES:
        sheet.write_rules(root)
    else:
        sheet.marks.append(sheet.branch(root, MARGIN)[0])
        sheet.write_key({part.kind for part in root.walk() if root.children})
    across, down = round(sheet.right + MARGIN), round(sheet.bottom + MARGIN - GAP_DOWN)
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{across}" height="{down}" '
        f'viewBox="0 0 {across} {down}" font-family="{FONT}" font-size="{FONT_SIZE}" '
        f'fill="{INK}">\n<rect width="100%" height="100%" fill="#fff"/>\n'
        + "\n".join(sheet.marks)
        + "\n</svg>\n"
    )


def text_width(text: str) -> int:
    return round(COLUMN * (len(text) if text.isascii() else width(visible(text))))


def size_of(lines: tuple[str, ...]) -> tuple[int, int]:
    return max(map(text_width, lines)) + 2 * PADDING_ACROSS, LINE * len(lines) + 2 * PADDING_DOWN


def text_at(x: float, y: float, text: str, style: str = "") -> str:
    return f'<text x="{x:g}" y="{y + BASELINE:g}"{style}>{escape(visible(text))}</text>'


def box(kind: Kind, lines: tuple[str, ...], x: int, top: float, across: int) -> str:
    look, down = look_of(kind), LINE * len(lines) + 2 * PADDING_DOWN
    dashes = ' stroke-dasharray="4 2"' * look.is_dashed
    marks = [
        f'<rect x="{x}" y="{top:g}" width="{across}" height="{down}" fill="{look.fill}" '
        f'stroke="{look.stroke}" rx="{down // 2 if look.is_round else 2}"{dashes}/>'
    ]
    for row, line in enumerate(lines):
        style = ' font-weight="bold"' * (kind in RULE_KINDS and row == 0)
        # SVG drops the spaces that indent a line.
        left = x + PADDING_ACROSS + text_width(line) - text_width(line.lstrip())
        marks.append(text_at(left, top + PADDING_DOWN + row * LINE, line.lstrip(), style))
    return "".join(marks)


class _Sheet:
    """It fills from the top. `right` and `bottom` bound what is drawn so far."""

    def __init__(self, fired: Mapping[int, int] | None) -> None:
        self.fired = fired
        self.marks: list[str] = []
        self.right = self.bottom = MARGIN

    def write_title(self, title: str) -> None:
        self.marks.append(text_at(MARGIN, self.bottom, title, ' font-weight="bold"'))
        self.right, self.bottom = MARGIN + text_width(title), self.bottom + LINE + MARGIN

    def write_rules(self, base: Part) -> None:
        across = max((size_of(rule.lines)[0] for rule in base.children), default=0)
        for rule in by_priority(base.children):
            self.marks.append(f"<g>{self.leaf(rule, MARGIN, across)[0]}</g>")

    def write_key(self, kinds: set[Kind]) -> None:
        x, top, room = MARGIN, self.bottom + MARGIN, max(self.right, LEAST_KEY_WIDTH)
        for kind in (kind for kind in SAMPLES if kind in kinds):
            sample, meaning = (SAMPLES[kind],), look_of(kind).meaning
            across, down = size_of(sample)
            length = across + GAP_DOWN + text_width(meaning)
            if x + length > room:
                x, top = MARGIN, top + down + GAP_DOWN
            word = text_at(x + across + GAP_DOWN, top + PADDING_DOWN, meaning)
            self.marks.append(
                f'<g fill="{FAINT_INK}">{box(kind, sample, x, top, across)}{word}</g>'
            )
            self.right, self.bottom = max(self.right, x + length), top + down + GAP_DOWN
            x += length + GAP_ACROSS

    def leaf(self, part: Part, x: int, across: int) -> tuple[str, float]:
        """Its marks, and the height of its middle."""
        top, down, end = self.bottom, size_of(part.lines)[1], x + across
        marks = box(part.kind, part.lines, x, top, across)
        if self.fired is not None and part.number in self.fired:
            count = self.fired[part.number]
            label, style = f"{count:,}×", f' class="count" fill="{FAINT_INK}"'
            marks += text_at(end + GAP_DOWN, top + PADDING_DOWN, label, style)
            marks = f'<g data-node="{part.number}" data-fired="{count}">{marks}</g>'
            end += GAP_DOWN + text_width(label)
        self.right, self.bottom = max(self.right, end), top + down + GAP_DOWN
        return marks, top + down / 2

    def branch(self, part: Part, x: int) -> tuple[str, float]:
        across, down = size_of(part.lines)
        if not part.children:
            return self.leaf(part, x, across)
        children = [self.branch(child, x + across + GAP_ACROSS) for child in part.children]
        first, last, half = children[0][1], children[-1][1], GAP_ACROSS // 2
        middle = round((first + last) / 2) if last - first <= TALLEST_CENTRED else first
        # Each edge is grouped with its child, so that a page can light the way to a leaf.
        edges = "".join(
            f'<g class="way"><path d="M{x + across} {middle}h{half}V{y:g}h{half}" fill="none" '
            f'stroke="{EDGE}"/>{marks}</g>\n'
            for marks, y in children
        )
        return edges + box(part.kind, part.lines, x, middle - down / 2, across), middle
