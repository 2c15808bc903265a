import pixelworld
from pixelworld.release.reader import Release
from support.own_data import write


def page(text):
    return pixelworld.render_text(text, style="clean").pages[0]


def test_ocr_gives_pictures_and_pdfs_a_text_side(cli, tmp_path):
    scans, out = tmp_path / "scans", tmp_path / "out"
    scans.mkdir()
    page("Harbour report").save(scans / "scan10.png")
    page("First page").save(scans / "scan2.pdf", save_all=True, append_images=[page("Second page")], resolution=144)
    write(scans, "notes.docx", "")
    done = cli("convert", scans, "--name", "scans", "--out", out, "--workers", 1)
    assert done.returncode == 0 and "not read: 'notes.docx'" in done.stderr
    rows = list(Release.open(out).rows("scans_peap"))
    expected = [("scan2.pdf#1", "First page"), ("scan2.pdf#2", "Second page"), ("scan10.png", "Harbour report")]
    assert [(row["source_id"], row["text"]) for row in rows] == expected
    assert [image["bytes"] for image in rows[2]["images"]] == [(scans / "scan10.png").read_bytes()]

    file = write(tmp_path, "a.csv", "scan,question,answer\nscans\\scan10.png,Which report?,Harbour\n")
    flags = ["--name", "asked", "--image-column", "scan", "--ocr", "--out", out, "--workers", 1]
    assert cli("convert", file, *flags).returncode == 0
    [text], [semi] = (Release.open(out).rows(f"asked_{modality}") for modality in ("text", "semi"))
    assert text["prompt"] == "Harbour report\n\n" + semi["prompt"] and not text["images"]
    assert semi["prompt"].startswith("Which report?") and len(semi["images"]) == 1


def test_a_broken_pdf_is_named(cli, tmp_path):
    done = cli("convert", write(tmp_path, "a.pdf", "%PDF-1.4 cut"), "--name", "a", "--out", tmp_path / "out")
    assert done.returncode == 2 and "a.pdf is not a readable PDF" in done.stderr
