"""Whatever evolution builds checks, runs, reads back unchanged, and never aims at an ally."""

import random
from itertools import islice

import numpy as np
import pytest

import warlang
from warlang.compiler.genetics.typed_grammar import Symbol, TypedGrammar
from warlang.compiler.genetics.writer import controller_text
from warlang.evolution.breeding.breeder import Breeder
from warlang.evolution.registry import search_for
from warlang.evolution.rounds import Round
from warlang.evolution.scoring import Scorer
from warlang.evolution.task import Task
from warlang.runtime.program.controller import Kind, Trait, expanded_size, kinds_with
from warlang.runtime.program.genome import decode, prefix_order

# Red can neither move nor strike, so blue can only be hurt by its own side.
WORLD = """
unit Post { hp 1000 }
unit Archer { hp 3, damage 1, range 2, move 3 ticks, attack 2 ticks }
unit Guard { hp 5, damage 2, range 1, move 4 ticks, attack 3 ticks }
map 6 x 5
point Corner = (0, 4)
point Middle = (3, 2)
action Rest = wait(3 ticks)
tree Still { Rest }
side blue { place Archer at (0, 0), place Archer at (1, 0), place Guard at (0, 1), control Still }
side red { place Post at (5, 4), place Post at (4, 0) }
limit 40 ticks
"""
BLUE_HP = 11
NUMBERS = [
    "-3..3",
    "-1.5..0.25 step 0.25",
    "0.1..0.9 step 0.1",
    "[-7, 0.001, 12.5]",
    "1..9",
    "0..0",
]
UNITS = ["enemy", "ally", "unit"]


def random_primitives(chance, has_allies):
    """Parameters of every type. There is no region, and perhaps no target for an ally."""

    def parameters():
        types = chance.choices(
            [*UNITS, *NUMBERS, "bool", "point", "region", "cell"], k=chance.randrange(3)
        )
        return {f"p{index}": type for index, type in enumerate(types)}

    def head(name, typed):
        return f"{name}({', '.join(f'{n}: {t}' for n, t in typed.items())})" if typed else name

    def test(typed):
        forms = {"bool": "{}", "point": "distance(me, {}) > 2", "region": "me in {}"}
        forms["cell"] = forms["point"]
        forms |= dict.fromkeys(UNITS, "{}.distance < 4") | dict.fromkeys(NUMBERS, "me.x > {}")
        return " or ".join(forms[type].format(name) for name, type in typed.items()) or "me.y < 2"

    lines = ["target Foe: enemy = closest(enemies)", "action Hit(who: enemy) = attack(who)"]
    for number in range(3):
        result = chance.choice(UNITS) if has_allies else "enemy"
        members = {"enemy": "enemies", "ally": "allies"}.get(result, "allies")
        typed = parameters()
        body = f"closest({members} where hp > 4 or {test(typed)})"
        lines.append(f"target {head(f'T{number}', typed)}: {result} = {body}")
        typed = parameters()
        lines.append(f"condition {head(f'C{number}', typed)} = {test(typed)}")
        typed = {"who": (aim := chance.choice(UNITS)), **parameters()}
        order = "attack(who)" if aim == "enemy" else "approach(who)"
        lines.append(
            f"action {head(f'A{number}', typed)} = if {test(typed)} then {order} else Rest"
        )
    lines += ["target Mate: ally = closest(allies)"] * has_allies
    return "\n".join([*lines, "action Join(who: ally) = approach(who)"])


def generations(model, seed=1):
    """Each generation of the model's own search, with its scores."""
    search = search_for(Task.of(model, seed, workers=1))
    scorer = Scorer(search.task)
    for generation in range(10**9):
        asked = Round(search.ask(generation), search.games)
        scored = scorer.score(asked)
        yield search, scored.teams, scored.scores
        scorer.remember(asked, scored)
        search.tell(scored.teams, scored.scores)


def levels(node):
    is_branch = node.production in kinds_with(Trait.COMPOSITE)
    return 1 + max(map(levels, node.children)) if is_branch else 1


TREE_NODES = "nodes selector, sequence, not, repeat, until"
BLOCKS = [
    ("tree for blue", TREE_NODES, True),
    ("reactive tree for blue per type", TREE_NODES, False),
    ("rules for blue", "nodes and, or, not", True),
    ("rules for blue per type", "nodes and, or, not", False),
    ("tree for blue", "nodes sequence", True),
]


@pytest.mark.parametrize("seed", range(len(BLOCKS)))
@pytest.mark.parametrize("method", ["gp { population 100,", "elites { batch 100,"])
def test_a_thousand_controllers_keep_the_three_promises(seed, method):
    head, nodes, has_allies = BLOCKS[seed]
    text = f"""{WORLD}{random_primitives(random.Random(seed), has_allies)}
        evolve {head} {{
          {nodes}
          fitness 2000 - hp(red) + sum(blue, x)
          measure spread = sum(blue, y) in 0..12
          method {method} max_size 24, max_depth 4 }}
        }}\n"""
    model = warlang.loads(text).model
    built = []
    for search, genomes, _ in islice(generations(model), 10):
        played = search.task.evaluator.play(genomes, [0], survivors=True)
        assert (played.survivors["hp"][..., :3].sum(axis=-1) == BLUE_HP).all()
        built += [controller for genome in genomes for controller in decode(genome).children]
    assert len(built) >= 1000
    distinct = list(dict.fromkeys(built))
    assert len(distinct) > 300
    assert max(map(expanded_size, distinct)) <= 24
    assert all(levels(each.children[0]) <= 4 for each in distinct)

    declarations = [controller_text(model, node, f"N{n}") for n, node in enumerate(distinct)]
    again = warlang.loads(text + "\n".join(declarations)).model
    assert again.productions == model.productions
    assert [again.controllers[f"N{n}"] for n in range(len(distinct))] == distinct
    used = {model.productions[n.production].name for each in distinct for n in prefix_order(each)}
    assert "Hit" in used and ("Join" in used) == has_allies


