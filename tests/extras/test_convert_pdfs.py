"""Which pages are left to OCR. Staging does not run it, so these are quick."""

import pytest

from support.own_data import pdf, staged, write

SCAN = "q 300 0 0 100 0 0 cm /I Do Q "


def line(text, height=50):
    return f"BT /F 12 Tf 20 {height} Td ({text}) Tj ET "


@pytest.mark.parametrize(
    ("content", "layer"),
    [
        (line("The ferry", 70) + line("leaves at nine."), "The ferry\nleaves at nine."),
        ("q 20 0 0 20 0 0 cm /I Do Q " + line("Beside a logo."), "Beside a logo."),
        (SCAN, None),
        (SCAN + line("Scanned by a phone"), None),
    ],
    ids=["text", "logo", "scan", "stamped scan"],
)
def test_a_text_layer_is_taken_unless_the_page_is_a_scan(tmp_path, content, layer):
    (first, second), notes = staged(write(tmp_path, "a.pdf", pdf(line("Cover"), content)))
    assert (first["layers"], second.get("layers", [None])) == (["Cover"], [layer])
    assert f"and {int(layer is None)} from OCR" in notes[-1]
