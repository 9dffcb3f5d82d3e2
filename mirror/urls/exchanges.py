"""The names of the parameters that stand for the rest of a request, in a URL that a copy files."""

PREFIX = "__mirror."
HEADER = f"{PREFIX}header."
