from mirror.links.markup import Markup
from mirror.links.text import splice
from mirror.offline.page import removals


def test_removing_works_among_conditional_comments():
    text = "<![if !IE]><nav>a</nav><![ endif ]><p>b<nav>c</nav>"
    assert splice(text, removals(Markup(text), ("nav",))) == "<![if !IE]><![ endif ]><p>b"
