"""InfographicVQA's validation split. The text side is the OCR that comes with each row."""

import ast
import json

from ..base import Context, Example, Part, Record, Task, Upstream
from ..multimodal.pictures import document_question, picture

CITATION = """@inproceedings{mathew2022infographicvqa,
  title={InfographicVQA},
  author={Mathew, Minesh and Bagal, Viraj and Tito, Rub{\\`e}n and others},
  booktitle={WACV},
  year={2022}
}"""


def ocr_lines(stored: str | None) -> list[str]:
    """Amazon Textract's output, as a JSON string in a Python list in a string. Any of these layers may be empty."""
    documents = ast.literal_eval(stored) if stored and stored.strip() else None
    blocks = json.loads(documents[0]) if documents and documents[0] else {}
    return [line["Text"] for line in blocks.get("LINE") or ()]


def convert(record: Record, context: Context) -> Example | None:
    if not record["answers"]:
        return None
    lines, question = ocr_lines(record["ocr"]), record["question"].strip()
    blocks, views = document_question(
        "infographic", [picture(record["image"])], ["\n".join(lines)], question, context.prompt
    )
    return Example(
        blocks=blocks,
        views=views,
        answer=record["answers"][0],
        answers=record["answers"],
        metric="anls",
        meta={"recipe": True, "ocr_lines": len(lines)},
        source_id=record["questionId"],
        question=question,
    )


TASK = Task(
    name="infovqa",
    title="InfographicVQA",
    upstream=Upstream(
        repo="lmms-lab-encoder/DocVQA",
        revision="539088ef8a8ada01ac8e2e6d4e372586748a265e",
        licence="Apache-2.0 by its card; the pictures are third parties'",
        citation=CITATION,
        redistributable=False,
    ),
    parts=[
        Part(
            files=["InfographicVQA/validation-*.parquet"],
            source_split="validation",
            columns=["questionId", "question", "answers", "image", "ocr"],
            expected=2801,
        )
    ],
    convert=convert,
    modalities=("text", "semi", "peap"),
    notes="The validation split, since the test answers are hidden. `semi` is the usual setting; `peap` draws the "
    "question too; `text` holds upstream's OCR.",
    shard_rows=100,
    row_bytes=1_500_000,
)
