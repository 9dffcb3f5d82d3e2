"""Bounds on what a site can make us do. docs/reference/limits.md says what happens past each."""

MB = 1 << 20

URL_LENGTH = 8192
REDIRECTS = 20
HEADERS_SIZE = 256 * 1024
IDLE_CONNECTIONS = 64
PARSED_SIZE = 32 * MB
ROBOTS_SIZE = 512 * 1024
SITEMAP_SIZE = 64 * MB
SITEMAP_INDEXES = 100
SITEMAP_NESTING = 5
COMPRESSION_RATIO = 200
COMPRESSION_FREE = 64 * MB  # Below this decoded size, any ratio passes.
UNSIZED_BODY = 4096 * MB
UNSIZED_MEDIA = 256 * MB
UNSIZED_RATE = 16 * 1024  # Bytes a second that tell a long download from a trickling stream.
UNSIZED_TIMEOUTS = 180
GRACE_TIMEOUTS = 3  # No body is judged by its speed before this many timeouts have passed.
LONGEST_DOWNLOAD = 7 * 86400.0
ASSET_NESTING = 100
SRCDOC_NESTING = 8
INLINED_SIZE = 4 * MB
SCRIPT_DATA_SIZE = 64 * MB
GUESSES_PER_FILE = 20_000
CHOICES = 200
WRONG_GUESSES_PER_FILE = 100
WRONG_GUESSES = 500  # Each right guess allows five more.
VARIANTS = 6
LINKED_FILE_SIZE = 50 * MB
HISTORY_SIZE = 1024 * MB
UI_CRAWLS = 4
UI_LISTED = 300
SEARCHED_PDF_PAGES = 5000
EXPLAINED_URLS = 200_000
RETRY_AFTER = 600.0
