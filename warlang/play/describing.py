"""What the page is told: about the scenario, the game as it stands, and how it ended."""

from typing import Any

from attrs import asdict

from warlang.compiler.check.control.offers import Prospect
from warlang.compiler.productions import Cells, Parameter, Steps
from warlang.compiler.wording import UNITS, base_unit, show
from warlang.games.controllers import assigned_controller
from warlang.games.results import Result
from warlang.grammar.layout import comment_on
from warlang.grammar.printer import print_expression
from warlang.play.frames import frame_of
from warlang.play.goal import Goal
from warlang.play.orders import BASICS, BY_NUMBER, Offer, Orders
from warlang.play.session import Ending, Session
from warlang.play.standing import BY_ORDER
from warlang.report.replay import names
from warlang.report.replay.data import scene_data
from warlang.runtime.worlds.registry import vocabulary_of
from warlang.runtime.worlds.setup import Setup, UnitType
from warlang.runtime.worlds.types import Sort, fits

MOST_LISTED = 50  # of a number's values. With more, it is typed in
STATS_SHOWN = ("damage", "range", "move", "attack", "sight", "cost", "radar", "speed")


def briefing(session: Session) -> dict[str, Any]:
    """It holds for a whole game."""
    game, orders, side = session.game, session.orders, session.side
    setup, goal = game.model.setup, Goal(game.model, orders.scope)
    lineup = game.lineup.assignments
    return {
        "title": names.file_name(session.model),
        "stem": session.stem,
        "about": session.about,
        "side": side,
        "seed": str(game.seed),
        "opponent": session.opponents[0].name,
        "learns": session.learns,
        "hasSecrets": game.witness.has_secrets,
        "limit": int(setup.limit),
        "mayDraw": not goal.is_won_at_limit,
        "wins": goal.ways_to_win(side),
        "losses": goal.ways_to_win(1 - side),
        "scene": scene_data(setup),
        "stats": [stats_of(setup, each) for each in setup.types],
        "ranges": [each.stats.get("range", 0) for each in setup.types],
        "obeys": sorted({each.type for each in setup.squads if each.side == side}),
        "controllers": [
            assigned_controller(game.model, each).name if each.side == side else None
            for each in lineup
        ],
        "reflexes": [
            assigned_controller(game.model, each.assignment).name
            for each in game.model.code.reflexes
        ],
        "byOrder": BY_ORDER,
        "byNumber": {sort.value: orders.names.get(name) for sort, name in BY_NUMBER.items()},
        "menu": [entry(orders, each) for each in orders.offers.values()],
    }


def stats_of(setup: Setup, type: UnitType) -> str:
    units = {each.name: base_unit(each.type) for each in vocabulary_of(setup.world).stats}
    units["radar"] = "km"
    shown = (name for name in STATS_SHOWN if name in type.stats)
    return ", ".join(f"{name} {show(type.stats[name], units[name])}" for name in shown)


def entry(orders: Orders, offer: Offer) -> dict[str, Any]:
    declaration = orders.scope.names.symbols[offer.name].declaration
    basic = next((each for each in BASICS if orders.is_basic(offer.name, each)), None)
    parameters = [parameter(orders, offer, each) for each in offer.parameters]
    if basic == "MoveTo" and orders.model.setup.terrain is None:
        parameters = [{"name": "place", "picks": ["place"], "options": []}]
    is_own = declaration.span.source.name == orders.scenario.name
    kind = "Controllers" if offer.name in orders.controllers.signatures else "Actions"
    return {
        "name": offer.name,
        "label": BASICS[basic][0] if basic else offer.name,
        "group": None if basic else f"{kind} of {'this file' if is_own else 'the library'}",
        "isAbility": orders.is_ability(offer.name),
        "about": " ".join(map(str.strip, comment_on(declaration.span))),
        "types": sorted(offer.types),
        "parameters": parameters,
    }


def parameter(orders: Orders, offer: Offer, asked: Parameter) -> dict[str, Any]:
    """`picks` has what a click may choose for it. Each option has the types that it suits."""
    domain, types = asked.domain, sorted(offer.types)
    found: dict[str, Any] = {"name": asked.name, "picks": [], "options": []}
    if domain is None:
        sorts = [each for each in BY_NUMBER if fits(each, asked.offered_type)]
        options = [(each.name, types) for each in orders.targets if each.result in sorts]
        options += [(t.name, types) for t in orders.targets if t.result is Sort.UNIT is asked.type]
        return found | {"picks": [each.value for each in sorts], "options": options}
    if isinstance(domain.values, Cells):
        return found | {"picks": ["place"]}
    if isinstance(steps := domain.values, Steps) and domain.count > MOST_LISTED:
        ends = (float(each / UNITS[domain.unit][1]) for each in (steps.low, steps.high, steps.step))
        return found | {"range": [*ends], "unit": domain.unit or ""}
    for value in map(domain.at, range(domain.count)):
        able = types
        if asked.type is Sort.UNIT_TYPE and offer.name in orders.scope.primitives:
            known, body = (
                {offer.parameters.index(asked): int(value)},
                orders.scope.primitives[offer.name].body,
            )
            able = [
                n for n in types if Prospect(n, orders.model.setup.types[n], known).value(body) != 0
            ]
        found["options"].append((print_expression(domain.literal(value)), able))
    return found


def standing(session: Session) -> dict[str, Any]:
    game, ending = session.game, session.ending
    return {
        "number": session.number,
        "game": frame_of(game),
        "orders": {id: [text, game.places.get(id)] for id, text in game.texts.items() if text},
        "given": game.given,
        "toCome": len(game.log) - game.given,
        "ending": ending and ending_of(session, ending),
    }


def ending_of(session: Session, ending: Ending) -> dict[str, Any]:
    setup, goal = session.game.model.setup, Goal(session.game.model, session.orders.scope)
    own, result = setup.sides[session.side], ending.result

    def verdict(result: Result) -> str:
        return "draw" if result.winner is None else "win" if result.winner == own else "loss"

    def row(commander: str, opponent: str, result: Result) -> list[str]:
        left = [sum(unit.side == side for unit in result.units) for side in (own, other)]
        length = names.duration(setup, result.ticks)
        commander += f" against {opponent}" * (len(session.opponents) > 1)
        return [commander, verdict(result), length, "{} to {}".format(*left)]

    other, line = setup.sides[1 - session.side], int(session.game.stepped.game["win_line"])
    by_line = result.reason == "win_line" and result.winner
    drawn = zip(setup.ranges, result.choices, strict=True)
    return {
        "verdict": verdict(result),
        "why": f"{result.verdict} after {names.duration(setup, result.ticks)}: "
        + (goal.line(line) if by_line else result.explanation),
        "values": ", ".join(f"{each.name} = {each.text(choice)}" for each, choice in drawn),
        "rows": [row("you", session.opponents[0].name, result), *(row(*e) for e in ending.others)],
        "changes": [asdict(each) for each in ending.changes],
        "tally": [verdict(each.result) for each in session.endings.values()],
        "folder": session.folder and session.folder.path and str(session.folder.path),
    }
