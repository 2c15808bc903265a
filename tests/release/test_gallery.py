import re

from support.builds import Toy, record

MARKUP = '</pre><script>document.title = "ran"</script><img src="x">'


def test_the_page_holds_its_pictures_and_data_stays_text(cli, tmp_path):
    toy = Toy(tmp_path)
    toy.write("red-test", [record('"><b>', MARKUP)])
    toy.build(workers=1)
    done = cli("gallery", toy.out)
    page = (toy.out / "gallery.html").read_text()
    assert str(toy.out / "gallery.html") in done.stdout
    assert page.count("<article") == 4 and page.count("<script") == 1 and "<b>" not in page
    assert "&lt;script&gt;document.title" in page
    assert {source[:11] for source in re.findall(r'(?:src|href)="([^"]*)"', page)} == {"data:image/"}
    assert cli("gallery", toy.out, "--rows", 2).returncode == cli("verify", toy.out).returncode == 0


def test_an_edited_gallery_is_the_users_and_one_without_a_ledger_is_known_by_its_opening(cli, tmp_path):
    toy = Toy(tmp_path)
    toy.build(limit=1)
    (page := toy.out / "gallery.html").write_text(
        '<!doctype html>\n<meta name="generator" content="PixelWorld gallery">\n'
    )
    assert cli("gallery", toy.out).returncode == 0
    page.write_text(edited := page.read_text() + "My remark.")
    assert cli("gallery", toy.out).returncode == 2 and page.read_text() == edited


def test_a_foreign_file_is_not_overwritten(cli, sample_release, tmp_path):
    (path := tmp_path / "mine.html").write_text("mine")
    assert cli("gallery", sample_release, "--out", path).returncode == 2
    assert path.read_text() == "mine"
