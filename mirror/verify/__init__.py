"""Whether a copy is whole."""
