"""The comments that belong to a rule, and travel with it."""

from warlang.grammar.layout import comment_on
from warlang.grammar.parser import parse
from warlang.grammar.source import Source

TEXT = """
# About the base.
rules Base { rule first { then Go }
  # About what follows.

  # One,
  # two.
  rule second { then Go }  # Three.
  rule third {  # Inside.
    then Go  # Go # now.
  }
  rule fourth { then Go }, rule fifth { then Go }  # Only the fifth's.
}
"""


def test_a_rule_owns_the_comments_above_it_inside_it_and_after_it():
    module, problems = parse(Source("base.war", TEXT))
    assert not problems
    assert [comment_on(rule.span) for rule in module.declarations[0].rules] == [
        (),
        (" One,", " two.", " Three."),
        (" Inside.", " Go # now."),
        (),
        (" Only the fifth's.",),
    ]
