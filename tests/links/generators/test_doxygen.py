from mirror.links.generators import Code, from_code


def names(text, url="http://h/a.js"):
    return list(from_code(Code(text, url, [url])))


def test_the_search_has_a_file_for_each_letter_of_each_section():
    text = """var indexSectionsWithContent = {0: "abcdefghijk", 1: "z"};
    var indexSectionNames = {0: "all", 1: "classes"}; var indexSectionLabels = {0: "All"};"""
    scripts = [name for name in names(text) if name.endswith(".js")]
    assert scripts[9:] == ["all_9.js", "all_a.js", "classes_0.js"]


def test_the_tree_names_its_branches_and_its_indexes():
    text = 'var NAVTREE =\n[\n  [ "A", "a.html", "b" ]\n];\nvar NAVTREEINDEX =\n["a","z"];'
    assert names(text) == ["b.js", "navtreeindex0.js", "navtreeindex1.js"]
    assert names('x = [ "A", "a.html", "b" ]') == []
