"""Only the path that the manual gives for `export`."""
