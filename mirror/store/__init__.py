"""The only writer of a copy: its journal, its files and its lock.

A copy is a folder of browsable files, and `.mirror/journal.sqlite`. The journal is the truth. It
has a *capture* for each URL: the last good response, with its links and the name of its file. The
body of a page, a style sheet or a script is kept in the journal as the server sent it, and its file
is made from that *original*. Any other file is its own original.

`Snapshot` reads a copy, and needs no lock. `Store` is a snapshot that can write, and only one
program has it at a time. A write goes in three steps:

1. The file is *staged*: written under `.mirror/staged/`.
2. The journal commits the capture, with the file's size and digest.
3. The file is renamed to its place.

So these hold after a kill or a power cut at any moment:

- No file is ever half written under its real name.
- A capture whose file is not in place has it staged, or is marked to be made or fetched again. The
  next `Store.open` sees to that.
- A file that is about to be replaced is kept first if it is the only copy of a version, or if the
  user has edited it (`old_files.py`). A file that mirror did not write is never replaced.

`history.py` explains how earlier runs are kept, and `migrations.py` has the tables.
"""
