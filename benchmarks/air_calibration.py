"""The criteria on which the air world and its starter rules were frozen. It takes about a minute.

The starter bases should win roughly half of their encounters, and clearly more than random or
weakened ones. No single rule should win half, and mirrored sides should win equally often.
"""

import numpy as np
from attrs import evolve
from harness import EXAMPLES, make_parser, size

import warlang
from warlang.compiler.genetics.typed_grammar import Symbol, TypedGrammar
from warlang.evolution.breeding.breeder import Breeder
from warlang.runtime.program.controller import Kind

ALL_TACTICS = ("Default", "DefaultAlt", "Evasive", "EvasiveAlt", "CloseRange", "CloseRangeAlt")
TACTICS = size(ALL_TACTICS, ALL_TACTICS[:1])
ROLES = ("lead", "wingman")
CONSTANTS = "size 6, weight 100, clip 1..1000, gain 100, loss 50, even 0.5"
EPISODES = size(30, 1)
RANDOM_TEAMS = size(10, 1)
SINGLE_RULE_ENCOUNTERS = size(150, 1)
MIRRORED_GAMES = size(20_000, 10)

MIRROR = """
use air_tactics
side blue {
  place Guard at (random(60..100 km), random(-20..20 km)) heading random(-60..60 deg)
  control Evasive
}
side red {
  place Guard at (random(140..180 km), random(-20..20 km)) heading random(120..240 deg)
  control Evasive
}
"""


def scenario() -> warlang.Scenario:
    text = (EXAMPLES / "air.war").read_text("utf-8")
    text = text.replace("learn blue {", "learn blue {\n" + CONSTANTS)
    return warlang.loads("use air_starter\n" + text)


def wins(air, team, episodes: int, encounters: int = 250) -> np.ndarray:
    """bool[tactic, episode, encounter]"""
    budget = {"episodes": episodes, "encounters": encounters, "workers": 1}
    return np.array(
        [
            air.learn(controllers=team, against=tactic, seed=seed, **budget).wins
            for seed, tactic in enumerate(TACTICS)
        ]
    )


def with_rules(base: warlang.Controller, rules) -> warlang.Controller:
    fallbacks = [rule for rule in base.node.children if rule.production == Kind.FALLBACK]
    return evolve(base, node=evolve(base.node, children=(*rules, *fallbacks)))


def main() -> None:
    make_parser(__doc__).parse_args()
    air = scenario()
    for kind in ("Starter", "Weakened"):
        won = wins(air, {role: role.title() + kind for role in ROLES}, EPISODES)
        by_tactic = ", ".join(f"{ratio:.2f}" for ratio in won[..., 200:].mean(axis=(1, 2)))
        print(f"{kind} bases: {won[..., 0].mean():.2f} in the first encounter")
        print(f"  {won[..., 200:].mean():.2f} in encounters 201 to 250 ({by_tactic})")

    starters = [air.controller(role.title() + "Starter") for role in ROLES]
    breeder, ratios = Breeder(TypedGrammar(air.model)), []
    for index in range(RANDOM_TEAMS):
        rules = [breeder.grow(Symbol.RULE, 100 * index + number) for number in range(63)]
        bases = with_rules(starters[0], rules[:31]), with_rules(starters[1], rules[31:])
        ratios.append(wins(air, dict(zip(ROLES, bases, strict=True)), 2)[..., 200:].mean())
    print(f"Random bases: {np.mean(ratios):.2f}, and at best {max(ratios):.2f}")

    # Firing needs a lock, so alone no rule can win. Each is also tried with one that locks.
    named = {rule.children: rule for base in starters for rule in base.node.children[:-1]}
    pursue = next(rule for rule in named.values() if rule.label == "pursue")
    for title, company in (("single rule", ()), ("rule beside `pursue`", (pursue,))):
        teams = ((r.label, with_rules(starters[0], (r, *company))) for r in named.values())
        ratio, name = max(
            (wins(air, {"blue": base}, 1, SINGLE_RULE_ENCOUNTERS).mean(), label)
            for label, base in teams
        )
        print(f"Best {title}, given to both blues: {ratio:.2f} ({name})")

    mirrored = warlang.loads(MIRROR).play_games(MIRRORED_GAMES, seed=1, workers=1)
    print(f"Mirrored, one against one: blue wins {mirrored.wins:,} and red {mirrored.losses:,}")


if __name__ == "__main__":
    main()
