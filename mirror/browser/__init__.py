"""Running pages in Chrome, Chromium or Edge."""
