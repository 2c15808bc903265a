"""The marks, and the words that explain them to a model.

A lone space between two other characters is drawn as a space, unless both are quotes. All other white space is drawn as
marks, so a line of the page can end anywhere: beside such a mark the break means nothing, and between two words it
means their space.
"""

import re
from collections.abc import Iterable

import regex

from ..text.shaping import Substitution

BLANKS = {"\n": "¶", "    ": "►", " ": "␣", "\t": "▷", "\r": "◄"}
CUT = "↩"  # ends a line in the middle of a word
LITERAL = "¤"  # the next character is the text's own
EMOJI_NAME, SLANT = "⟨name⟩", "slant"  # no signs, but a legend explains them too
_NAMED_CODES = 16
QUOTES = "'\"`"

# A word and the plain space after it, or the white space that one mark stands for.
TOKEN = re.compile(rf"([^ \t\r\n]+)((?!(?<=[{QUOTES}]) [{QUOTES}]) (?=[^ \t\r\n]))?|( {{4}}|.)", re.DOTALL)
# The marks, what looks like one in small type, and the bracket that opens a character's code.
MARK_LIKE = regex.compile(f"[{''.join(BLANKS.values())}{CUT}{LITERAL}▶▸▹▻◀◂⎵↵⟨]")
# These leave no ink of their own, so their codes are drawn. Joiners and selectors stay where they can shape a letter
# or an emoji. The shaper draws the codes of control characters, tags and unassigned ones by itself.
UNSEEN = regex.compile(
    r"[[\p{White_Space}\p{Default_Ignorable_Code_Point}\u2800]--[ \p{Cc}\p{Cn}\p{Block=Tags}\u200c\u200d\p{VS}]]"
    r"|(?<![^\x00-\x7f])[\u200c\u200d\p{VS}](?!\u20e3)",
    regex.V1,
)

_MEANINGS = {
    "¶": "a new line",
    "►": "four spaces",
    "␣": "one space",
    "▷": "a tab",
    "◄": "a carriage return",
}


def legend(marks: Iterable[str]) -> str:
    """Return what these marks mean, and no others: the whole legend would cost more than a short page."""
    used = set(marks)
    meanings = [f"{mark} is {meaning}" for mark, meaning in _MEANINGS.items() if mark in used]
    sentences = [f"In the image text, {', '.join(meanings)}."] if meanings else []
    if meanings or CUT in used:
        sentences.append(
            "Where a line of the image wraps, read one space"
            + (", or nothing beside such a mark" if meanings else "")
            + (f"; {CUT} joins a word that was cut." if CUT in used else ".")
        )
    if LITERAL in used:
        sentences.append(f"{LITERAL} is not text: it says that the next character is text and no mark.")
    if codes := sorted(mark for mark in used if mark.startswith("⟨U+")):
        shown = f"{', '.join(codes[:_NAMED_CODES])}{' or the like' * (len(codes) > _NAMED_CODES)}"
        sentences.append(f"A code such as {shown} is the one character with that number.")
    if EMOJI_NAME in used:
        sentences.append("A name between ⟨ and ⟩ is not text: it says which emoji stands there.")
    if SLANT in used:
        sentences.append("Slanted letters are Greek or Cyrillic.")
    return " ".join(sentences)


def substitution_mark(found: Substitution) -> str:
    return EMOJI_NAME if found.reason == "emoji" else f"⟨{found.code_point}⟩"
