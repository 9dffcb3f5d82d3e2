"""Originals and final names in, files that work from file:// out."""
