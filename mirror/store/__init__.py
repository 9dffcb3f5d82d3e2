"""The only writer of a copy: its journal, its files and its lock."""
