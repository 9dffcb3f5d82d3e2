from mirror.links.generators import Code, from_code


def names(template):
    return list(from_code(Code(f"layer('{template}')", "http://h/", [])))


def test_a_template_names_its_first_levels():
    found = names("t/{z}/{x}/{y}.png")
    assert (found[0], found[-1], len(found)) == ("t/0/0/0.png", "t/3/7/7.png", 85)


def test_another_hosts_tiles_are_left_alone():
    assert names("https://maps.test/{z}/{x}/{y}.png") == names("//m.test/{z}/{x}/{y}.png") == []
