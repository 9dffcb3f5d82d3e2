import pytest
from hypothesis import given
from hypothesis import strategies as st

from mirror.links.js import Script
from mirror.links.text import splice

PIECES = [
    "location",
    "window.location",
    "import",
    "export",
    "(",
    ")",
    "{",
    "}",
    "=",
    "?.",
    "'",
    "`",
]
PIECES += [";", ",", " ", "\n", "é", "from", "import.meta", "/", "new ", "[", "]", "."]


def adapted(code):
    return (
        splice(code, Script(code).edits("U")).replace(" __mirror.", "__").replace("__mirror.", "__")
    )


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("location.href", "__at(location).href"),
        ("a.b.location.href = x", "__at(a.b.location).href = x"),
        ('w["location"].host', '__at(w["location"]).host'),
        ("location = u", "location = __to(location,u)"),
        ("top.location = location.href", "top.location = __to(top.location,__at(location).href)"),
        ("f({location})", "f({location:__at(location)})"),
        ("const {location: l} = window", "const {location: l} = __scope(window)"),
        ("w?.location.href", "__at(w?.location)?.href"),
        ("w?.location[k]", "__at(w?.location)?.[k]"),
        ('"é😀";location.href', '"é😀";__at(location).href'),
        ("import('./a.js')", "__importer(\"U\")('./a.js')"),
        ("import.meta.url", '__meta("U").url'),
        ("export * from './a.js'", "export * from /*@mirror*/'./a.js'"),
    ],
)
def test_what_would_see_the_real_location_goes_through_the_runtime(code, expected):
    assert adapted(code) == expected


@pytest.mark.parametrize(
    "code",
    [
        "'location.href'; /* location */ /location/; `location`",
        "function f(location, [x, ...location], {a: location}, location = 1) {}",
        "let location; location => 1; try {} catch (location) {}",
        "x = {location: 1, location() {}}; class A { location = 1 }",
        "a.location(); new a.location.Point; delete a.location; a.location++",
        "for (a.location in b);",
        "f().location = 1; geolocation.x; relocation; a.import(1)",
    ],
)
def test_other_uses_of_the_words_stay_as_they_are(code):
    assert adapted(code) == code


def test_imports_are_parsed_so_decoys_are_ignored():
    code = """import a from "./a.js"; import"./b.js"; export {c} from '/c.js'
    import(/* hint */ `./d.js`); import(`./${e}.js`); "import('./no.js')"; /import("no")/"""
    assert list(Script(code).imports()) == ["./a.js", "./b.js", "/c.js", "./d.js"]


def test_a_large_index_is_data_and_is_not_edited():
    script = Script('Search.setIndex({"terms": [' + '"location", ' * 3000 + '"import"]})')
    assert script.is_data
    assert script.edits(None) == []


@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_edits_of_any_text_lie_within_it(code):
    assert all(0 <= edit.start <= edit.end <= len(code) for edit in Script(code).edits(None))


def test_a_script_of_dense_literals_is_adapted_without_a_node_for_each():
    code = "x=[" + "1,'a',[2,3]," * 150_000 + "location]"
    script = Script(code)
    assert splice(code, script.edits(None)).endswith(", __mirror.at(location)]")
    assert script.node_at(0, len(code)).descendant_count < 20_000


def test_a_script_too_dense_for_a_tree_is_left_as_it_is():
    assert Script("location.href;" + "f();" * 900_000).edits(None) == []


def test_deep_nesting_is_adapted():
    code = "(location," * 20_000 + "1" + ")" * 20_000
    assert adapted(code).count("__at(location)") == 20_000


def test_a_call_in_another_frame_goes_through_the_runtime():
    assert adapted("parent.show(1); window.top.a.b()") == (
        "__at(parent).show(1); __at(window.top).a.b()"
    )
    others = "parent.postMessage(1); node.parent.add(); let top = 1; top.toFixed()"
    assert adapted(others) == others
