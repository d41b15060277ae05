import _thread
import gc
import threading
import weakref

import numpy as np
import pytest

import warlang
from warlang.compiler.genetics.typed_grammar import TypedGrammar
from warlang.evolution.breeding.breeder import Breeder
from warlang.runtime.evaluation.evaluator import Evaluator
from warlang.runtime.evaluation.lineup import Assignment, Lineup
from warlang.runtime.evaluation.matches import MATCH
from warlang.runtime.native.threads import ThreadPool
from warlang.runtime.program.controller import Kind, Node
from warlang.runtime.program.genome import Genomes, encode


def evaluator_of(scenario, **options):
    model = scenario.model
    return Evaluator(model.setup, model.code, model.plan.lineups, **options)


def rush(scenario):
    team = Node(Kind.TEAM, 0.0, (scenario.trees["Rush"].node,) * len(scenario.model.plan.members))
    return Genomes.of([encode(team)])


def test_one_candidate_on_many_seeds_is_the_same_on_any_workers(example):
    scenario = warlang.loads(example("random_chokepoint"))
    one, three = (evaluator_of(scenario, workers=n).play(rush(scenario), range(60)) for n in (1, 3))
    assert len(set(one.outcomes["ticks"].ravel())) > 5
    assert (one.outcomes == three.outcomes).all()


def test_a_team_that_lacks_a_member_is_refused(example):
    scenario = warlang.loads(example("random_chokepoint"))
    with pytest.raises(ValueError, match="a team of 2"):
        evaluator_of(scenario).play(Genomes.of([scenario.trees["Rush"].candidate]), [0])


def test_either_side_may_be_a_genome_in_a_lineup_added_later(example):
    scenario = warlang.loads(example("masek/plain") + "tree Doze { Idle }")
    evaluator = evaluator_of(scenario)
    both = Lineup(
        (Assignment(0, "blue", 0), Assignment(1, "red", 0)),
        tuple(squad.side for squad in scenario.model.setup.squads),
    )
    teams = Genomes.of([scenario.trees[name].candidate for name in ("Rush", "Doze")])
    lineup = evaluator.add(both)
    assert lineup == evaluator.add(both) == 1
    matches = [(lineup, side, team, 1 - team, 0, 0, 0, 0) for side in (0, 1) for team in (0, 1)]
    outcomes = evaluator.play_matches(teams, np.array(matches, MATCH)).outcomes
    assert outcomes["winner"].tolist() == [0, 1, 1, 0]


@pytest.mark.parametrize("workers", [1, 3])
def test_a_huge_repeat_gets_the_room_that_it_needs(example, workers):
    text = example("masek/plain") + "tree Long { repeat 99999 { AttackClosestReachable } }"
    first, long, last = warlang.loads(text).evaluate(["Rush", "Long", "Rush"], workers=workers)
    assert first == long == last


@pytest.mark.parametrize("is_closed", [True, False])
def test_threads_end_with_their_evaluator(plain, is_closed):
    plain.play()  # The thread that listens for signals stays.
    before = set(threading.enumerate())
    evaluator = evaluator_of(plain, workers=3)
    assert set(threading.enumerate()) <= before
    evaluator.play(rush(plain), range(200))
    helpers = set(threading.enumerate()) - before
    if is_closed:
        evaluator.close()
    else:
        del evaluator
        gc.collect()
    for helper in helpers:
        helper.join(30)
    assert helpers and not any(helper.is_alive() for helper in helpers)


def test_ctrl_c_abandons_long_games_and_leaves_the_evaluator_usable(example):
    text = (
        example("masek/plain")
        .replace("3000 ticks", "10000000 ticks")
        .replace("control Rush", "control Doze")
    )
    scenario = warlang.loads(text + "tree Doze { Idle }")
    dozing = Genomes.of([scenario.trees["Doze"].candidate])
    with evaluator_of(scenario, workers=2, shortcuts=False) as evaluator:
        expected = evaluator.play(rush(scenario), [0]).outcomes
        threading.Timer(0.2, _thread.interrupt_main).start()
        with pytest.raises(KeyboardInterrupt):
            evaluator.play(dozing, range(100_000))
        assert evaluator.play(rush(scenario), [0]).outcomes == expected


@pytest.mark.parametrize("threads", [2, 5])
def test_children_are_the_same_on_any_number_of_threads(plain, threads):
    grammar = TypedGrammar(plain.model)
    alone, shared = (
        Breeder(grammar, threads=ThreadPool(size)).sample(301, seed=1) for size in (1, threads)
    )
    assert alone.nodes.tobytes() == shared.nodes.tobytes()
    assert alone.starts.tolist() == shared.starts.tolist()


def test_a_workspace_keeps_alive_the_tables_that_a_helper_reads(plain):
    """After Ctrl-C a helper may outlive the breeder."""
    breeder = Breeder(TypedGrammar(plain.model))
    workspace, shapes = breeder.own, weakref.ref(breeder.tables.shapes)
    del breeder
    gc.collect()
    assert shapes() is not None
    assert workspace.drafts["shapes"][0] == shapes().ctypes.data
