"""How long a report of 10,000 replies takes, the first time and when its grades are kept."""

import json
import random
import tempfile
from pathlib import Path

import pixelworld
from pixelworld.evaluation.runs.condition import Condition, Subset
from pixelworld.evaluation.runs.folder import REPLIES, ROWS, Run
from pixelworld.files import write_file
from pixelworld.scoring.version import SCORER_VERSION
from pixelworld.tables import Table

from .clock import Clock

TASKS, ROWS_A_TASK = 5, 1000
STEP = "She buys {0} boxes, and each holds {1} pencils, so that makes {0} * {1} = {2} pencils.\n"


def write_run(root: Path) -> None:
    """Write a run of model-written sums with worked replies, of which one in five is wrong."""
    run = Run(root=root, model="bench", server=None, release=str(root), scorer_version=SCORER_VERSION)
    dice = random.Random(0)
    subset = Subset(fingerprint="", rows=ROWS_A_TASK, chosen=ROWS_A_TASK, limit=None, seed=0, release_limit=None)
    for task, modality in ((f"sums{n}", modality) for n in range(TASKS) for modality in ("text", "peap")):
        condition = Condition(
            **{"task": task, "modality": modality, "variant": "", "prompt": "cot", "average": "rows"},
            **dict.fromkeys(("sample", "fast", "tools", "transcribe"), False),
            **{"max_tokens": 2048, "system_prompt": None, "processor": []},
            **{"subsets": {"main": subset}, "all_subsets": ["main"], "absent": []},
        )
        run.conditions[condition.name] = condition
        rows, replies = [], []
        for n in range(ROWS_A_TASK):
            gold, said = str(7 * n), 7 * n + (dice.random() < 0.2)
            row = {"id": str(n), "subset": "main", "text": f"What is {n} * 7?", "answer": gold, "answers": [gold]}
            pixels = None if modality == "text" else str(n)
            rows.append(row | {"choices": [], "meta": '{"metric": "number"}', "pixel_hash": pixels})
            worked = "".join(STEP.format(n, each, n * each) for each in range(1, 9))
            replies.append({"id": str(n), "response": f"{worked}Answer: {said}", "seconds": 1, "prompt_tokens": 100})
        for name, records in ((ROWS, rows), (REPLIES, replies)):
            write_file(run.path(condition, name), "".join(f"{json.dumps(record)}\n" for record in records))
    run.save()


def main() -> None:
    clock = Clock()
    with tempfile.TemporaryDirectory() as folder:
        write_run(Path(folder))
        for name in ("first, with imports", "again"):
            with clock.measure(name):
                pixelworld.report(folder)
    first = max(clock.seconds.values())
    rows = [[name, f"{seconds:.1f}", f"{seconds / first:.2f}"] for name, seconds in clock.seconds.items()]
    print(Table(["Report", "CPU seconds", "Ratio"], rows, f"A report of {2 * TASKS * ROWS_A_TASK:,} replies"))


if __name__ == "__main__":
    main()
