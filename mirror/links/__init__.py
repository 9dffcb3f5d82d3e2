"""Finding and replacing references in documents, with no I/O."""