def test_a_type_with_only_terminals_gives_lone_leaves():
    text = f"{WORLD}evolve tree for blue {{ from Rest, method gp {{ max_depth 1 }} }}"
    run = warlang.loads(text).evolve(seed=1, generations=3)
    assert run.best.endswith("tree Evolved {\n  Rest\n}")


def test_a_type_with_no_values_cannot_be_grown():
    grammar = TypedGrammar(warlang.loads(f"{WORLD}evolve tree for blue {{ }}").model)
    assert grammar.choices[Symbol.ALLY] == ()
    with pytest.raises(ValueError, match="nothing can be grown"):
        Breeder(grammar).grow(Symbol.ALLY, seed=1)


STARTS = f"""{WORLD}
target Foe: enemy = closest(enemies)
action Hit(who: enemy) = attack(who)
action Pause(time: 1..9 ticks step 4) = wait(time)
condition Left(of: 1..9) = me.x < of
tree Opening {{ sequence {{ repeat 30 {{ Hit(Foe) }}, Pause(2 ticks) }} }}
rules Orders {{
  rule strike priority 500 weight 7 {{ when Left(3) and me.y < 1 then Hit(Foe) }}
  fallback rule rest {{ when Left(9) then Pause(5 ticks) }}
}}
"""


@pytest.mark.parametrize("method", ["gp", "elites"])
@pytest.mark.parametrize(("kind", "start"), [("tree", "Opening"), ("rules", "Orders")])
def test_parts_of_a_start_that_from_lacks_are_kept_but_never_grown(method, kind, start):
    block = (
        f"from Pause, Left, start {start}, fitness 0 - hp(red), method {method} {{ max_size 20 }}"
    )
    text = f"{STARTS}evolve {kind} for blue {{ {block} }}\n"
    model = warlang.loads(text).model
    hit = next(n for n, each in enumerate(model.productions) if each.name == "Hit")
    original = model.controllers[start]
    founders, *later = (
        [decode(genome).children[0] for genome in genomes]
        for _, genomes, _ in islice(generations(model), 6)
    )

    def strikes(controller):
        return any(node.production == hit for node in prefix_order(controller))

    assert founders[0] == original and not any(map(strikes, founders[1:]))
    children = list(dict.fromkeys(each for generation in later for each in generation))
    assert any(strikes(each) and each != original for each in children)
    assert max(map(expanded_size, children)) <= max(20, expanded_size(original))
    fallbacks = {n for each in children for n in each.children if n.production == Kind.FALLBACK}
    assert fallbacks == ({original.children[1]} if kind == "rules" else set())
    warlang.loads(
        text + "\n".join(controller_text(model, c, f"N{n}") for n, c in enumerate(children))
    )


@pytest.mark.parametrize("method", ["gp", "elites"])
@pytest.mark.parametrize("name", ["masek/plain", "kiting", "random_chokepoint"])
def test_candidates_that_play_no_game_get_the_score_that_a_game_would_give(example, name, method):
    from warlang.compiler.frontend import model_from_text
    from warlang.compiler.model import Overrides

    size = {"population": "100"} if method == "gp" else {"batch": "100"}
    model = model_from_text(example(name), overrides=Overrides(method=method, options=size))
    skipped = 0
    for search, genomes, scores in islice(generations(model), 12):
        unplayed = np.flatnonzero(scores["games"] == 0)
        skipped += len(unplayed)
        task = search.task
        outcomes = task.evaluator.play(
            genomes, search.seeds, variation=task.plan.variation
        ).outcomes[:, unplayed]
        assert scores["fitness"][unplayed] == pytest.approx(outcomes["scores"][..., 0].mean((0, 2)))
        assert (scores["wins"][unplayed] == (outcomes["winner"] == 0).mean((0, 2))).all()
    assert skipped > 20


def test_pruning_changes_no_game(plain):
    from warlang.evolution.breeding.draft import load
    from warlang.evolution.breeding.offspring import drafts_at, store_child
    from warlang.evolution.trimming.pruning import prune
    from warlang.runtime.native.jobs import shared

    @shared
    def prune_one(workspace, number, _previous, output, nodes, starts):
        draft = drafts_at(workspace)[0]
        load(draft, nodes, starts[number], starts[number + 1])
        prune(draft)
        store_child(draft, output, number, np.uint64(0))
        return True

    search, genomes, _ = next(islice(generations(plain.model), 8, None))
    pruned = search.breeder.breed(len(genomes), prune_one, genomes.nodes, genomes.starts)
    before, after = (search.task.evaluator.play(g, [0], survivors=True) for g in (genomes, pruned))
    assert pruned.starts[-1] < 0.95 * genomes.starts[-1]
    assert (before.survivors == after.survivors).all()
    assert (before.outcomes["ticks"] == after.outcomes["ticks"]).all()


def test_a_fitness_that_reads_size_is_never_inherited():
    text = f"{WORLD}evolve tree for blue {{ fitness 0 - size, method gp {{ depth 2..4 }} }}"
    for search, genomes, scores in islice(generations(warlang.loads(text).model), 5):
        outcomes = search.task.evaluator.play(genomes, [0]).outcomes
        assert (scores["fitness"] == outcomes["scores"][0, :, 0, 0]).all()
