"""TallyQA's complex questions: counting the things in a photograph that have an attribute or a relation."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from ...renderers.blocks import Text
from .. import prompts
from ..base import Context, Example, Files, Part, Record, Task, Upstream
from ..multimodal.pictures import picture
from ..reading import FileReader

CITATION = """@inproceedings{acharya2019tallyqa,
  title={TallyQA: Answering Complex Counting Questions},
  author={Acharya, Manoj and Kafle, Kushal and Kanan, Christopher},
  booktitle={AAAI},
  year={2019}
}"""


class ComplexQuestions:
    """Upstream has a row for each picture. This has a record for each complex question."""

    def count(self, files: Files, part: Part) -> int:
        return sum(1 for _ in self._questions(files, part))

    def read(self, files: Files, part: Part, start: int, stop: int) -> Iterator[tuple[str, Record]]:
        rows: Iterator[tuple[str, Record]] | None = None
        reader, reached, image = FileReader(), None, None
        for question in islice(self._questions(files, part), start, stop):
            rows = rows or reader.read(files, part, int(question["row"]), reader.count(files, part))
            while reached != question["row"]:
                reached, record = next(rows)
                image = record["image"]
            yield question["row"], {**question, "image": image}

    def _questions(self, files: Files, part: Part) -> Iterator[Record]:
        reader = FileReader()
        for row, record in reader.read(files, replace(part, columns=["qa"]), 0, reader.count(files, part)):
            for place, question in enumerate(record["qa"] or ()):
                if not question["issimple" if "issimple" in question else "is_simple"]:
                    yield {**question, "row": row, "place": place}


def convert(record: Record, context: Context) -> Example | None:
    if record["answer"] is None:
        return None
    closing = prompts.closing("a whole number, in digits", context.prompt)
    return Example(
        blocks=[picture(record["image"]), Text(f"{record['question'].strip()}\n{closing}")],
        answer=str(int(record["answer"])),
        metric="number",
        meta={"recipe": True},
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
