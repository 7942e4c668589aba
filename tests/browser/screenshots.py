"""Retakes the pictures in docs/images: `python -m tests.browser.screenshots`."""

import sys
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import expect

import nowthen
from nowthen.server import sample
from nowthen.store import shared
from tests.browser import chromium
from tests.server.serving import serving

IMAGES = Path(__file__).parents[2] / "docs" / "images"
DAYS_BACK = 280


def timeline(page, store):
    day = shared(store).now().date() - timedelta(DAYS_BACK)
    page.goto(f"/#/memories?as_of={day}&status=all")
    page.get_by_role("link", name="Camry").click()
    expect(page.get_by_role("dialog")).to_contain_text("History")


def question(page, store):
    page.emulate_media(color_scheme="dark")
    page.goto("/#/ask")
    page.get_by_label("Question").fill("What do I drive?")
    page.get_by_role("button", name="Ask").click()
    expect(page.get_by_label("Verdict")).to_be_visible()


def main():
    path = chromium.find() or sys.exit(chromium.MISSING)
    with TemporaryDirectory() as folder, nowthen.open(Path(folder, "demo.db")) as store:
        sample.fill(store)
        with serving(store, brain=sample.BRAIN) as url, chromium.launched(path) as browser:
            for name, arrange in (("browser", timeline), ("browser-ask", question)):
                size = {"width": 1280, "height": 780}
                page = browser.new_page(base_url=url, viewport=size, device_scale_factor=1.5)
                arrange(page, store)
                page.mouse.move(0, 0)
                page.evaluate("scrollTo(0, 0)")
                page.screenshot(path=IMAGES / f"{name}.png", animations="disabled")


if __name__ == "__main__":
    main()
