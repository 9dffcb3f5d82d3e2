from mirror.links.generators import Code, from_code


def test_the_bundle_names_its_extensions_and_fonts():
    text = 'autoload:(0,u.expandable)({bbox:["bbox"]}); url("%%URL%%/MathJax_Zero.woff")'
    assert set(from_code(Code(text, "http://h/tex-chtml.js", []))) == {
        "input/tex/extensions/bbox.js",
        "output/chtml/fonts/woff-v2/MathJax_Zero.woff",
    }
