"""What it costs `convert` to read and check a file, at ten times the rows. Nothing is drawn."""

import gzip
import json
import resource
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

from pixelworld.convert.settings import ConvertSettings
from pixelworld.convert.staging import stage

ROWS = (10_000, 100_000)
QUESTION = "A ferry makes {} crossings in a year. How many does it make in two years?"


def table(rows: int) -> Iterator[str]:
    yield "id,question,answer\n"
    yield from (f"{row},{QUESTION.format(row)},{2 * row}\n" for row in range(rows))


def chats(rows: int) -> Iterator[str]:
    for row in range(rows):
        turns = [{"role": "user", "content": QUESTION.format(row)}, {"role": "assistant", "content": str(2 * row)}]
        yield json.dumps({"id": row, "messages": turns}) + "\n"


def nested(rows: int) -> Iterator[str]:
    """As SQuAD is laid out, on one line."""
    for first in range(0, rows, 10):
        asked = [
            {"id": row, "question": QUESTION.format(row), "answers": [{"text": str(2 * row)}]}
            for row in range(first, first + 10)
        ]
        yield ("," if first else '{"data": [') + json.dumps({"paragraphs": [{"context": "A timetable.", "qas": asked}]})
    yield "]}"


def cost(path: Path) -> tuple[float, float]:
    """Seconds of CPU time, and the process's peak memory in MB."""
    with tempfile.TemporaryDirectory() as folder:
        settings = ConvertSettings(path, name="bench", out=folder, id_column="id")
        stage(settings, Path(tempfile.mkdtemp(dir=folder)))  # loads what is lazy
        start = time.process_time()
        stage(settings, Path(folder))
        seconds = time.process_time() - start
    return seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (
        1e6 if sys.platform == "darwin" else 1e6 / 1024
    )


def main() -> None:
    print(f"Reading {ROWS[0]:,} and {ROWS[1]:,} rows:")
    for name, pieces in (("table.csv", table), ("chats.jsonl.gz", chats), ("nested.json.gz", nested)):
        costs = []
        for rows in ROWS:
            with tempfile.TemporaryDirectory() as folder, ProcessPoolExecutor(1, get_context("spawn")) as fresh:
                path = Path(folder, name)
                with gzip.open(path, "wt") if name.endswith(".gz") else path.open("w") as file:
                    file.writelines(pieces(rows))
                costs.append(fresh.submit(cost, path).result())
        (few, small), (many, large) = costs
        print(f"  {name}: {many / few:.1f}x the time ({few:.2f} s and {many:.2f} s); {small:.0f} MB and {large:.0f} MB")


if __name__ == "__main__":
    main()
