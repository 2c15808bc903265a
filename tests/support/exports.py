"""Small train splits, and what an export of them holds."""

import io
from contextlib import redirect_stdout

import pyarrow.parquet as pq

from pixelworld.cli.main import main

from .own_data import write_jsonl


def train_release(folder, records, *flags, split="train", name="own"):
    """Return a release with the configs NAME_text and NAME_clean_peap."""
    flags = ["--name", name, "--split", split, "--out", folder / "release", "--style", "clean", "--workers", 1, *flags]
    with redirect_stdout(io.StringIO()):
        assert main(["convert", str(write_jsonl(folder, *records)), *map(str, flags)]) == 0
    return folder / "release"


def sums(count):
    return [{"question": f"What is {number} + 100?", "answer": number + 100} for number in range(count)]


def rows_of(export, split="train"):
    files = export.validation_files if split == "validation" else export.files
    return [row for path in files for row in pq.read_table(path).to_pylist()]
