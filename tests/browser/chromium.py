"""The machine's own Chromium, driven by Playwright."""

import os
import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

MISSING = "Chromium is not on PATH. Install it, or name it in NOWTHEN_TEST_CHROMIUM."
NAMES = ("chromium", "chromium-browser", "google-chrome")


def find():
    given = os.environ.get("NOWTHEN_TEST_CHROMIUM")
    return next(filter(None, map(shutil.which, [given] if given else NAMES)), None)


@contextmanager
def launched(path):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=["--disable-quic"])
        yield browser
        browser.close()
