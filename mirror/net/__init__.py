"""The only caller of requests and of the browser."""
