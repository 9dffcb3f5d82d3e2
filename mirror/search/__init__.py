"""Full-text search of a copy: from the command, the served copy and a page of its own."""
