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
    # The language decides how a date field is written.
    environment = {**os.environ, "LANGUAGE": "en_GB"}
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=path, args=["--disable-quic", "--lang=en-GB"], env=environment
        )
        yield browser
        browser.close()
