import pytest

from mirror.auth import forms

URL = "http://a.org/users/in?next=1"
PLAIN = "<form method=post><input name=u><input type=password name=p></form>"


def fill(text):
    return forms.fill(text, URL, "ada", "pw")


def test_it_sends_what_a_browser_would():
    filled = fill("""<base href=/app/><FORM id=f method=POST action="go?a=1&amp;b=2">
        <input type=hidden name=csrf value="a&amp;b"><input name=trap style="display: none">
        <input name=company value=x><input type=EMAIL name=e><input type=Password name=p>
        <input type=checkbox name=stay checked><input type=checkbox name=no>
        <input name=off disabled><select name=realm><option>A<option selected value=b>B</select>
        <button type=button name=show>Show</button><button name=do value=in>In</button>
        <input type=submit name=cancel></FORM><input form=f type=hidden name=tied value=1>""")
    assert (filled.action, filled.posts) == ("http://a.org/app/go?a=1&b=2", True)
    assert dict(filled.fields) == {
        "csrf": "a&b",
        "trap": "",
        "company": "x",
        "e": "ada",
        "p": "pw",
        "stay": "on",
        "realm": "b",
        "do": "in",
        "tied": "1",
    }


@pytest.mark.parametrize(
    "other",
    [
        "<form action=/search><input name=q></form>",
        "<form action=/register><input name=user><input type=password name=new></form>",
        "<form><input name=user><input type=password name=a><input type=password name=b></form>",
    ],
)
def test_other_forms_are_passed_over(other):
    assert fill(other) is None
    filled = fill(other + PLAIN)
    assert (filled.action, filled.fields) == (URL, [("u", "ada"), ("p", "pw")])
