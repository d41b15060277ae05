"""Controllers as a graph for Graphviz."""

from warlang.export.looks import EDGE, INK, look_of
from warlang.export.outline import RULE_KINDS, Part, by_priority, outline
from warlang.export.teams import Exported, members_of
from warlang.runtime.program.controller import Kind

# With more leaves than this, a tree drawn downwards is too wide for a page.
MOST_LEAVES_ACROSS = 8


def to_dot(exported: Exported) -> str:
    """Each member of a team is a cluster."""
    members = members_of(exported)
    roots = [outline(member.controller) for member in members]
    parts = [part for root in roots for part in root.walk()]
    names = {part: f"n{number}" for number, part in enumerate(parts)}
    has_rules = any(root.kind is Kind.RULES for root in roots)
    is_narrow = not has_rules and sum(not part.children for part in parts) <= MOST_LEAVES_ACROSS
    title = escaped(members[0].heading) if len(members) == 1 else ""
    lines = [
        f'graph [label="{title}", labelloc=t, fontname=Helvetica, ordering=out, '
        f"rankdir={'TB' if is_narrow else 'LR'}, nodesep=0.15, ranksep=0.35]",
        f'node [fontname=Helvetica, fontcolor="{INK}", fontsize=11, height=0.3, width=0.3]',
        f'edge [arrowhead=none, color="{EDGE}"]',
    ]
    for number, (member, root) in enumerate(zip(members, roots, strict=True)):
        body = statements(root, names)
        if len(members) > 1:
            style = f'graph [label="{escaped(member.heading)}", color="{EDGE}"]'
            body = block(f"subgraph cluster{number}", [style, *body])
        lines += body
    name = ", ".join(member.controller.name for member in members)
    return "\n".join(block(f'digraph "{escaped(name)}"', lines)) + "\n"


def statements(root: Part, names: dict[Part, str]) -> list[str]:
    lines = []
    for part in root.walk():
        children = by_priority(part.children) if part.kind is Kind.RULES else part.children
        lines.append(f"{names[part]} [{attributes(part)}]")
        lines += [f"{names[part]} -> {names[child]}" for child in children]
    return lines


def block(head: str, lines: list[str]) -> list[str]:
    return [f"{head} {{", *(f"  {line}" for line in lines), "}"]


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
