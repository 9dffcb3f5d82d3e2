from mirror.links.generators import Code, from_code, from_file


def test_a_page_under_a_prefix_names_its_data():
    names = from_code(Code('window.pagePath="/a/"', "http://h/blog/a/", []))
    assert list(names) == ["/blog/page-data/a/page-data.json", "/blog/page-data/app-data.json"]


def test_page_data_names_its_static_queries():
    url = "http://h/page-data/a/page-data.json"
    assert list(from_file(b'{"staticQueryHashes": ["7"]}', url)) == [
        "http://h/page-data/sq/d/7.json"
    ]
    assert list(from_file(b"[]", url)) == []
