"""The only caller of Playwright."""
