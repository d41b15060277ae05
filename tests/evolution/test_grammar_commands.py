import json
from pathlib import Path

import pytest

import warlang

SCENARIO = """use microrts
map 5 x 5
target Foe: enemy = closest(enemies)
target Beside(who: unit): unit = lowest(allies, distance(who))
action Hit(who: enemy) = attack(who)
action Join(who: ally) = approach(who)
action Pause(time: 5..40 ticks step 5) = wait(time)
condition Near(who: unit, cells: [-1, 2.5]) = who.distance <= cells
side blue { place Light at (0, 0), control Rush }
side red { place Light at (4, 4), control Rush }
evolve KIND for blue { from Foe, Beside, Hit, Join, Pause, Near
  method gp
}
"""

TREE_GRAMMAR = """\
<controller> ::= tree { <branch> }
<branch>     ::= selector { <branch>... }
               | sequence { <branch>... }
               | Hit(<enemy>)
               | Pause(<5..40 ticks step 5>)
               | Near(<unit>, <[-1, 2.5]>)
<enemy>      ::= Foe
<unit>       ::= Foe
               | Beside(<unit>)
"""

RULE_GRAMMAR = """\
<controller> ::= rules { <rule>... }
<rule>       ::= rule priority <1..9> { when <test> then <action> }
<test>       ::= <test> and <test>
               | not <test>
               | true
               | Near(<unit>, <[-1, 2.5]>)
<action>     ::= Hit(<enemy>)
               | Pause(<5..40 ticks step 5>)
<enemy>      ::= Foe
<unit>       ::= Foe
               | Beside(<unit>)
"""


@pytest.mark.parametrize(("kind", "expected"), [("tree", TREE_GRAMMAR), ("rules", RULE_GRAMMAR)])
def test_the_grammar_leaves_out_what_has_no_values(warc, kind, expected):
    Path("typed.war").write_text(SCENARIO.replace("KIND", kind))
    assert warc("grammar typed.war").stdout == expected
    assert json.loads(warc("grammar typed.war --json").stdout)["enemy"] == ["Foe"]


@pytest.mark.parametrize("kind", ["tree", "rules"])
def test_samples_can_be_added_to_their_file(warc, kind):
    text = SCENARIO.replace("KIND", kind) + "tree Sample2 { Idle }\n"
    Path("typed.war").write_text(text)
    printed = warc("sample typed.war --count 7 --seed 1").stdout
    assert len(warlang.loads(text + printed).model.own_controllers) == 1 + 7
    assert warc("sample typed.war --count 7 --seed 1").stdout == printed
    assert warc("sample typed.war --count 7 --seed 2").stdout != printed
