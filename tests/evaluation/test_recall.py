import csv
import json
import random
import re
from pathlib import Path

from openai import OpenAI

from support.model_server import ModelServer, completion

DICE = random.Random(0)
WORDS = ["service", "report", "request", "failed", "database", "moved", "during", "backup", "worker", "queue"]
LOG = "\n".join(f"{' '.join(DICE.choices(WORDS, k=12))} id={DICE.getrandbits(48):012x}" for _ in range(60))


def reads_only_tokens(call):
    """It finds the answer in a text, knows the log's wording by heart, and cannot see."""
    shown, cue = re.match(r'(?s)(.*)Which \w+ comes right after "(.*)" in the text', call.text()).groups()
    answer = re.search(rf"{re.escape(cue)} ?(\w+)", " ".join((LOG if call.images() else shown).split()))
    unseen = not answer or (call.images() and re.search(r"\d", answer[1]) and answer[1] not in shown)
    return f"Answer: {'unreadable' if unseen else answer[1]}"


def test_recall_tells_guessing_and_the_legend_from_reading(tmp_path, cli, monkeypatch):
    # The figures take most of a small sweep's time, and have tests of their own.
    monkeypatch.setattr("pixelworld.evaluation.report.api.draw_figures", lambda summary: [])
    monkeypatch.setattr("pixelworld.evaluation.sweep.folder.plot", lambda outcome: {})
    (tmp_path / "log.txt").write_text(LOG)
    with ModelServer(reads_only_tokens) as server:
        command = ["recall", tmp_path / "log.txt", "--model", "m", "--base-url", server.url, "--out", tmp_path / "out"]
        done = cli(*command, "--questions", 4, "--characters", 5000, "--vary", "font_size=8", "--workers", 1)
    assert done.returncode == 0 and "pages and strings, font_size=8" in done.stdout, done.stderr
    rows = list(csv.DictReader((tmp_path / "out/recall.csv").open()))
    assert {(row["asked"], row["sent_as"]): float(row["score"]) for row in rows} == {
        **{("words", "text"): 1, ("words", "pages"): 1, ("words", "pages and strings"): 1},
        **{("exact", "text"): 1, ("exact", "pages"): 0, ("exact", "pages and strings"): 1},
        **{("scrambled", "text"): 1, ("scrambled", "pages"): 0},
    }
    assert all(row["rows"] == "4" and float(row["prompt_tokens"]) > 0 for row in rows)


def test_a_text_with_nothing_to_ask_is_refused_before_any_work(tmp_path, cli):
    (tmp_path / "log.txt").write_text("again " * 500)
    done = cli("recall", tmp_path / "log.txt", "--model", "m", "--out", tmp_path / "out")
    assert done.returncode == 2 and "less repetitive" in done.stderr and not (tmp_path / "out").exists()


def test_the_manuals_agent_loop_runs():
    manual = (Path(__file__).parents[2] / "docs/agents.md").read_text("utf-8")
    exec(re.search(r"(?s)```python\n(.*?)```", manual)[1], loop := {})

    def model(call):
        if call.replies < 6:
            return completion(None, tool="search", arguments=json.dumps({"query": "fault"}))
        if call.replies == 6:
            return completion(None, tool="read_page", arguments=json.dumps({"page": 1}))
        return call.text(-1)

    with ModelServer(model) as server:
        client, messages = OpenAI(base_url=server.url, api_key="none"), [{"role": "user", "content": "Find the fault."}]
        said = loop["answer"](client, "m", messages, [], lambda name, arguments: LOG)
    assert said.startswith(f"«Message 3, tool»\n{LOG}") and messages[2]["content"] == LOG
    assert server.calls[-1].images() and not server.calls[0].images()
    assert server.calls[-1].body["messages"][:6] == server.calls[-2].body["messages"][:6]
