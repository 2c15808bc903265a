"""Classes of characters, and Unicode's segmentation. From pinned libraries, as `unicodedata` varies with Python."""

import itertools
import re
from collections.abc import Sequence

import regex
import unicode_segmentation_rs as segmentation
from bidi import get_base_level, get_display

from ..fonts.faces import SCRIPTS

# Vertical tab, form feed and U+0085 are not line ends here: in real data they are damaged LaTeX and mojibake.
LINE_END = re.compile("\r\n|[\r\n\u2028\u2029]")
BREAKING_SPACES = " \t\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2008\u2009\u200a\u205f\u3000"
GLUING_SPACES = "\u00a0\u2007\u202f"
WORD = re.compile(f"[^{BREAKING_SPACES}{GLUING_SPACES}\r\n\u2028\u2029]+")

LETTER = regex.compile(r"\p{L}")
CONTROL = regex.compile(r"\p{Cc}")
INVISIBLE = regex.compile(r"[\p{Default_Ignorable_Code_Point}--\p{Cn}--\p{Block=Tags}]", regex.V1)
# Invisible, but they choose the forms of their neighbours, so the shaper must see them.
_SHAPING_HINT = regex.compile(r"[\u200c\u200d\u034f\p{Variation_Selector}]")
# No packaged font shows these truly. Private and unassigned code points hold a font's own inventions, tags spell
# hidden text, and all skin tones look alike in one colour.
UNDRAWABLE = regex.compile(r"[\p{Co}\p{Cs}\p{Cn}\p{Block=Tags}\p{Emoji_Modifier}]")
# The fonts for symbols show these in black and white, so they need no name and fit a maze's cells.
_PLAIN_SHAPE = r"[⬛⬜◼◻◾◽▪▫⚫⚪]"
EMOJI = regex.compile(rf"(?!{_PLAIN_SHAPE})(?:\p{{Emoji_Presentation}}|.\ufe0f|\p{{Extended_Pictographic}}\u200d)")
# Could be an emoji of any kind, and is more than a symbol such as the copyright sign.
EMOJI_SEQUENCE = regex.compile(
    rf"(?!{_PLAIN_SHAPE})(?:\p{{Emoji_Presentation}}|\p{{Emoji}}[\ufe0f\u200d\p{{Emoji_Modifier}}])"
)
UNSPACED = regex.compile(r"[\p{lb=ID}\p{lb=CJ}\p{lb=SA}\u200b]")
SPACELESS = regex.compile(rf"{UNSPACED.pattern}|[\u3000-\u303f\uff00-\uffef]")  # with their punctuation
RIGHT_TO_LEFT = regex.compile(r"[\p{bc=R}\p{bc=AL}\p{bc=AN}\p{bc=RLE}\p{bc=RLO}\p{bc=RLI}]")
# The tatweel belongs to no script, but joins Arabic letters.
SCRIPT = regex.compile(
    "|".join(rf"(?P<{name}>\p{{Script={name}}})" for name in SCRIPTS).replace("(?P<arabic>", "(?P<arabic>\u0640|")
)

# These are drawn as escapes. The libraries refuse surrogates, and would end a line or a paragraph at some controls.
_ESCAPED = re.compile("[\x00-\x08\x0a-\x1f\x7f-\x9f\ud800-\udfff]")
_LATIN_OR_OTHER = re.compile(r"[A-Za-z][ -'*-Z\\^-z|~]*[A-Za-z]|.", re.DOTALL)  # the first holds no bracket
FILLER = "\uffff"  # the second cell of a wide character
_CLUSTER = regex.compile(r"(?![\x00-\x7f](?:[\x00-\x7f]|$))\X")
_WIDE = regex.compile(r"[\p{ea=W}\p{ea=F}\p{Regional_Indicator}]|\p{Emoji}\ufe0f")
_NO_CELL = regex.compile(r"[\p{Mn}\p{Me}\p{Cf}]")
_ASCII = bytes(range(128))
_NEEDS_WORD_LIST = regex.compile(r"\p{lb=SA}")
# Thai and Lao vowels that are written before or after their consonant as letters of their own.
_TIED_TO_NEXT = regex.compile(
    r"\p{Logical_Order_Exception}(?=[\p{InSC=Consonant}])|[\p{InSC=Consonant}\p{Mn}](?=[ะาๅๆະາໆ])"
)


