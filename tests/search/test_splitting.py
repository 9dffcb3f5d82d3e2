"""The index and the excerpts must cut a text into the same terms."""

from hypothesis import given, settings
from hypothesis import strategies as st

from mirror.search import terms

PIECES = [
    " ",
    " ",
    "\u3000",
    "\x1c",
    "Cafés",
    "e\u0301",
    "\u0301",
    "pg_dump",
    "½",
    "数据库" * 9,
    "กิ",
    "-",
]


@settings(max_examples=500, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES) | st.characters(), max_size=12).map("".join))
def test_cutting_at_spaces_first_gives_the_same_terms(text):
    assert terms.split(text) == [term for term, _, _ in terms.located(text)]
