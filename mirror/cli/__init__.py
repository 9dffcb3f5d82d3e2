"""The command: the only part that prints or handles signals."""
