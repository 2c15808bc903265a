from support import runs
from support.browser import opened
from support.runs import adder, rows_by_request

quiz, evaluate = runs.quiz, runs.evaluate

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
