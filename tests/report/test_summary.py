from mirror.cli import summary
from mirror.policy.rules import explain


def test_a_rule_with_several_patterns_takes_one_entry(capsys):
    summary._left_out([explain("variant ?sort=*", 5), explain("robots"), explain("variant /A/", 2)])
    _, variants, patterns, robots = capsys.readouterr().out.splitlines()
    assert variants.startswith("  7 URLs likely to show a saved page again")
    assert (patterns.split()[-2:], robots.split()[:2]) == (["?sort=*", "/A/"], ["1", "URL"])
