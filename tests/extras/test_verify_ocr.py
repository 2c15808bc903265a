import io
import re

from PIL import Image

from pixelworld import render_text
from pixelworld.vision.ocr import read_text
from support.builds import Toy


def test_lines_are_read_in_order_and_a_blank_page_has_none():
    text = "The first line says 42.\nThe second line follows."
    assert read_text(render_text(text).encoded()[0]) == text
    Image.new("RGB", (64, 64), "white").save(blank := io.BytesIO(), "PNG")
    assert read_text(blank.getvalue()) == ""


def test_errors_are_reported_by_task_font_and_row(cli, tmp_path):
    toy = Toy(tmp_path)
    toy.build(workers=1)
    done = cli("verify", toy.out, "--ocr", 3)
    assert done.returncode == 0 and all(word in done.stdout for word in ("font", "worst rows", "toy/red/test/"))
    assert float(re.search(r"toy +3 +([\d.]+)%", done.stdout)[1]) < 5
