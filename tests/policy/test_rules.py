import pytest

from mirror.policy import rules
from mirror.policy.rules import Rule


@pytest.mark.parametrize("rule", [rule for rule in Rule if rule is not Rule.MAILTO])
def test_every_rule_has_words_of_its_own(rule):
    """One with no row would pass for the user's choice, and the copy would be called whole."""
    assert rules.explain(rule).reason != rule.value
