"""Names for the emoji that one colour of ink cannot tell apart."""

import functools
import re
from collections import Counter, defaultdict

import uharfbuzz as hb

from ..fonts.loading import EM, load_face

_SKIN_TONE = re.compile("[\U0001f3fb-\U0001f3ff]")
_COLOR = re.compile(r"\b(?:red|orange|yellow|green|(?:light )?blue|purple|pink|brown|grey|black|white)\b")
_COMPARED_SIZE = 16


def is_emoji(cluster: str) -> bool:
    return cluster in _names()


def name(cluster: str) -> str:
    return _names()[cluster]


def label(cluster: str) -> str:
    """Return what must be written beside this emoji's picture; "" if the picture is enough."""
    whole, toneless = name(cluster), _SKIN_TONE.sub("", cluster)
    if toneless == cluster:
        return whole if whole in _indistinct() else ""
    plain = _names().get(toneless, "")
    return whole if plain in _indistinct() or not plain else whole.removeprefix(f"{plain} ")


def has_picture(cluster: str) -> bool:
    """Return whether the font draws the emoji. A skin tone by itself has no picture."""
    return bool(_SKIN_TONE.sub("", cluster)) and all(_glyphs(cluster))


@functools.cache
def _names() -> dict[str, str]:
    from emoji import EMOJI_DATA

    return {cluster: entry["en"].strip(":").replace("_", " ") for cluster, entry in EMOJI_DATA.items()}


@functools.cache
def _indistinct() -> set[str]:
    """Return the names of the emoji that have no picture, share theirs, or differ from another only in colour."""
    # Each emoji is listed with and without its variation selectors. The longest spelling is the full one.
    full = {name: cluster for cluster, name in sorted(_names().items(), key=lambda pair: len(pair[0]))}
    by_picture: dict[tuple[bytes, ...], list[str]] = defaultdict(list)
    found = set()
    for name, cluster in full.items():
        if not _SKIN_TONE.search(cluster):
            by_picture[tuple(map(_raster, _glyphs(cluster)))].append(name)
            if not has_picture(cluster):
                found.add(name)
    for names in by_picture.values():
        if len(names) > 1:
            # The picture of "person raising hand" serves for the woman and the man too, and is the person's own.
            simple = [name for name in names if len(full[name].rstrip("\ufe0f")) == 1]
            found.update(set(names) - set(simple) if len(simple) == 1 else names)
    colorless = {name: _COLOR.sub("*", name) for name in full if _COLOR.search(name)}
    counts = Counter(colorless.values())
    return found | {name for name, rest in colorless.items() if counts[rest] > 1}


def _glyphs(cluster: str) -> list[int]:
    buffer = hb.Buffer()
    buffer.add_str(cluster)
    buffer.guess_segment_properties()
    buffer.flags = hb.BufferFlags.REMOVE_DEFAULT_IGNORABLES
    hb.shape(load_face("noto-emoji").font, buffer)
    return [info.codepoint for info in buffer.glyph_infos]


def _raster(glyph: int) -> bytes:
    raster = hb.RasterDraw()
    raster.transform = (_COMPARED_SIZE / EM, 0, 0, _COMPARED_SIZE / EM, 0, 0)
    raster.draw_glyph(load_face("noto-emoji").font, glyph)
    return bytes(raster.render().buffer or b"")
