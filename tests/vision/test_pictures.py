import io

import numpy as np
import pytest
from PIL import Image

from pixelworld import Picture, RenderError, Style, Text
from pixelworld.renderers.rendering import render
from pixelworld.vision.pictures import prepare, prepared


def saved(image, image_format, **options):
    file = io.BytesIO()
    image.save(file, image_format, **options)
    return file.getvalue()


def opened(data):
    return Image.open(io.BytesIO(data))


@pytest.mark.parametrize(("mode", "image_format"), [("RGB", "JPEG"), ("L", "JPEG"), ("P", "PNG"), ("RGBA", "PNG")])
def test_a_plain_picture_keeps_its_bytes(mode, image_format):
    data = saved(Image.new(mode, (30, 20), "red"), image_format)
    assert prepare(data) == data


@pytest.mark.parametrize(
    "data",
    [
        saved(Image.new("RGBA", (4, 4), (0, 0, 0, 0)), "PNG"),
        saved(Image.new("LA", (4, 4), (0, 0)), "PNG"),
        saved(Image.new("P", (4, 4), 0), "PNG", transparency=0),
        saved(Image.new("RGBA", (4, 4), (0, 0, 0, 0)), "WEBP", lossless=True),
    ],
    ids=["rgba", "la", "palette", "webp"],
)
def test_transparency_goes_onto_white(data):
    assert opened(prepare(data)).getpixel((0, 0)) == (255, 255, 255)
    assert prepared(prepare(data)) == prepared(data)


@pytest.mark.parametrize("image_format", ["JPEG", "PNG"])
def test_exif_rotation_is_applied_once(image_format):
    image, exif = Image.new("L", (40, 20), 255), Image.Exif()
    image.paste(0, (0, 0, 20, 20))
    exif[0x0112] = 6
    turned = prepare(saved(image, image_format, exif=exif))
    assert opened(turned).size == (20, 40) and opened(turned).getpixel((10, 5)) < 10
    assert prepare(turned) == turned


def test_sixteen_bits_are_scaled_and_cmyk_is_converted():
    assert opened(prepare(saved(Image.fromarray(np.full((2, 2), 0x8000, np.uint16)), "PNG"))).getpixel((0, 0)) == 128
    assert opened(prepare(saved(Image.new("CMYK", (8, 8)), "JPEG"))).mode == "RGB"


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"text", "not an image file"),
        (saved(Image.effect_noise((200, 200), 60), "JPEG")[:5000], "cannot be read"),
        (saved(Image.effect_noise((200, 200), 60), "PNG")[:5000], "cannot be read"),
        (saved(Image.new("L", (4, 4)), "TIFF", save_all=True, append_images=[Image.new("L", (4, 4))]), "several"),
    ],
    ids=["text", "cut jpeg", "cut png", "two pages"],
)
def test_a_broken_picture_is_refused(data, cause):
    with pytest.raises(RenderError, match=cause):
        prepare(data)


def test_pictures_stand_between_pages_untouched():
    data = saved(Image.new("RGB", (30, 20), "red"), "PNG")
    rendering = render([Text("before"), Picture(data), Text("after")], Style(), seed=0, key="row")
    assert rendering.encoded()[1] == data and rendering.record()["drawn"] == [True, False, True]
    assert [(word.text, word.page) for word in rendering.words] == [("before", 0), ("after", 2)]
