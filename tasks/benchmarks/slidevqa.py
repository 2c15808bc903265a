"""SlideVQA as the paper has it: each question with the slides that hold its evidence, and their OCR text."""

from ..base import Context, Example, Record, Task, Upstream
from ..multimodal import paper_release

LICENCE = "NTT's evaluation licence: no distribution"

CITATION = """@inproceedings{tanaka2023slidevqa,
  title={SlideVQA: A Dataset for Document Visual Question Answering on Multiple Images},
  author={Tanaka, Ryota and Nishida, Kyosuke and Nishida, Kosuke and others},
  booktitle={AAAI},
  year={2023}
}"""


def convert(record: Record, context: Context) -> Example | None:
    return paper_release.example(record, "slide", context.prompt)


TASK = Task(
    name="slidevqa",
    title="SlideVQA",
    upstream=Upstream(
        repo=paper_release.REPO,
        revision=paper_release.REVISION,
        licence=LICENCE,
        citation=CITATION,
        redistributable=False,
    ),
    parts=[paper_release.part("SlidesVQADataset", expected=2136)],
    convert=convert,
    modalities=("text", "peap", "semi"),
    notes=f"{paper_release.NOTES} The score is the paper's ROUGE-L, not SlideVQA's own exact match and F1.",
    shard_rows=500,
    row_bytes=150_000,
)
