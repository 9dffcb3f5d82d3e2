"""Exit with 0 if Playwright has downloaded its own Chromium."""

import os
import sys

from playwright.sync_api import sync_playwright

with sync_playwright() as playwright:
    is_there = os.path.exists(playwright.chromium.executable_path)
sys.exit(not is_there)
