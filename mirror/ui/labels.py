"""The options in words for someone who has never seen a terminal."""

from typing import NamedTuple


class Label(NamedTuple):
    """What a control is called. For a switch, that is what ticking it does."""

    text: str
    hint: str = ""


COMMON = "Common choices"
GROUPS: dict[str, dict[str, Label]] = {
    COMMON: {
        "max_pages": Label(
            "Most pages", "Stop there, to try a large site first. You can get the rest later."
        ),
        "max_file_size": Label("Largest file", "Leave out larger ones, such as videos."),
        "exclude_directories": Label("Parts to leave out", "Such as /forum, /shop"),
        "search_page": Label("Add a search button to every page"),
    },
    "Signing in": {
        "login_browser": Label(
            "Sign in through a browser window",
            "A window opens. Sign in there, then close it. This works on most sites.",
        ),
        "user": Label("User name"),
        "password": Label("Password", "It is used for this run, and never saved."),
        "login": Label(
            "Sign-in page",
            "The page with the form. Leave it empty if the site asks in a pop-up box.",
        ),
        "load_cookies": Label("Cookie file", "Exported from a browser in which you are signed in."),
        "save_cookies": Label("Save cookies to", "A file for the next run to use."),
        "keep_session_cookies": Label("Save temporary cookies too"),
        "headers": Label("Extra headers", "Sent to this site only, one on each line."),
    },
    "What to take": {
        "level": Label("Most clicks from the start", "Pages further away are left out."),
        "include_directories": Label("Only these parts", "Such as /docs, /blog"),
        "accept": Label("Only these kinds of file", "Such as pdf, jpg"),
        "reject": Label("Kinds of file to leave out", "Such as zip, mp4"),
        "archive": Label(
            "Archive",
            "Take the site from WARC or WACZ files. Give the path of each on a line of its own.",
        ),
        "sitemaps": Label(
            "Also take the pages in the site's own list",
            "Its sitemap may name pages that nothing links to.",
        ),
        "external_assets": Label(
            "Ask no other website for anything",
            "Pictures and fonts that are kept elsewhere will be missing.",
        ),
        "linked_files": Label("Leave out documents on other websites"),
        "all_views": Label(
            "Take every sorting, filter and edit page",
            "A shop or a wiki can have millions of these.",
        ),
        "robots": Label(
            "Ignore the site's rules for robots", "Do so only where you have the owner's leave."
        ),
        "trap_limit": Label(
            "Most near-identical pages in a row",
            "This ends an endless calendar. It is 50 unless you change it.",
        ),
    },
    "Pages that use scripts": {
        "explore": Label(
            "Do not try pages in a browser",
            "That is quicker, but menus and searches may not work in the copy.",
        ),
        "render": Label(
            "Try every page in a browser", "That is slow. Usually a few pages are enough."
        ),
        "scripts": Label(
            "Scripts in the copy", "Adapt them to work offline, keep them untouched, or drop them."
        ),
        "remove": Label(
            "Parts of each page to hide", "CSS selectors, such as .cookie-banner, one on each line."
        ),
    },
    "Updating": {
        "prune": Label("Remove pages that the site has dropped", "Otherwise the copy keeps them."),
        "accept_changes": Label(
            "Take the site as it now is", "Even if it seems to be down, or shows only a notice."
        ),
        "no_clobber": Label("Fetch only what is missing"),
        "trust_sitemap": Label(
            "Trust the dates in the site's own list",
            "Pages with an unchanged date are not asked for.",
        ),
        "history": Label("Earlier versions to keep", "It is 10 unless you change it."),
        "forget": Label("Go back to the usual settings"),
    },
    "Speed": {
        "jobs": Label(
            "Downloads at once", "It is 8 unless you change it. Fewer is gentler on the site."
        ),
        "wait": Label("Pause between downloads"),
        "random_wait": Label("Vary that pause"),
        "limit_rate": Label("Most data each second"),
        "quota": Label("Most data in this run"),
        "timeout": Label(
            "How long to wait for an answer", "It is 20 seconds unless you change it."
        ),
        "tries": Label("Tries for each file"),
        "wait_retry": Label("Longest pause between tries"),
    },
    "For experts": {
        "dry_run": Label("Only count what would be taken"),
        "accept_regex": Label("Only addresses that match", "A regular expression."),
        "reject_regex": Label("Addresses to leave out", "A regular expression."),
        "ignore_case": Label("Ignore capitals in parts and kinds of file"),
        "span_hosts": Label(
            "Follow links to other websites", "Name them below, or set the most clicks."
        ),
        "domains": Label("Only these other websites"),
        "exclude_domains": Label("Websites to leave out"),
        "strict": Label("Count broken links as a failure"),
        "user_agent": Label("Name to give to sites", "The User-Agent header."),
        "proxy": Label("Use no proxy"),
        "allow_private": Label("Allow addresses on your own network"),
        "ca_certificate": Label(
            "Authority to trust", "A PEM file, for a site with a certificate of its own."
        ),
        "check_certificate": Label(
            "Do not check the site's certificate",
            "Others on the network could then change what you get.",
        ),
        "secure_protocol": Label("Oldest TLS to accept"),
        "certificate": Label("Your certificate", "A PEM file, for a site that asks for one."),
        "private_key": Label("Your certificate's key"),
        "flat": Label("Put every file in one folder"),
        "cut_dirs": Label("Folders to drop from each path"),
        "content_disposition": Label("Name downloads as the site suggests"),
        "restrict_file_names": Label("Letters in file names", "ascii, lowercase or uppercase."),
    },
}
LABELS = {name: label for group in GROUPS.values() for name, label in group.items()}
