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
