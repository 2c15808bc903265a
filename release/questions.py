"""When two rows ask the same question, and the test questions that training must leave out.

A question is its words together with the passage, table or pictures that it is about. Case, spacing, punctuation,
Unicode form, captions and the instruction on how to answer make no difference. Signs and brackets do. Choices matter
only where the words name no subject, as "Which of these is true?" does not. If both rows have choices, they must then
be the same in any order, or have the same right one.
"""

import base64
import json
import re
import unicodedata
from array import array
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from string import ascii_uppercase
from typing import Any, NamedTuple, Self

import numpy as np
import regex
from xxhash import xxh3_64_intdigest

from ..renderers.blocks import Block, Picture, transcript
from ..tasks.base import Example
from .manifest import Section
from .reader import Release
from .schema import Row

HASH_VERSION = 2  # the first version was a bare hash, which ignored only case and spacing
COLUMNS = ("meta", "text", "choices", "answer", "render")  # all that `row_questions` may read

_LONG_LINE = 60  # characters; a shorter line, such as "How many are there?", may be about the lines around it
_LIST_MARK = re.compile(r"\A[\s*#>]*(?:\d+[.)] )?")
_NO_SUBJECT = frozenset(
    re.findall(
        r"\w+",
        "which what one of the these those following below above is are not a an statement statements sentence option "
        "options answer choose select pick true false correct incorrect right wrong best most accurate question q",
    )
)
_KEY = np.dtype("<u8")
_CLOSING = re.compile(r"\n(?:(?:Reply|Think|End) .*:\n)?Answer(?::(?: <.+>)?| with .+)\s*\Z")
_OPTION = re.compile(r"\(?([A-Z])[.):] +(.*)")
_CAPTION = re.compile(r"\n(?:q|question|problem|query|passage|context|text|premise|hypothesis|sentence)(?: \d)?:")
_PUNCTUATION = regex.compile(r"[\s\p{Terminal_Punctuation}\p{Quotation_Mark}\p{Cf}`$¿¡]")
_GAP_IN_DIGITS = re.compile(r" (?<=\d ) *(?=\d)")  # 1.5 is not 15
_DASH_BEFORE_WORD = re.compile(r"--*(?=[^\W\d_]{2})")  # which is no minus


class _Folding(dict[int, str]):
    """A table for `str.translate` that makes punctuation a space and any dash a hyphen, filled as it is used."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        self[code] = " " if _PUNCTUATION.match(character) else regex.sub(r"\p{Dash}", "-", character)
        return self[code]


_FOLDING = _Folding()


class Question(NamedTuple):
    """The hashes of a question. Those of its choices are 0 unless they matter."""

    words: int
    choices: int = 0
    right_choice: int = 0

    @classmethod
    def of_text(
        cls, text: str, material: Sequence[Block] = (), choices: Sequence[str] = (), answer: str = ""
    ) -> "Question":
        """Return the question in a prompt, which may end in lettered choices and an instruction.

        `material` is what the question is about, and `answer` the letter of the right choice.
        """
        text, written = _without_choices(_CLOSING.sub("", text))
        words = _hash(f"{transcript(material)}\n{text}")
        for block in material:
            if isinstance(block, Picture):
                words = xxh3_64_intdigest(block.data, words)
        hashes = dict(zip(ascii_uppercase, (_hash(choice, words) for choice in choices or written), strict=False))
        if not hashes or not _NO_SUBJECT.issuperset(re.findall(r"\w+", text.casefold())):
            return cls(words)
        return cls(words, sum(hashes.values()) % 2**64, hashes.get(answer, 0))

    @classmethod
    def of_example(cls, example: Example) -> "Question":
        """Return the question that a row made from this example stores."""
        text = example.text
        words = text if example.question is None else example.question
        return cls.of_text(words, example.material, _lettered(example.choices, text), example.answer)

    def __str__(self) -> str:
        """Return it as a row's `question_hash`."""
        return ":".join([str(HASH_VERSION), *(f"{value:x}" for value in self if value)])

    def keys(self) -> list[int]:
        """Return what a set holds of it. The flipped bit says that the words came with choices."""
        return [self.words ^ 1, *filter(None, self[1:])] if self.choices else [self.words]

    def matching_keys(self) -> list[int]:
        """Return the keys that any equal question would have put into a set."""
        return [self.words, *filter(None, self[1:])] if self.choices else [self.words, self.words ^ 1]


def row_questions(row: Row) -> list[Question]:
    """Return the question of a stored row. An older row has its first hash, and the question that its text shows."""
    version, *values = json.loads(row["meta"])["question_hash"].split(":")
    if values:
        return [Question(*(int(value, 16) for value in values))]
    questions = [Question(int(version, 16))]
    if all(json.loads(row["render"]).get("drawn", ())):  # else the text is only half of the question
        questions.append(Question.of_text(row["text"], (), _lettered(row["choices"], row["text"]), row["answer"]))
    return questions


