"""A folder in the layout of SlideVQA's own repository, made of the sample's slides."""

from pixelworld.tasks.benchmarks.slidevqa_ocr import PAGES, TASK
from pixelworld.tasks.sources.sample import parquet
from pixelworld.tasks.sources.sample.pictures import IMAGE, cell
from pixelworld.tasks.sources.sample.slidevqa import deck


def write_slidevqa(root):
    slides = dict.fromkeys(PAGES) | {name: cell(slide.picture) for name, slide in zip(PAGES, deck(), strict=False)}
    columns = ["qa_id", "deck_name", "question", "answer", "arithmetic_expression", "evidence_pages"]
    splits = {
        "test": [(0, "bakery", "When does a shop open where it all began?", "September", "None", [4, 1])],
        "train": [
            (0, "other", "How many more employees than 100 are there?", "40", "140-100", [1]),
            (1, "bakery", "When does a shop open where it all began?", "September", "None", [1, 4]),
        ],
    }
    folder = root / TASK.upstream.repo / "data"
    folder.mkdir(parents=True)
    for split, rows in splits.items():
        records = [dict(zip(columns, row, strict=True)) | slides for row in rows]
        (folder / f"{split}-00000-of-00001.parquet").write_bytes(parquet(records, dict.fromkeys(PAGES, IMAGE)))
    return root
