"""A small release whose right answers a scripted model can work out, and shorthands for evaluating it."""

import io
import json
import re
from contextlib import redirect_stdout
from functools import cache

import pytest
from PIL import Image

from pixelworld.cli.main import main
from pixelworld.release.reader import Release
from support.model_server import ModelServer, count_words

SUMS = 12  # rows in each of the subsets `odd` and `even`
COLOURS = {"red": (255, 0, 0), "green": (0, 255, 0), "blue": (0, 0, 255)}

TASKS = """
from pathlib import Path
from pixelworld import Example, Part, Picture, Task, Text, Upstream

def add(record, context):
    ask = "Think first." if context.prompt == "cot" else "Be brief."
    blocks = [Text(f"What is {record['n']} + 100? {ask}")]
    return Example(blocks=blocks, answer=str(record["n"] + 100), metric="number")

def look(record, context):
    pictures = [Picture(Path(__file__).with_name(name).read_bytes()) for name in record["files"]]
    meta = {"video": True, "frames": len(pictures)} if len(pictures) > 1 else {}
    return Example(blocks=[*pictures, Text("Which colour is the dot?")], answer=record["colour"], meta=meta)

here = Upstream(folder=".")
halves = [Part(files=[f"{name}.jsonl"], subset=name) for name in ("odd", "even")]
TASKS = [
    Task(name="sums", upstream=here, parts=halves, convert=add),
    Task(name="dots", upstream=here, parts=[Part(files=["dots.jsonl"])], convert=look, modalities=["semi"]),
    Task(name="clips", upstream=here, parts=[Part(files=["clips.jsonl"])], convert=look, modalities=["semi"]),
]
"""


def write_tasks(folder):
    """A dot lies in the lower right quarter of each picture, and of the third frame of each clip."""
    folder.mkdir(parents=True)
    Image.new("RGB", (400, 300), "gray").save(folder / "blank.png")
    for name, colour in COLOURS.items():
        picture = Image.new("RGB", (400, 300), "gray")
        picture.paste(colour, (276, 206, 284, 214))
        picture.save(folder / f"{name}.png")
    records = {
        "odd": [{"n": 2 * n + 1} for n in range(SUMS)],
        "even": [{"n": 2 * n} for n in range(SUMS)],
        "dots": [{"files": [f"{name}.png"], "colour": name} for name in COLOURS],
        "clips": [
            {"files": ["blank.png", "blank.png", f"{name}.png", "blank.png"], "colour": name} for name in COLOURS
        ],
    }
    for name, lines in records.items():
        (folder / f"{name}.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
    (folder / "tasks.py").write_text(TASKS)
    return folder / "tasks.py"


def render(tasks, out, *options):
    with redirect_stdout(io.StringIO()):
        assert main(["render", "--tasks", str(tasks), "--out", str(out), "--workers", "1", *options]) == 0


@cache
def _built(base):
    tasks, release = write_tasks(base / "quiz-source"), base / "quiz"
    for options in ([], ["--prompt", "cot"], ["--style", "clean"]):
        render(tasks, release, *options)
    return release


@pytest.fixture
def quiz(tmp_path_factory):
    """The release, built once. Copy it before changing it; its tasks are in quiz-source beside it."""
    return _built(tmp_path_factory.getbasetemp())


@cache
def _tables(base):
    out = base / "tables"
    render("lookup", out, "--subsets", "small", "--splits", "test,train", "--limit", "4")
    return out


@pytest.fixture
def tables(tmp_path_factory):
    """A release of `lookup_small`, with four rows in each of test and train, in all three modalities."""
    return _tables(tmp_path_factory.getbasetemp())


@pytest.fixture
def no_charts(monkeypatch):
    """They take most of a small report's time."""
    monkeypatch.setattr("pixelworld.evaluation.report.api.draw_figures", lambda summary: [])


@pytest.fixture
def evaluate(cli, quiz, tmp_path, monkeypatch):
    """Evaluates against a script. The outcome has the server's `calls` and `probes` too."""
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)

    def run(script, *args, release=quiz, out=tmp_path / "run", model="scripted", count=count_words):
        with ModelServer(script, count) as server:
            served = ["--model", model, "--base-url", server.url, "--retries", 0]
            done = cli("evaluate", release, *args, *served, "--out", out)
        done.calls, done.probes = server.calls, server.probes
        return done

    return run


def rows_by_request(release, *configs):
    """Lets a script find the row that it is asked about: by the last image, else by the prompt."""
    rows = (row for config in configs for row in Release.open(release).rows(config))
    found = {row["images"][-1]["bytes"] if row["images"] else row["prompt"]: row for row in rows}
    return lambda call: found[call.images()[-1] if call.images() else call.text(-1)]


def number(row):
    return int(re.search(r"\d+", row["text"])[0])


def read_lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def read_report(folder):
    return json.loads((folder / "report.json").read_text())


def adder(find, wrong=lambda row: False):
    """Adds well, but for the rows that are `wrong` when they come as images."""

    def script(call):
        row = find(call)
        return f"Answer: {number(row) + 100 + bool(call.images() and wrong(row))}"

    return script


def comparison(report, kind, other):
    [found] = [one for one in report["comparisons"] if (one["kind"], one["other"]["config"]) == (kind, other)]
    return found
