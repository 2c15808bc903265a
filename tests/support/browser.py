"""A page in real Chromium, with every request that it makes."""

import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright

OFFLINE = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@contextmanager
def opened(path, width):
    """Fails afterwards if the page loaded anything but itself."""
    chromium = shutil.which("chromium") or pytest.skip("chromium is not on PATH")
    fetched = []
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium, args=OFFLINE).new_page()
        page.on("request", lambda request: fetched.append(request.url))
        page.set_viewport_size({"width": width, "height": 1000})
        page.goto(path.as_uri())
        yield page
    assert [url for url in fetched if not url.startswith("data:")] == [path.as_uri()]
