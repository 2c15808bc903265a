"""A folder in the layout of SlideVQA's own repository, made of the sample's slides."""

import pyarrow.parquet as pq

from pixelworld.tasks.benchmarks.slidevqa_ocr import PAGES, TASK
from pixelworld.tasks.sources.sample import sample_folder
from support.task_data import write


def deck():
    """The four slides, in order, as cells of an Image column."""
    rows = pq.read_table(sample_folder("slidevqa") / "data").to_pylist()
    return [row["Images"][-1] for row in rows]


def write_slidevqa(root):
    slides = dict.fromkeys(PAGES) | dict(zip(PAGES, deck(), strict=False))
    columns = ["qa_id", "deck_name", "question", "answer", "arithmetic_expression", "evidence_pages"]
    splits = {
        "test": [(0, "bakery", "When does a shop open where it all began?", "September", "None", [4, 1])],
        "train": [
            (0, "other", "How many more employees than 100 are there?", "40", "140-100", [1]),
            (1, "bakery", "When does a shop open where it all began?", "September", "None", [1, 4]),
        ],
    }
    folder = root / TASK.upstream.repo / "data"
    for split, rows in splits.items():
        records = [dict(zip(columns, row, strict=True)) | slides for row in rows]
        write(folder / f"{split}-00000-of-00001.parquet", records)
    return root
