#!/usr/bin/env python3
"""Run the runtime's test sites in Chromium, Firefox and WebKit, from file://.

    pip install selenium
    xvfb-run python scripts/trials/engines.py [chromium] [firefox] [webkit] [-k PATTERN]

Each browser needs its driver on PATH: chromedriver, geckodriver or WebKitWebDriver. Playwright's
own Firefox will not do, as it lifts the rules of file://. The sites are served on loopback.
"""

import argparse
import re
import shutil
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[2]))

from selenium import webdriver
from selenium.common import JavascriptException, TimeoutException
from selenium.webdriver.support.wait import WebDriverWait
from selenium.webdriver.webkitgtk.service import Service as WebKitService

from mirror import Crawler
from tests.sites.scripted import SITES
from tests.sites.server import Site

PATIENCE = 20


def program(*names):
    return next(filter(None, map(shutil.which, names)), None) or sys.exit(
        f"{names[0]} is not on PATH"
    )


def chromium():
    options = webdriver.ChromeOptions()
    options.binary_location = program("chromium", "chromium-browser", "google-chrome")
    options.add_argument("--no-sandbox")  # It cannot start in a container, and the pages are ours.
    return webdriver.Chrome(options, webdriver.ChromeService(program("chromedriver")))


def firefox():
    options = webdriver.FirefoxOptions()
    options.binary_location = program("firefox", "firefox-esr")
    # Automation relaxes rules that a reader's Firefox keeps.
    options.set_preference("remote.prefs.recommended", False)
    options.set_preference("security.fileuri.strict_origin_policy", True)
    options.set_preference("termsofuse.bypassNotification", True)
    return webdriver.Firefox(options, webdriver.FirefoxService(program("geckodriver")))


def webkit():
    service = WebKitService(program("WebKitWebDriver"))
    return webdriver.WebKitGTK(webdriver.WebKitGTKOptions(), service)


ENGINES = {"chromium": chromium, "firefox": firefox, "webkit": webkit}


def copy_of(routes, folder):
    site = Site(routes)
    try:
        return Crawler(site.url, directory=folder).go().home.as_uri()
    finally:
        site.close()


def result(driver, url):
    driver.get(url)
    wait = WebDriverWait(driver, PATIENCE, 0.1, [JavascriptException])
    try:
        return wait.until(lambda _: driver.execute_script("return 'result' in window && [result]"))[
            0
        ]
    except TimeoutException:
        return "no result"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("engines", nargs="*", help=", ".join(ENGINES))
    parser.add_argument("-k", default="", help="only the sites whose names match")
    args = parser.parse_args()
    names = [name for name in SITES if re.search(args.k, name)]
    if not names or set(args.engines) - set(ENGINES):
        parser.error("no such site or browser")
    failures = 0
    with tempfile.TemporaryDirectory() as folder:
        homes = {name: copy_of(SITES[name], Path(folder, str(n))) for n, name in enumerate(names)}
        for engine in args.engines or ENGINES:
            with ENGINES[engine]() as driver:
                wrong = {n: got for n, url in homes.items() if (got := result(driver, url)) != 7}
            for name, got in wrong.items():
                print(f"FAIL {engine}: {name}: {got}")
            print(f"{engine}: {len(names) - len(wrong)} of {len(names)}", flush=True)
            failures += len(wrong)
    return bool(failures)


if __name__ == "__main__":
    sys.exit(main())
