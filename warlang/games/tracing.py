"""Which leaf or rule gave each order of a game, and how often each one did."""

from collections.abc import Iterator
from typing import Any

from warlang.games.recording import NO_ORDER, Recording

NOTHING = "no leaf or rule"


def givers(recording: Recording) -> list[dict[int, str]]:
    return [
        recording.order_givers(assignment)
        for assignment in range(len(recording.lineup.assignments))
    ]


def decisions(recording: Recording) -> Iterator[dict[str, Any]]:
    setup, names = recording.model.setup, givers(recording)
    for each in recording.decisions():
        unit = setup.placements[each.unit]
        yield {
            "time": each.time,
            "unit": each.unit,
            "side": setup.sides[unit.side],
            "type": setup.types[unit.type].name,
            "order": each.action,
            "from": names[each.assignment].get(each.node),
        }


def counts(recording: Recording) -> Iterator[dict[str, Any]]:
    """Leaves and rules that never fired are there too, with a count of 0."""
    for index, names in enumerate(givers(recording)):
        assignment = recording.lineup.assignments[index]
        group = {"side": recording.model.setup.sides[assignment.side], "group": assignment.name}
        for node in (*names, NO_ORDER):
            if node != NO_ORDER or recording.fired[index, node]:
                yield group | {"from": names.get(node), "count": recording.fired[index, node]}


def as_records(recording: Recording) -> dict[str, object]:
    return {"trace": list(decisions(recording)), "fired": list(counts(recording))}


def as_lines(recording: Recording) -> Iterator[str]:
    setup = recording.model.setup
    width = max(len(f"{setup.sides[u.side]} {setup.types[u.type].name}") for u in setup.placements)
    yield f"{'time':>6}  {'id':>4}  {'unit':<{width}}  {'order':<8}  from"
    for each in decisions(recording):
        who, order = f"{each['side']} {each['type']}", each["order"] or "-"
        cause = each["from"] or NOTHING
        yield f"{each['time']:>6}  {each['unit']:>4}  {who:<{width}}  {order:<8}  {cause}"
    heading = None
    for each in counts(recording):
        group = ".".join(dict.fromkeys((each["side"], each["group"])))
        if group != heading:
            heading = group
            yield f"\nOrders of {group}"
        yield f"{each['count']:>6}  {each['from'] or NOTHING}"
    yield ""
