from pixelworld.tasks.registry import GROUPS
from support.browser import opened
from support.builds import Toy, record

MARKUP = '</pre><script>document.title = "ran"</script>'


def test_filters_and_the_mask_work_in_a_browser(cli, sample_release, tmp_path):
    cli("gallery", sample_release, "--rows", 1, "--out", tmp_path / "gallery.html")
    with opened(tmp_path / "gallery.html", 1280) as page:
        shown = page.locator("article:visible")
        assert set(shown.evaluate_all("cards => cards.map(card => card.dataset.task)")) == set(GROUPS["all"])
        assert all(page.evaluate("[...document.images].map(image => image.naturalWidth)"))
        page.select_option("[name=task]", "tablebench")
        page.select_option("[name=modality]", "semi")
        assert shown.count() == 4 and page.locator("output").inner_text().startswith("4 of")
        page.fill("[name=search]", "VISUALIZATION")
        assert shown.count() == 1 and "pixel_hash" in shown.inner_text()
        assert not shown.locator("svg").first.is_visible()
        page.check("[name=mask]")
        assert shown.locator("svg").first.is_visible() and "pruned" in shown.inner_text()


def test_markup_in_a_question_shows_as_text_on_a_phone(cli, tmp_path):
    toy = Toy(tmp_path)
    toy.write("red-test", [record("row", MARKUP)])
    toy.build(workers=1)
    cli("gallery", toy.out)
    with opened(toy.out / "gallery.html", 390) as page:
        assert page.title() == "PixelWorld gallery"
        assert f"Answer.\n{MARKUP}" in page.locator("pre.text").all_inner_texts()
        assert page.evaluate("document.documentElement.scrollWidth") == 390
