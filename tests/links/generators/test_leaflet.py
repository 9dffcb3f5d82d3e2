from mirror.links.generators import Code, from_code


def test_the_library_names_its_marker():
    code = Code('create("div", "leaflet-default-icon-path")', "http://h/leaflet.js", [])
    assert "images/marker-shadow.png" in from_code(code)
