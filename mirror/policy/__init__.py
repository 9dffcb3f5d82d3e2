"""Decisions with no I/O: values in, values out, and the time as an argument."""
