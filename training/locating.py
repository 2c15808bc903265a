"""Two questions about a page: where a word is, and what stands in a box."""

import json
import random
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from ..release.boxes import word_boxes
from ..release.chats import ChatTurn
from ..release.reader import Release
from ..release.schema import Row
from ..renderers.geometry import Box
from ..renderers.words import Word
from ..vision.profiles.profile import ModelProfile
from .lessons import LeftOut, Lesson, refuse_escapes, with_legend

MOST_WORDS = 5  # in a box
_CORE = re.compile(r"\w(?:.*\w)?")  # a word without the punctuation around it


@dataclass(frozen=True)
class Locating:
    release: Release
    model: ModelProfile
    seed: int
    reserved: re.Pattern[str]

    def __call__(self, row: Row) -> list[Lesson]:
        record = json.loads(row["render"])
        if not any(record.get("drawn", ())):
            raise LeftOut("with no drawn page")
        refuse_escapes(record)
        words = [word for word in word_boxes(row, self.release) if word.text]
        rng = random.Random(f"{self.seed}/{row['id']}")
        if not (unique := [word for word in _unique(words) if not self.reserved.search(word.text)]):
            raise LeftOut("with no word that stands only once on its page")
        sought, start = rng.choice(unique), rng.choice(unique)
        phrase = _phrase(words[words.index(start) :][: rng.randint(1, MOST_WORDS)], words, self.reserved)
        sought_box, phrase_box = (
            self.model.box(_around(part), tuple(record["sizes"][part[0].page])) for part in ([sought], phrase)
        )
        form = self._form()
        text = " ".join(word.text for word in phrase)

        def lesson(name: str, page: int, question: str, reply: str, truth: Row) -> Lesson:
            asked = [ChatTurn("user", with_legend(record.get("legend"), question), [row["images"][page]["bytes"]])]
            return Lesson(f"{row['id']}#{name}", row["task"], asked, reply, truth)

        where = f'Where is "{sought.text}" on this page? Reply with its box alone, as {form}.'
        what = f"What is written in the box {phrase_box}, given as {form}? Reply with the text alone."
        return [
            lesson("where", sought.page, where, str(sought_box), {"box": sought_box}),
            lesson("what", start.page, what, text, {"text": text}),
        ]

    def _form(self) -> str:
        order = "[y1, x1, y2, x2]" if self.model.boxes == "thousandths_yx" else "[x1, y1, x2, y2]"
        return f"{order} {'from 0 to 1000' if self.model.boxes.startswith('thousandths') else 'in pixels'}"


def _unique(words: Sequence[Word]) -> list[Word]:
    """Those that no other word of their page equals, but for case and the punctuation around it."""
    keyed = [((word.page, core[0].casefold()), word) for word in words if (core := _CORE.search(word.text))]
    counts = Counter(key for key, _ in keyed)
    return [word for key, word in keyed if counts[key] == 1]


def _phrase(run: Sequence[Word], words: Sequence[Word], reserved: re.Pattern[str]) -> Sequence[Word]:
    """The longest start of `run` that stands on one line, and whose box takes in no other word."""
    line = [word for word in words if word.page == run[0].page and _same_line(word, run[0])]
    for end in range(len(run), 1, -1):
        left, _, right, _ = _around(run[:end])
        inside = [word for word in line if left < (word.box[0] + word.box[2]) / 2 < right]
        if inside == run[:end] and not reserved.search(" ".join(word.text for word in inside)):
            return inside
    return run[:1]


def _same_line(word: Word, other: Word) -> bool:
    return word.box[1] < other.box[3] and other.box[1] < word.box[3]


def _around(words: Sequence[Word]) -> Box:
    lefts, tops, rights, bottoms = zip(*(word.box for word in words), strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)
