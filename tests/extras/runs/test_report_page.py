import shutil

import pytest
from playwright.sync_api import sync_playwright

from support import runs
from support.runs import adder, rows_by_request

quiz, evaluate = runs.quiz, runs.evaluate

REPLY = "</pre><script>document.title = 'ran'</script><b>bold</b>"
OFFLINE = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


def test_the_page_stands_alone_in_a_browser(evaluate, quiz, tmp_path):
    chromium = shutil.which("chromium") or pytest.skip("chromium is not on PATH")
    add = adder(rows_by_request(quiz, "sums_text"))
    evaluate(lambda call: REPLY if call.images() else add(call), "sums", "--limit", 1)
    address, fetched = (tmp_path / "run" / "report.html").as_uri(), []
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium, args=OFFLINE).new_page()
        page.on("request", lambda request: fetched.append(request.url))
        page.set_viewport_size({"width": 390, "height": 800})
        page.goto(address)
        assert page.title() == "PixelWorld report: scripted"
        assert page.locator("pre.reply").all_inner_texts().count(REPLY) == 2
        widths = page.evaluate("[...document.images].map(image => image.naturalWidth)")
        assert len(widths) == 5 and all(widths)  # three charts and two pages
        assert page.evaluate("document.documentElement.scrollWidth") == 390
    assert [url for url in fetched if not url.startswith("data:")] == [address]
