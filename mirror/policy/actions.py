"""Words that suggest a request or a control changes something.

They are only the second guard of `sending.py`. No list knows every language, and an icon has no
words at all.
"""

import re
from urllib.parse import unquote

from mirror import urls
from mirror.urls.conventions import SERVER_ENDING

# A control is not pressed if its name has one of these, and a URL that we only came upon is not
# asked for if it ends in one. These are patterns that both Python and JavaScript can read, and a
# space stands for any separator or none.
VERBS = (
    "delete",
    "remove",
    "destroy",
    "erase",
    "trash",
    "discard",
    "purge",
    "revoke",
    "cancel",
    "(up|down|un)?vote",
    "(dis|un)?like",
    "(un)?follow",
    "(un)?star",
    "favou?rite",
    "bookmark",
    "rate",
    "buy",
    "purchase",
    "order now",
    "place order",
    "pay",
    "refund",
    "donate",
    "check out",
    "add to",
    "cart",
    "basket",
    "(un)?subscribe",
    "(log|sign) (out|off|up)",
    "register",
    "join",
    "leave",
    "send",
    "publish",
    "save",
    "confirm",
    "approve",
    "reject",
    "flag",
    "ban",
    "mark as",
    "reset",
    "restart",
    "reboot",
    "shut down",
    "execute",
    "book now",
    "reserve",
    "disable",
    "enable",
    "(turn|switch) (on|off)",
    "unlock",
    "löschen",
    "entfernen",
    "abmelden",
    "kaufen",
    "bestellen",
    "warenkorb",
    "abstimmen",
    "senden",
    "speichern",
    "supprimer",
    "acheter",
    "voter",
    "déconnexion",
    "déconnecter",
    "panier",
    "envoyer",
    "eliminar",
    "borrar",
    "comprar",
    "votar",
    "cerrar sesión",
    "salir",
    "enviar",
    "excluir",
    "sair",
    "elimina",
    "acquista",
    "esci",
    "verwijder(en)?",
    "kopen",
    "uitloggen",
    "usuń",
    "kup",
    "wyloguj",
    "удалить",
    "купить",
    "выйти",
    "голосовать",
)
# These count only at the end of a control's name, as they are nouns too.
FINAL_VERBS = ("post", "block", "archive", "report")
# Scripts that have no spaces, and icons.
SIGNS = (
    "删除",
    "购买",
    "退出",
    "投票",
    "点赞",
    "削除",
    "購入",
    "ログアウト",
    "삭제",
    "구매",
    "로그아웃",
    "🗑",
    "👍",
    "👎",
    "❤",
    "♥",
    "🛒",
)
# On a button these mostly change only the page. In a URL they name what the server is to do.
_URL_VERBS = ("add", "create", "update", "set", "submit", "toggle", "upload", "mark", "cron")

_SIGN_OUT = r"(log|sign)[-_]?(out|off)|abmelden|d[eé]connexion|user_?logout|end[-_]?session"
_DESTROY = r"delete|del|remove|destroy|trash|purge|unsubscribe|revoke|deactivate"
_COMMAND = r"[?&;](action|do|op|act|cmd|task|mode|_method)="

_SIGNS_OUT = re.compile(
    rf"(/|spe[cz]ial:)((\w+[-_])?({_SIGN_OUT}))({SERVER_ENDING})?(/|;|\?|$)"
    rf"|/({_SIGN_OUT})\.html?(\?|$)"
    rf"|[?&;](\w+=)?({_SIGN_OUT})(=|&|;|$)",
    re.I,
)
_ACTS_ON_SOMETHING = re.compile(
    rf"/({_DESTROY})(([-_]|(?-i:[A-Z]))\w+)?(({SERVER_ENDING})?/?\?\w*id=|/\d+/?(\?|$))"
    rf"|/\d+/({_DESTROY})(\?|$)"
    rf"|{_COMMAND}\w*?({_DESTROY})(_\w+)?(&|;|$)"
    rf"|[?&;]({_DESTROY})(_\w+)?=\d"
    rf"|{_COMMAND}(revert|rollback|markpatrolled)(&|;|$)"
    r"|[?&]query=\s*mutation\b"
    # A token against forged requests marks a link that changes something.
    r"|[?&;](sectok|_wpnonce|sesskey|_?csrf\w{0,20}|authenticity_token|atl_token)=[^&;]",
    re.I,
)
_MAY_DESTROY = re.compile(
    rf"/({_DESTROY})(([-_]|(?-i:[A-Z]))\w+)?({SERVER_ENDING}|/?\?)"
    rf"|/({_DESTROY})(/[^/.?]+)?/?(\?|$)"
    rf"|[?&;]({_DESTROY})(_\w+)?(=|&|;|$)",
    re.I,
)
_ACCOUNT_VERB = (
    r"(add|un)?[-_]?(subscri(be|ption)|watch|follow|notify|bookmark)"
    r"|mark[-_]?(\w+?[-_]?)?(un)?read|mark[-_]?(forums?|topics?)|read[-_]?all"
)
_EDITOR_VERB = (
    r"_?edit([-_]?(post|topic|page|comment))?|(new)?[-_]?reply|quote|posting"
    r"|new[-_]?(thread|topic|post)"
)


def _view_named(verbs: str) -> re.Pattern[str]:
    """A view is named by a path's last word, by the word before an id, or by a command."""
    return re.compile(
        rf"/({verbs})({SERVER_ENDING})?(/\d+)?/?(\?(?!v=)|$)|{_COMMAND}({verbs})(&|;|$)", re.I
    )


_ACCOUNT_VIEW = _view_named(_ACCOUNT_VERB)
_ACCOUNT_PARAMETER = re.compile(rf"[?&;](mark|{_ACCOUNT_VERB})(=|&|;|$)", re.I)
_EDITOR_VIEW = _view_named(_EDITOR_VERB)
_ANY_VERB = "|".join([*VERBS, *_URL_VERBS]).replace(" ", "[-_ ]?")
_VERB = re.compile(rf"(?<![^\W_])({_ANY_VERB})(?![^\W_])")


def signs_out(url: str) -> bool:
    return bool(_SIGNS_OUT.search(unquote(urls.target(url))))


def acts_on_something(url: str) -> bool:
    """Whether a URL has both a verb and its object, as `/posts/3/delete` has."""
    return bool(_ACTS_ON_SOMETHING.search(unquote(urls.target(url))))


def is_harmful(url: str) -> bool:
    """Whether a URL may sign out or destroy. It may also be a manual's page about doing so."""
    may_destroy = _MAY_DESTROY.search(unquote(urls.target(url)))
    return bool(may_destroy) or signs_out(url) or acts_on_something(url)


def changes_account(url: str) -> bool:
    """Whether a URL subscribes to something, or marks it as read."""
    target = unquote(urls.target(url))
    return bool(_ACCOUNT_VIEW.search(target) or _ACCOUNT_PARAMETER.search(target))


def is_editor(url: str) -> bool:
    """Whether a URL opens a form to edit or reply, which locks the page on some wikis."""
    return bool(_EDITOR_VIEW.search(unquote(urls.target(url))))


def names_a_change(url: str) -> bool:
    """Whether a URL's last named segment, or its query, has one of the verbs."""
    path, _, query = unquote(urls.target(url)).partition("?")
    names = [segment for segment in path.split("/") if segment and not segment.isdigit()]
    ending = " ".join([*names[-1:], query])
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", "-", ending).lower()
    return bool(_VERB.search(words))