class QuestionSet:
    """Test questions at eight bytes a key, since a copy travels with the job of every training shard."""

    def __init__(self, questions: Iterable[Question] = ()) -> None:
        self._keys = np.unique(np.array(array("Q", chain.from_iterable(map(Question.keys, questions))), _KEY))

    @classmethod
    def union(cls, sets: Iterable["QuestionSet"], encoded: Iterable[str] = ()) -> Self:
        """Return all the questions of some sets, and of others as `encode` gave them."""
        joined, decoded = cls(), (np.frombuffer(base64.b64decode(text), _KEY) for text in encoded)
        joined._keys = np.unique(np.concatenate([joined._keys, *(one._keys for one in sets), *decoded]))
        return joined

    @classmethod
    def of_release(cls, release: Release) -> Self:
        """Return the test questions of every task of the release, with those that `--limit` left out."""
        rows = release.section_rows(_distinct_sections(release, "test"), COLUMNS)
        unbuilt = (text for subsets in release.manifest.unbuilt_questions.values() for text in subsets.values())
        return cls.union([cls(chain.from_iterable(map(row_questions, rows)))], unbuilt)

    def encode(self) -> str:
        """Return the keys as the manifest stores them."""
        return base64.b64encode(self._keys.tobytes()).decode()

    def __bool__(self) -> bool:
        return bool(self._keys.size)

    def __contains__(self, question: Question) -> bool:
        return self._holds_any(question.matching_keys())

    def holds_row(self, row: Row) -> bool:
        """Return whether a stored row asks one of the questions."""
        return self._is_asked(row_questions(row), row["text"], json.loads(row["meta"]))

    def holds_example(self, example: Example) -> bool:
        """Return whether an example asks one of the questions."""
        return self._is_asked([Question.of_example(example)], example.text, example.meta)

    def _is_asked(self, own: Sequence[Question], text: str, meta: Mapping[str, Any]) -> bool:
        """Look for a row's own questions, for each user turn of a chat, and for a line among other words."""
        turns = (Question.of_text(turn["content"]) for turn in meta.get("chat", ()) if turn["role"] == "user")
        keys = [key for question in (*own, *turns) for key in question.matching_keys()]
        return self._holds_any([*keys, *map(_hash, _long_lines(text))])

    def _holds_any(self, keys: Sequence[int]) -> bool:
        sought = np.array(keys, np.uint64)
        return bool(self) and bool((self._keys.take(self._keys.searchsorted(sought), mode="clip") == sought).any())


def leaked_rows(release: Release) -> dict[str, list[str]]:
    """Return the ids of the training rows that ask a test question of the release, by their section's `content`."""
    trains = _distinct_sections(release, "train")
    if not (trains and (test := QuestionSet.of_release(release))):
        return {}
    return {
        section.content: [row["id"] for row in release.section_rows([section], ["id", *COLUMNS]) if test.holds_row(row)]
        for section in trains
    }


def _distinct_sections(release: Release, split: str) -> list[Section]:
    """Return one section of each content: the text config's where there is one, since it is the smallest."""
    configs = sorted(release.manifest.configs.values(), key=lambda config: config.modality == "text")
    return list({one.content: one for config in configs for one in config.sections if one.split == split}.values())


def cluster_hash(example: Example) -> str | None:
    """Return a short hash of the passage, table or pictures, which rows share; None if the example has none."""
    if not (material := example.material):
        return None
    pictures = (block.data for block in material if isinstance(block, Picture))
    return f"{xxh3_64_intdigest(b''.join([transcript(material).encode(errors='surrogatepass'), *pictures])):016x}"


def _hash(text: str, seed: int = 0) -> int:
    """Return the hash of a text in normal form."""
    text = _CAPTION.sub("\n", "\n" + unicodedata.normalize("NFKC", text).casefold()).translate(_FOLDING)
    text = _DASH_BEFORE_WORD.sub("", _GAP_IN_DIGITS.sub("_", text).replace(" ", ""))
    return xxh3_64_intdigest(text.encode(errors="surrogatepass"), seed)


def _lettered(choices: Sequence[str], text: str) -> Sequence[str]:
    """Return the choices if the text lists them by letter. Labels such as yes and no tell no questions apart."""
    return choices if choices and f"A. {choices[0]}" in text else ()


def _without_choices(text: str) -> tuple[str, list[str]]:
    """Return the text without the lettered lines at its end, and the choices in those."""
    lines, options = text.rstrip().split("\n"), []
    while lines and (option := _OPTION.fullmatch(lines[-1].strip())):
        options.append(option)
        lines.pop()
    options.reverse()
    if len(options) < 2 or not ascii_uppercase.startswith("".join(option[1] for option in options)):
        return text, []
    return "\n".join(lines), [option[2] for option in options]


def _long_lines(text: str) -> Iterator[str]:
    """Yield each line that could be a whole question, also without an instruction after its question mark."""
    for line in text.split("\n"):
        if len(line) >= _LONG_LINE:
            line = _LIST_MARK.sub("", line).rstrip("* ")
            yield from (part for part in {line, line.rpartition("?")[0]} if len(part) >= _LONG_LINE)
