"""Options and list items: which paragraphs are such, and how they wrap without seeming to start another."""

import functools
import re
from collections.abc import Sequence

import regex

_LABEL = r"\d{1,3}(?:\.\d{1,2}){0,3}|\p{L}\p{M}?|[ivx]{2,5}|[IVX]{2,5}"
_BULLET = r"[-*+•◦‣⁃▪▫■□●○◆◇▶►➢➤→✓✔☐☑☒·–—](?: \[[ xX]\])?"
# Chinese and Japanese set no space after their full-width marks.
_WIDE_MARKER = rf"(?:{_LABEL})[\uff0e\u3001\uff09]|\uff08(?:{_LABEL})\uff09|[\u2460-\u2473\u30fb]"
_SECTION = r"\d{1,2}(?:\.\d{1,2}){1,3}"
_MARKER = rf"(?:{_LABEL})(?:\.\)?|\))|\((?:{_LABEL})\)\.?|\[(?:{_LABEL})\]|[A-Z]:|{_SECTION}|{_BULLET}"
_GAP = r"[ \t\u00a0\u3000]"
_ITEM = regex.compile(rf"{_GAP}*(?:({_MARKER}){_GAP}+|({_WIDE_MARKER}){_GAP}*)(?=\S)")
# No marker starts like this, and most prose does. The test is ten times quicker than `_ITEM`.
_PLAIN_START = re.compile("[A-Za-z][a-hj-uwyz ]|[A-Z][ivx]")
# Alone, these open ordinary sentences: "J. K. Rowling wrote", "Q: Why", "3.5 million people", a dash before speech.
_NEEDS_COMPANY = regex.compile(r"[^Aa\P{L}]\.|[A-Z]:|[\d.]+\d|[–—]")
_WORD_AFTER_SPACE = re.compile(r"(?<=\S) +(\S+)")


def marker_shape(marker: str) -> str:
    """Return what the markers of one list share: "A." for "A." and "Q.", and "(0)" for "(1)" and "(12)"."""
    return str(regex.sub(r"\d+", "0", regex.sub(r"[\p{Ll}\p{Lo}]\p{M}?", "a", regex.sub(r"\p{Lu}", "A", marker))))


class Items:
    """The list items among the paragraphs of one text."""

    def __init__(self, paragraphs: Sequence[str]) -> None:
        found = {index: item for index, text in enumerate(paragraphs) if (item := _item(text))}
        # By paragraph: the marker with the spaces around it. Wrapped lines hang under what follows.
        self.leads = {
            index: item[0]
            for index, item in found.items()
            if len(found) > 1 or not _NEEDS_COMPANY.fullmatch(item[1] or item[2])
        }

    def tied(self, paragraph: str) -> str:
        """Return the paragraph with no-break spaces before the words that would read as one more item."""

        def tie(found: re.Match[str]) -> str:
            like_item = is_marker(found[1]) and marker_shape(found[1]) in self._shapes
            return found[0].replace(" ", "\u00a0") if like_item else found[0]

        return _WORD_AFTER_SPACE.sub(tie, paragraph)

    @functools.cached_property
    def _shapes(self) -> set[str]:
        return {marker_shape(lead.strip()) for lead in set(self.leads.values())}


def is_marker(word: str) -> bool:
    return bool(_item(f"{word} x"))


def _item(text: str) -> regex.Match[str] | None:
    return None if _PLAIN_START.match(text) else _ITEM.match(text)
