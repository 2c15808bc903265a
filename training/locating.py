"""Two questions about a page: where a word is, and what stands in a box."""

import json
import random
import re
from collections import Counter
from collections.abc import Sequence

from ..release.messages import Message, row_legend, with_legend
from ..release.reader import Release
from ..release.redraw import word_boxes
from ..release.schema import Row
from ..renderers.geometry import Box
from ..renderers.words import Word
from ..vision.profiles.profile import ModelProfile
from .objectives import UNREAD, LeftOut, TrainingExample, image_sizes, refuse_escapes

MOST_WORDS = 5  # in a box
_CORE = re.compile(r"\w(?:.*\w)?")  # a word without the punctuation around it


def locate(
    row: Row, release: Release, model: ModelProfile, seed: int, reserved: re.Pattern[str]
) -> list[TrainingExample]:
    """Return both questions about the row's pages, with boxes in the model's coordinates."""
    record = json.loads(row["render"])
    if not any(record.get("drawn", ())):
        raise LeftOut("with no drawn page")
    refuse_escapes(record)
    words = [word for word in word_boxes(row, release) if word.text]
    rng = random.Random(f"{seed}/{row['id']}")
    if not (unique := [word for word in _unique(words) if not reserved.search(word.text)]):
        raise LeftOut("with no word that stands only once on its page")
    sought, start = rng.choice(unique), rng.choice(unique)
    phrase = _phrase(words[words.index(start) :][: rng.randint(1, MOST_WORDS)], words, reserved)
    sought_box, phrase_box = (model.box(_around(part), image_sizes(row)[part[0].page]) for part in ([sought], phrase))
    order = "[y1, x1, y2, x2]" if model.boxes == "thousandths_yx" else "[x1, y1, x2, y2]"
    form = f"{order} {'from 0 to 1000' if model.boxes.startswith('thousandths') else 'in pixels'}"
    text = " ".join(word.text for word in phrase)

    def example(name: str, page: int, question: str, reply: str, truth: Row) -> TrainingExample:
        request = [Message.user(with_legend(row_legend(row), question), [UNREAD])]
        return TrainingExample(f"{row['id']}#{name}", row["task"], request, [page], reply, truth)

    where = f'Where is "{sought.text}" on this page? Reply with its box alone, as {form}.'
    what = f"What is written in the box {phrase_box}, given as {form}? Reply with the text alone."
    return [
        example("where", sought.page, where, str(sought_box), {"box": sought_box}),
        example("what", start.page, what, text, {"text": text}),
    ]


def _unique(words: Sequence[Word]) -> list[Word]:
    """Return the words that no other word of their page equals, but for case and the punctuation around it."""
    keyed = [((word.page, core[0].casefold()), word) for word in words if (core := _CORE.search(word.text))]
    counts = Counter(key for key, _ in keyed)
    return [word for key, word in keyed if counts[key] == 1]


def _phrase(run: Sequence[Word], words: Sequence[Word], reserved: re.Pattern[str]) -> Sequence[Word]:
    """Return the longest start of `run` that stands on one line, and whose box takes in no other word."""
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
