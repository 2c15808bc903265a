"""Runs that are written directly, so that any way of asking and any reply can be had without a model."""

import json
from dataclasses import replace

import pytest

from pixelworld.evaluation.runs.condition import Condition, Subset
from pixelworld.evaluation.runs.folder import REPLIES, ROWS, Run
from pixelworld.files import write_file
from pixelworld.scoring.version import SCORER_VERSION

GOLDS = "AAAAABBC"
TEXT = Condition(
    **{"task": "quiz", "variant": "", "modality": "text", "prompt": "direct", "average": "rows", "sample": False},
    **{"fast": False, "tools": False, "transcribe": False, "max_tokens": 16, "system_prompt": None, "processor": []},
    subsets={"main": Subset(fingerprint="f", rows=8, chosen=8, limit=None, seed=0, release_limit=None)},
    all_subsets=["main"],
    absent=[],
)
SEMI, PEAP = replace(TEXT, modality="semi"), replace(TEXT, modality="peap")
WRONG = {"response": "Answer: D"}


def write_lines(path, records):
    write_file(path, "".join(f"{json.dumps(record)}\n" for record in records))


def write_run(root, *conditions, rows=8, row=None, reply=None, meta=None, model="m", scorer=SCORER_VERSION, **more):
    """Every reply is right, unless `reply` says otherwise.

    `row`, `meta` and `reply` are changes, or functions from the condition and a row's number to changes.
    A function may give None in place of a reply's changes, to leave that reply out.
    """
    run = Run(root=root, model=model, release="gone", scorer_version=scorer, **{"server": None} | more)
    for given in conditions:
        subsets = {name: replace(one, chosen=rows // len(given.subsets)) for name, one in given.subsets.items()}
        condition = run.conditions[given.name] = replace(given, subsets=subsets)
        records, replies = [], []
        for n in range(rows):
            of_row, of_meta, of_reply = (one(given, n) if callable(one) else one or {} for one in (row, meta, reply))
            gold, subset = GOLDS[n % len(GOLDS)], [*subsets][n % len(subsets)]
            record = {"id": str(n), "subset": subset, "text": "?", "choices": list("wxyz"), "answer": gold}
            record |= {"answers": [gold], "pixel_hash": None if given.modality == "text" else f"pixels{n}"}
            records.append(record | {"meta": json.dumps({"metric": "choice"} | of_meta)} | of_row)
            if of_reply is not None:
                replies.append({"id": str(n), "response": f"Answer: {gold}", "seconds": 1} | of_reply)
        write_lines(run.path(condition, ROWS), records)
        write_lines(run.path(condition, REPLIES), replies)
    run.save()
    return root


def losing(count, changes=WRONG):
    """Replies of which the first `count` to pixels have these changes."""
    return lambda condition, n: changes if condition.modality != "text" and n < count else {}


@pytest.fixture
def write(tmp_path):
    return lambda *conditions, name="run", **keywords: write_run(tmp_path / name, *conditions, **keywords)


@pytest.fixture
def no_figures(monkeypatch):
    monkeypatch.setattr("pixelworld.evaluation.report.api.draw_figures", lambda summary: [])
