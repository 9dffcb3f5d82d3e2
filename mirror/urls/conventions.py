"""What sites commonly mean by an ending or a parameter's name. Each list stands only here."""

# A program on the server answers for a URL with one of these endings.
SERVER_SIDE = frozenset(
    {".php", ".asp", ".aspx", ".ashx", ".axd", ".jsp", ".cfm", ".cgi", ".do", ".action", ".shtml"}
)

# The rest are patterns, to be put in larger ones.
SERVER_ENDING = rf"\.(?:{'|'.join(sorted(ending[1:] for ending in SERVER_SIDE))})"
# A parameter that picks one page of a list, or one item.
PAGING_NAME = r"p|pg|pn|pages?|paged|page_?(?:no|num\w*)|start|offset|skip|chapter|part|id"
# A parameter that is there only to defeat caches.
CACHE_BUSTER_NAME = r"_\w*|t|ts|v|cb|r|rand\w*|rnd|time\w*|\w*cache\w*"
# Such a parameter's value: a time or a random fraction.
CACHE_BUSTER_VALUE = r"[\d.]{10,}"
# The name of a parameter that gives a file's version, or only defeats caches. It may be empty.
VERSION_NAME = r"|_|_(?:dc|t|v)|t|ts|timestamp|v|ver|version|rev|hash|cb|r|rand\w*|rnd|\w*cache\w*"
# A parameter that only tells a site where its visitor came from.
TRACKING_NAME = (
    r"utm_\w+|(?:pk|mtm)_(?:campaign|source|medium|kwd|keyword|content)|[dg]clid|gclsrc|[gw]braid"
    r"|(?:fb|ms|tw|tt|y)clk?id|igshid|mc_[ce]id|mkt_tok|srsltid|_ga|_gl|_hs(?:enc|mi)|ref_src"
)
# A parameter that asks for a picture in some size or format.
SIZE_NAME = r"w|h|s|q|sz|width|height|size|format|fm|quality|dpr|fit|resize|auto"
# The same in a path: a list of changes such as `w_300,q_80/`, or a part of a name.
SIZE_IN_PATH = (
    r"(?<=/)(?:[^/]*,)?(?:w|h|width|height)[_=-]\d{1,4}(?:,[^/]*)?/"
    r"|[-_](?:\d{2,4}x\d{0,4}|x\d{2,4})(?=[-_.@])|@\dx|\b\d{2,4}(?:px\b|x\d{2,4}(?=/))"
    r"|(?<=[-_/,=])[wh]_?\d{2,4}(?=[-_/,.]|$)|(?<=[/=])s\d{2,4}(?=[-/]|$)"
)
