from mirror.links.generators import from_file

URL = "http://h/search/search_index.json"


def test_each_language_but_english_has_a_stemmer():
    assert "lunr.de.js" in from_file(b'{"config": {"lang": ["en", "de"]}}', URL)
    assert list(from_file(b'{"config": {"lang": ["en"]}}', URL)) == []
