import pytest

from mirror.auth import signin
from mirror.links.document import Document
from mirror.policy import actions
from mirror.urls.media import Kind

FORM = "<form><label>Log in</label><input name=u><input type=PASSWORD name=p></form>"


@pytest.mark.parametrize(
    "target",
    [
        *("/logout", "/accounts/logout/", "/users/sign_out", "/Account/LogOff", "/logout.php?x=1"),
        *("/wp-login.php?action=logout", "/doku.php?id=a&do=logout", "/wiki/Special:UserLogout"),
        *("/posts/3/delete", "/delete/3", "/delete/my-post", "/deleteUser?id=3", "/delete-post/5"),
        *("/remove_item.php", "/a?action=trash", "/a?delete=3", "/a?do=x&sectok=12ab"),
    ],
)
def test_harmful(target):
    assert actions.is_harmful("http://a.org" + target)


@pytest.mark.parametrize(
    "target",
    [
        *("/m1", "/help/logout-faq", "/doku.php?id=howto:logout", "/doku.php?id=delete"),
        *("/delivery?x=1", "/sql-delete.html", "/docs/delete.html", "/blog/remove-rust", "/model"),
        *("/img/logout.png", "/a?sectok="),
    ],
)
def test_harmless(target):
    assert not actions.is_harmful("http://a.org" + target)


@pytest.mark.parametrize(
    ("target", "leads"),
    [
        ("http://a.org/accounts/login/?next=/x", True),
        ("http://a.org/users/sign_in", True),
        ("http://a.org/doku.php?id=x&do=login", True),
        ("https://login.b.org/common", True),
        ("https://b.org/oauth2/v1/authorize?client_id=1", True),
        ("http://a.org/docs/login-guide", False),
        ("http://a.org/authors/", False),
    ],
)
def test_redirects_to_sign_in(target, leads):
    assert signin.leads_to_sign_in("http://a.org/x", target) is leads


@pytest.mark.parametrize(
    ("text", "is_gate"),
    [
        (FORM, True),
        (f"<p>Please sign in.</p>{FORM}<a href=/lost>Lost it?</a>", True),
        (f"<h1>Permission Denied</h1>{'<p>Menu' * 99}{FORM}", True),
        (f"<h1>News</h1>{FORM}", False),
        (f"<h3>Login</h3>{FORM}{'<p>Story' * 99}", False),
        ("<h1>Login</h1><form><input type=password><input type=password></form>", False),
    ],
)
def test_gates(text, is_gate):
    assert signin.is_gate(Document(text.encode(), "http://a.org/", Kind.HTML).page) is is_gate
