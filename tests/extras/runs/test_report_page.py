from dataclasses import replace

import pixelworld
from support import runs, written_runs
from support.browser import opened
from support.runs import adder, rows_by_request
from support.written_runs import PEAP, SEMI, TEXT, losing

quiz, evaluate, write = runs.quiz, runs.evaluate, written_runs.write

REPLY = "</pre><script>document.title = 'ran'</script><b>bold</b>"


def test_the_page_stands_alone_in_a_browser(evaluate, quiz, tmp_path):
    add = adder(rows_by_request(quiz, "sums_text"))
    evaluate(lambda call: REPLY if call.images() else add(call), "sums", "--limit", 1)
    with opened(tmp_path / "run" / "report.html", 390) as page:
        assert page.title() == "PixelWorld report: scripted"
        assert page.locator("table:visible").count() == 1
        page.get_by_text("right as text, wrong as pixels").click()
        assert page.locator("pre.reply").all_inner_texts().count(REPLY) == 2
        widths = page.evaluate("[...document.images].map(image => image.naturalWidth)")
        assert len(widths) == 5 and all(widths)  # three figures and two pages
        assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_a_phone_shows_the_gap_without_scrolling(write):
    direct = [replace(one, task="superglue") for one in (TEXT, SEMI, PEAP)]
    thinking = [replace(one, prompt="cot", variant="cot") for one in direct]
    report = pixelworld.report(write(*direct, *thinking, rows=40, reply=losing(30)))
    with opened(report.out / "report.html", 390) as page:
        box = page.locator('.first th[data-column="95% interval"]').bounding_box()
        assert box["x"] + box["width"] <= 390 - 16  # the page's margin
