"""The language's three promises, over random stats, terrains and abilities."""

import random
from collections import Counter

import numpy as np
import pytest
from grid.grid_games import evaluator_of
from grid.random_rules import random_rules, random_scenario

from warlang.compiler.frontend import model_from_text
from warlang.compiler.genetics.typed_grammar import TypedGrammar
from warlang.compiler.genetics.writer import controller_text
from warlang.evolution.breeding.breeder import Breeder
from warlang.grammar.formatter import format_source
from warlang.grammar.source import Source
from warlang.runtime.evaluation.evaluator import NOBODY, Evaluator
from warlang.runtime.evaluation.matches import every_match
from warlang.runtime.program.controller import Kind, Node
from warlang.runtime.program.genome import Genomes, decode, encode
from warlang.runtime.worlds.grid.events import Event

RULE_SETS, SCENARIOS, TEAMS = range(4), 12, 12
HARM, HELP, REST = range(3)


def scenarios(number):
    rng = random.Random(number)
    rules = random_rules(rng)
    return [random_scenario(rng, rules) for _ in range(SCENARIOS)]


def grown(model, seed):
    return [decode(each) for each in Breeder(TypedGrammar(model)).sample(TEAMS, seed, (1, 4))]


def played(model, teams, shortcuts=True):
    lineups, genomes = model.plan.lineups, Genomes.of([encode(each) for each in teams])
    evaluator = Evaluator(model.setup, model.code, lineups, workers=1, shortcuts=shortcuts)
    return evaluator.play(genomes, [1, 2, 3], survivors=True)


@pytest.mark.parametrize("number", RULE_SETS)
def test_shortcuts_change_no_game(number):
    for text in scenarios(number):
        model = model_from_text(text)
        teams = grown(model, number)
        quick, stepped = played(model, teams), played(model, teams, shortcuts=False)
        for name in ("ticks", "winner", "scores"):
            assert np.array_equal(quick.outcomes[name], stepped.outcomes[name]), text
        assert np.array_equal(quick.survivors, stepped.survivors), text
        assert np.isfinite(quick.outcomes["scores"]).all(), text


@pytest.mark.parametrize("number", RULE_SETS)
def test_effects_touch_only_whom_they_name_and_keep_within_bounds(number):
    seen = Counter()
    for text in scenarios(number):
        model = model_from_text(text)
        placed, types, cause = model.setup.placements, model.setup.types, None
        events = (
            evaluator_of(model)
            .record_match(NOBODY, every_match([0], 1, [number]).ravel(), None)[0]
            .tolist()
        )
        for time, kind, who, values in events:
            seen[kind] += 1
            if kind == Event.ABILITY:
                target, ability = int(values[2]), int(values[3])
                cause = time, placed[who].side ^ (ability == HARM)
                assert ability in types[placed[who].type].abilities, text
                assert placed[target].side == cause[1] and (target == who) == (ability == REST), (
                    text
                )
            elif kind == Event.HIT_POINTS:
                assert 0 <= values[0] <= types[placed[who].type].stats["hp"], text
                if cause and not any(e[:2] == (time, Event.STRIKE) for e in events):
                    assert cause == (time, placed[who].side), text
            elif kind == Event.VARIABLE:
                assert abs(values[1]) <= 1e100, text
    assert seen[Event.ABILITY] and seen[Event.HIT_POINTS] and seen[Event.VARIABLE]


@pytest.mark.parametrize("number", RULE_SETS)
def test_what_is_grown_prints_checks_and_plays_the_same_game(number):
    for text in scenarios(number)[:3]:
        model = model_from_text(text)
        assert model_from_text(format_source(Source("random.war", text))).code == model.code
        for team in grown(model, number)[:3]:
            trees = [controller_text(model, node, f"T{n}") for n, node in enumerate(team.children)]
            read = model_from_text("\n".join([text, *trees]))
            again = Node(
                Kind.TEAM, 0.0, tuple(read.controllers[f"T{n}"] for n in range(len(trees)))
            )
            assert np.array_equal(played(read, [again]).survivors, played(model, [team]).survivors)
