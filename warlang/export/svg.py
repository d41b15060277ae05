"""A controller as a picture. It grows to the right, so each leaf has a line and reads in order."""

from collections.abc import Mapping, Sequence
from html import escape
from typing import NamedTuple

from warlang.export.looks import EDGE, FAINT_INK, INK, look_of
from warlang.export.outline import RULE_KINDS, SYMBOLS, Part, by_priority, outline
from warlang.export.teams import Exported, members_of
from warlang.grammar.characters import visible, width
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
GREYED_OPACITY = 0.55


class Remark(NamedTuple):
    """What a replay says of an action or a rule."""

    text: str
    is_greyed: bool


def to_svg(exported: Exported) -> str:
    """A team's members are one below another."""
    return picture([(each.heading, outline(each.controller)) for each in members_of(exported)])


def picture(
    controllers: Sequence[tuple[str, Part]], remarks: Mapping[int, Remark] | None = None
) -> str:
    """Draw each root under its heading. `remarks` go beside parts, by their numbers."""
    sheet = _Sheet(remarks or {})
    for heading, root in controllers:
        sheet.write_heading(heading)
        if root.kind is Kind.RULES:
            sheet.write_rules(root)
        else:
            sheet.marks.append(sheet.branch(root, MARGIN)[0])
    sheet.write_key({part.kind for _, root in controllers if root.children for part in root.walk()})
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


def box_width(lines: tuple[str, ...]) -> int:
    return max(map(text_width, lines)) + 2 * PADDING_ACROSS


def box_height(lines: tuple[str, ...]) -> int:
    return LINE * len(lines) + 2 * PADDING_DOWN


def text_at(x: float, y: float, text: str, style: str = "") -> str:
    return f'<text x="{x:g}" y="{y + BASELINE:g}"{style}>{escape(visible(text))}</text>'


def box(kind: Kind, lines: tuple[str, ...], x: int, top: float, across: int) -> str:
    look, down = look_of(kind), box_height(lines)
    dashes = ' stroke-dasharray="4 2"' * look.is_dashed
    marks = [
        f'<rect class="{kind.name.lower()}" x="{x}" y="{top:g}" width="{across}" height="{down}" '
        f'fill="{look.fill}" '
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

    def __init__(self, remarks: Mapping[int, Remark]) -> None:
        self.remarks = remarks
        self.marks: list[str] = []
        self.right = self.bottom = MARGIN

    def write_heading(self, heading: str) -> None:
        top = self.bottom + (LINE if self.marks else 0)
        self.marks.append(text_at(MARGIN, top, heading, ' font-weight="bold"'))
        self.right = max(self.right, MARGIN + text_width(heading))
        self.bottom = top + LINE + MARGIN

    def write_rules(self, base: Part) -> None:
        across = max((box_width(rule.lines) for rule in base.children), default=0)
        for rule in by_priority(base.children):
            self.marks.append(f"<g>{self.leaf(rule, MARGIN, across)[0]}</g>")

    def write_key(self, kinds: set[Kind]) -> None:
        x, top, room = MARGIN, self.bottom + MARGIN, max(self.right, LEAST_KEY_WIDTH)
        for kind in (kind for kind in SAMPLES if kind in kinds):
            sample, meaning = (SAMPLES[kind],), look_of(kind).meaning
            across, down = box_width(sample), box_height(sample)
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
        """Its marks, and the y of its middle."""
        top, down, end = self.bottom, box_height(part.lines), x + across
        marks = box(part.kind, part.lines, x, top, across)
        if remark := self.remarks.get(part.number):
            style = f' class="remark" fill="{FAINT_INK}"'
            marks += text_at(end + GAP_DOWN, top + PADDING_DOWN, remark.text, style)
            opacity = f' opacity="{GREYED_OPACITY}"' * remark.is_greyed
            marks = f'<g data-node="{part.number}"{opacity}>{marks}</g>'
            end += GAP_DOWN + text_width(remark.text)
        self.right, self.bottom = max(self.right, end), top + down + GAP_DOWN
        return marks, top + down / 2

    def branch(self, part: Part, x: int) -> tuple[str, float]:
        across, down = box_width(part.lines), box_height(part.lines)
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