def beyond_ascii(text: str) -> str:
    """Return the characters beyond ASCII, which are many times quicker to search than the whole text."""
    if text.isascii():
        return ""
    return text.encode("utf-8", "surrogatepass").translate(None, _ASCII).decode("utf-8", "surrogatepass")


def segmentable(text: str) -> str:
    return _ESCAPED.sub("\ufffd", text)


def grapheme_ends(text: str) -> list[int]:
    """Return where each letter, with its marks, ends."""
    return list(itertools.accumulate(map(len, segmentation.graphemes(segmentable(text), True))))


def forced_break_points(text: str) -> list[int]:
    """Return where a line may end for want of a better place: after any grapheme not tied to the next."""
    tied = {found.end() for found in _TIED_TO_NEXT.finditer(text)}
    return [end for end in grapheme_ends(text) if end not in tied]


def break_opportunities(text: str) -> set[int]:
    """Return where Unicode (UAX 14) lets a line end. Thai, Lao, Khmer and Burmese need ICU's word lists."""
    if _NEEDS_WORD_LIST.search(text):
        from icu4py.breakers import LineBreaker

        return set(itertools.accumulate(map(len, LineBreaker(segmentable(text), "th"))))
    return set(itertools.accumulate(map(len, segmentation.line_break_units(segmentable(text)))))


def bidi_levels(paragraph: str, base: int | None = None) -> tuple[int, list[int]]:
    """Return the paragraph's embedding level (UAX 9), by its first letter unless given, and each character's.

    Odd levels run from right to left.
    """
    # The library is slow, and a stretch of Latin text has one level throughout, so one letter stands for each.
    pieces = _LATIN_OR_OTHER.findall(segmentable(paragraph))
    text = "".join(piece[0] for piece in pieces)
    base = get_base_level(text) if base is None else base
    # The library gives levels only in its debugging text, one for each UTF-8 byte.
    dump = str(get_display(text, base_dir="LR"[base], debug=True))
    start = dump.rindex("levels: [")
    by_byte = re.findall(r"\d+", dump[start : dump.index("]", start)])
    offsets = itertools.accumulate((len(character.encode()) for character in text[:-1]), initial=0)
    levels: list[int] = []
    for piece, offset in zip(pieces, offsets, strict=False):
        levels += [int(by_byte[offset])] * len(piece)
    return base, levels


def display_order(levels: Sequence[int]) -> list[int]:
    """Return the indices from left to right: from the highest level down, each stretch at or above it is reversed."""
    order = list(range(len(levels)))
    for level in range(max(levels, default=0), 0, -1):
        stretches = itertools.groupby([(levels[index] >= level, index) for index in order], lambda pair: pair[0])
        order = [index for deep, stretch in stretches for _, index in list(stretch)[:: -1 if deep else 1]]
    return order


def in_cells(text: str) -> str:
    """Return one character for each cell that a terminal gives the text: `FILLER` after a wide one, and no marks."""
    return text if text.isascii() else str(_CLUSTER.sub(_cluster_cells, text))


def _cluster_cells(found: regex.Match[str]) -> str:
    return str(found[0][0] + FILLER if _WIDE.match(found[0]) else _NO_CELL.sub("", found[0]))


def without_invisibles(text: str) -> str:
    return str(INVISIBLE.sub(lambda found: found[0] if _SHAPING_HINT.match(found[0]) else "", text))


def visible_length(paragraph: str) -> int:
    return len(paragraph) - (0 if paragraph.isascii() else len(INVISIBLE.findall(beyond_ascii(paragraph))))
