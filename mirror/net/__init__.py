"""The only caller of requests."""
