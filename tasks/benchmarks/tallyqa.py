"""TallyQA's complex questions: counting the things in a photograph that have an attribute or a relation."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from operator import itemgetter

from ...renderers.blocks import Text
from .. import prompts
from ..base import Context, Example, Files, Part, Record, Task, Upstream
from ..formats import within
from ..multimodal.pictures import picture
from ..reading import file_records

CITATION = """@inproceedings{acharya2019tallyqa,
  title={TallyQA: Answering Complex Counting Questions},
  author={Acharya, Manoj and Kafle, Kushal and Kanan, Christopher},
  booktitle={AAAI},
  year={2019}
}"""


class ComplexQuestions:
    """Upstream has a row for each picture. This has a record for each complex question."""

    def count(self, files: Files, part: Part) -> int:
        return len(_questions(files, part))

    def take(self, files: Files, part: Part, indices: Sequence[int]) -> Iterator[tuple[str, Record]]:
        questions = _questions(files, part)
        wanted = [questions[index] for index in within(indices, 0, len(questions))]
        rows = file_records(files, part, sorted({int(question["row"]) for question in wanted}))
        for (row, record), (_, of_row) in zip(rows, groupby(wanted, key=itemgetter("row")), strict=True):
            yield from ((row, {**question, "image": record["image"]}) for question in of_row)


def _questions(files: Files, part: Part) -> list[Record]:
    return [
        {**question, "row": row, "place": place}
        for row, record in file_records(files, replace(part, columns=["qa"]))
        for place, question in enumerate(record["qa"] or ())
        if not question["issimple" if "issimple" in question else "is_simple"]
    ]


def convert(record: Record, context: Context) -> Example | None:
    if record["answer"] is None:
        return None
    closing = prompts.closing("a whole number, in digits", context.prompt)
    return Example(
        blocks=[picture(record["image"]), Text(f"{record['question'].strip()}\n{closing}")],
        answer=str(int(record["answer"])),
        metric="number",
        meta={"recipe": True},
        question=record["question"].strip(),
        key=f"{record['row']}-{record['place']}",
    )


TASK = Task(
    name="tallyqa",
    title="TallyQA (complex)",
    upstream=Upstream(
        repo="vikhyatk/tallyqa-test",
        licence="Apache-2.0 (questions); the photographs' rights are unclear",
        citation=CITATION,
        redistributable=False,
    ),
    parts=[Part(files=["data/test-*.parquet"], subset="complex", columns=["image", "qa"], expected=15598)],
    convert=convert,
    modalities=("semi", "peap"),
    reader=ComplexQuestions(),
    notes="Every complex test question; Pixel Reasoner's score is probably from 3,200 of them. `semi` is the usual "
    "setting; `peap` draws the question too.",
    shard_rows=1000,
    row_bytes=150_000,
)
