from mirror.links.generators import Code, from_code


def test_the_build_names_its_manifest():
    code = Code('{buildId:"b1",buildAssetsDir:"/_nuxt/"}', "http://h/", ["http://h/x/_nuxt/a.js"])
    assert "http://h/x/_nuxt/builds/meta/b1.json" in from_code(code)
