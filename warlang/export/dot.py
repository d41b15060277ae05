"""A controller as a graph for Graphviz."""

from warlang.export.looks import EDGE, INK, look_of
from warlang.export.outline import RULE_KINDS, Part, by_priority, heading, outline
from warlang.games.controllers import Controller
from warlang.runtime.program.controller import Kind

# With more leaves than this, a tree drawn downwards is too wide for a page.
MOST_LEAVES_ACROSS = 8


def to_dot(controller: Controller) -> str:
    root = outline(controller.model, controller.node, controller.name)
    names = {part: f"n{number}" for number, part in enumerate(root.walk())}
    is_narrow = controller.is_tree and sum(not p.children for p in names) <= MOST_LEAVES_ACROSS
    title = escaped(heading(controller.node, controller.name))
    lines = [
        f'graph [label="{title}", labelloc=t, fontname=Helvetica, ordering=out, '
        f"rankdir={'TB' if is_narrow else 'LR'}, nodesep=0.15, ranksep=0.35]",
        f'node [fontname=Helvetica, fontcolor="{INK}", fontsize=11, height=0.3, width=0.3]',
        f'edge [arrowhead=none, color="{EDGE}"]',
    ]
    for part, name in names.items():
        children = by_priority(part.children) if part.kind is Kind.RULES else part.children
        lines.append(f"{name} [{attributes(part)}]")
        lines += [f"{name} -> {names[child]}" for child in children]
    body = "".join(f"  {line}\n" for line in lines)
    return f'digraph "{escaped(controller.name)}" {{\n{body}}}\n'


def attributes(part: Part) -> str:
    look, ending = look_of(part.kind), r"\l" if part.kind in RULE_KINDS else ""
    label = "".join(escaped(line) + ending for line in part.lines)
    return (
        f'label="{label}", shape={"ellipse" if look.is_round else "box"}, '
        f'style="filled{",dashed" * look.is_dashed}", fillcolor="{look.fill}", '
        f'color="{look.stroke}"'
    )


def escaped(text: str) -> str:
    return text.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")
