"""A row whose picture is absent or damaged is left out of every modality, and counted."""

import io

import pytest
from PIL import Image

from pixelworld import Example, Part, Task, Text, Upstream, render
from pixelworld.release.reader import Release
from pixelworld.release.verify import find_problems
from pixelworld.tasks.base import View
from pixelworld.tasks.multimodal.pictures import picture
from support.task_data import write


def image(kind, frames=1):
    pages = [Image.effect_noise((64, 64), 40 + frame) for frame in range(frames)]
    pages[0].save(file := io.BytesIO(), kind, **({"save_all": True, "append_images": pages[1:]} if pages[1:] else {}))
    return file.getvalue()


def convert(record, context):
    shown = [] if record["image"] == b"none" else [picture({"bytes": record["image"]})]
    return Example(blocks=[*shown, Text("What?")], answer="x", views={"text": View("What?")})


def build(folder, images, **flags):
    write(folder / "data/test.parquet", [{"image": data} for data in images])
    parts, modalities = [Part(files=["test.parquet"])], ("text", "peap", "semi")
    task = Task(
        name="seen", upstream=Upstream(folder=folder / "data"), parts=parts, convert=convert, modalities=modalities
    )
    return render(task, out=folder / "out", workers=1, **flags)


FAULTS = [None, b"", b"<html>Not found</html>", image("PNG")[:900], image("JPEG")[:900]]


def test_every_modality_leaves_out_the_same_rows(tmp_path):
    report = build(tmp_path, [image("PNG"), b"none", *FAULTS[::-1], b"none", image("JPEG")]).check()
    release = Release.open(report)
    for config in report.configs:
        assert [row["source_id"] for row in release.rows(config.name)] == ["0", "1", "7", "8"]
        assert config.damaged() == 5
    assert "seen is built without 5 rows" in report.notes[-1] and not find_problems(release)


@pytest.mark.parametrize("fault", FAULTS[::2], ids=["absent", "no picture", "cut off"])
def test_strict_stops_at_the_row_even_where_it_was_left_out_before(tmp_path, fault):
    build(tmp_path, [b"none", fault]).check()
    cause = build(tmp_path, [b"none", fault], strict=True).missing["seen"]
    assert "seen/main/test/1" in cause and "Without --strict" in cause


def test_a_task_with_no_sound_row_fails(tmp_path):
    assert "since 5 rows had a picture" in build(tmp_path, FAULTS).missing["seen"]


def test_a_sound_picture_that_cannot_be_shown_is_still_refused(tmp_path):
    assert "several frames" in build(tmp_path, [b"none", image("GIF", frames=2)]).refused["seen"]
