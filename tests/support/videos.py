"""Really encoded video, in which every frame shows its own number."""

import io

import av
import numpy as np
from PIL import Image

BITS, CELL, RATE = 12, 16, 10


def numbered(number):
    bits = [255 * (number >> bit & 1) for bit in range(BITS)]
    return Image.fromarray(np.kron(np.uint8([bits, [0] * BITS]), np.ones((CELL, CELL), np.uint8))).convert("RGB")


def number_of(data):
    image = Image.open(io.BytesIO(data)).convert("L")
    return sum((image.getpixel((CELL * bit + CELL // 2, CELL // 2)) > 127) << bit for bit in range(BITS))


def write_video(path, frames, codec="libx264", *, first_pts=0, rotation=0, size=None, muxing=None, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    with av.open(str(path), "w", options=muxing) as container:
        stream = container.add_stream(codec, RATE, {"g": "25", "threads": "1", **options})
        stream.width, stream.height = size or numbered(0).size
        if rotation:
            stream.set_display_rotation(rotation)
        for number in range(frames):
            picture = Image.new("RGB", size) if size else numbered(number)
            picture.paste(numbered(number))
            frame = av.VideoFrame.from_image(picture)
            frame.pts = first_pts + number
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def write_frames(folder, frames):
    folder.mkdir(parents=True)
    for number in range(frames):
        numbered(number).save(folder / f"{number + 1:05}.jpg")
    return folder


def middles(first, stop):
    """What 16 equal segments of these frames have in their middle."""
    return [first + int((stop - first) / 16 * (segment + 0.5)) for segment in range(16)]
