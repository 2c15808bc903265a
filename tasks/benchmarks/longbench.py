"""LongBench: questions about documents of thousands of words, in English and Chinese."""

import json
import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ...renderers.blocks import Text
from .. import prompts
from ..base import AbsentPartError, Context, Example, Files, Part, Record, Task, Upstream

CITATION = """@inproceedings{bai2024longbench,
  title={{LongBench}: A Bilingual, Multitask Benchmark for Long Context Understanding},
  author={Bai, Yushi and Lv, Xin and Zhang, Jiajie and others},
  booktitle={Proceedings of the 62nd Annual Meeting of the Association for Computational Linguistics},
  year={2024}
}"""


@dataclass(frozen=True)
class SubsetPrompt:
    """How a subset is asked."""

    instruction: str
    caption: str  # stands before the record's `input`
    form: str
    numeric: bool = False


_ANSWER = SubsetPrompt("Answer the question from the text.", "Question: ", "a short phrase")
_PAPER = SubsetPrompt("Answer the question from the paper.", "Question: ", "a short phrase, yes, no or unanswerable")
_FIND = SubsetPrompt("The text has numbered paragraphs. Which one is summarised here?", "Summary: ", "its number", True)
_COUNT = SubsetPrompt(
    "Some paragraphs of the text are repeats. How many different ones are there?", "", "a number", True
)

# Each subset's request, its rows, and the characters of a typical text.
SUBSETS = {
    "qasper": (_PAPER, 200, 20_000),
    "multifieldqa_en": (_ANSWER, 150, 30_000),
    "multifieldqa_zh": (_ANSWER, 200, 6000),
    "hotpotqa": (_ANSWER, 200, 55_000),
    "2wikimqa": (_ANSWER, 200, 27_000),
    "musique": (_ANSWER, 200, 68_000),
    "passage_retrieval_en": (_FIND, 200, 56_000),
    "passage_retrieval_zh": (_FIND, 200, 6000),
    "passage_count": (_COUNT, 200, 62_000),
}


class ZippedLines:
    """Reads a subset's JSON Lines from inside the repository's one archive."""

    def count(self, files: Files, part: Part) -> int:
        return sum(1 for _ in self._lines(files, part))

    def take(self, files: Files, part: Part, indices: Sequence[int]) -> Iterator[tuple[str, Record]]:
        lines = enumerate(self._lines(files, part))
        return ((str(index), json.loads(line)) for index, line in lines if index in indices)

    def _lines(self, files: Files, part: Part) -> Iterator[bytes]:
        path, member = files.root / files.paths[0], f"data/{part.subset}.jsonl"
        with zipfile.ZipFile(path) as archive:
            if member not in archive.namelist():
                raise AbsentPartError(f"longbench: {path} holds no {member}. Copy it again, or name other subsets.")
            with archive.open(member) as file:
                yield from filter(bytes.strip, file)


def convert(record: Record, context: Context) -> Example:
    request, text, asked = SUBSETS[context.subset][0], Text(record["context"].strip()), record["input"].strip()
    lines = [request.instruction, asked and request.caption + asked, prompts.closing(request.form, context.prompt)]
    answers = [answer.strip() for answer in record["answers"]]
    chinese = record["language"] == "zh"
    meta: Record = {"language": "zh-Hans" if chinese else "en"}
    if request.numeric:
        meta["official"] = {"rule": "longbench_number"}
    elif chinese:
        meta["official"] = None  # it needs a word segmenter
    return Example(
        blocks=[text, Text("\n".join(filter(None, lines)))],
        context=[text],
        answer=answers[0],
        answers=answers,
        metric="number" if request.numeric else "span",
        meta=meta,
        source_id=record["_id"],
        question=asked or request.instruction,
    )


TASK = Task(
    name="longbench",
    title="LongBench",
    upstream=Upstream(
        repo="zai-org/LongBench",
        revision="5e628be450b7e67fb7ae6e201bd6d8f7056f7672",
        licence="MIT for the repository; each subset keeps the terms of its own source",
        citation=CITATION,
        redistributable=False,
    ),
    parts=[
        Part(files=["data.zip"], subset=subset, expected=rows, prompt_length=characters)
        for subset, (_, rows, characters) in SUBSETS.items()
    ],
    convert=convert,
    reader=ZippedLines(),
    modalities=("text", "peap", "semi"),
    average="subsets",
    notes="Nine of its 21 subsets: those that ask a question, find a paragraph or count paragraphs. The prompts are "
    "our own, and no text is shortened.",
)
