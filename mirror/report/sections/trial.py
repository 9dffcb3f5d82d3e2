"""How the copy did when a browser last tried it offline."""

from mirror import assets
from mirror.report.subject import Subject


def render(subject: Subject) -> str:
    facts = subject.copy.facts
    if not (facts.trial.pages or facts.trial.no_browser):
        return ""
    return assets.render("report/templates/trial.html", trial=facts.trial)
