"""What a reader can see in a page. Search, Markdown and EPUB all read pages through this package.

`content.py` is the way in. Everything here changes a parsed tree and does no I/O, so it can run in
a worker process. No script is run and no style sheet is read: the markup alone decides.
"""
