"""What each rule refused. The addresses are not links: opening one may delete something."""

from collections import defaultdict

from mirror import assets
from mirror.policy import rules
from mirror.policy.rules import Rule
from mirror.report.subject import EXAMPLES, Subject

_REASONS: dict[str, str] = {Rule.DOMAIN: "on other sites"}


def render(subject: Subject) -> str:
    examples = defaultdict(list)
    for rule, url in subject.copy.skips.examples(EXAMPLES):
        examples[rule.partition(" ")[0]].append(url)
    groups = []
    for rule, count in subject.skips.most_common():
        left_out = rules.explain(rule)
        reason = _REASONS.get(rule, left_out.reason)
        addresses = list(map(subject.names.address, examples[rule][:EXAMPLES]))
        groups.append((reason[:1].upper() + reason[1:], left_out.flag, count, addresses))
    return assets.render("report/templates/left_out.html", groups=groups)
