"""A copy in other formats, made from the stored originals."""
