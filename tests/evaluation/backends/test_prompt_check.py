"""Servers that lose a part of the prompt, beside honest ones of every family."""

import re
import zlib
from functools import cache
from itertools import takewhile
from operator import eq

import pytest

from pixelworld.evaluation.backends import prompt_check
from pixelworld.evaluation.backends import server as server_module
from pixelworld.evaluation.backends.base import Reply, Request
from pixelworld.evaluation.backends.prompt_check import PromptCheck
from pixelworld.release.messages import Message
from pixelworld.release.reader import Release
from pixelworld.vision.profiles.cost import image_tokens
from pixelworld.vision.profiles.profile import families
from support import runs
from support.marked_pages import encoded, marked_page
from support.model_server import completion, failure
from support.runs import read_lines

evaluate, quiz, no_charts = runs.evaluate, runs.quiz, runs.no_charts
pytestmark = pytest.mark.usefixtures("no_charts")

TEMPLATE = 21  # tokens around every prompt
TASK = """
from pixelworld import Example, Part, Task, Text, Upstream

def read(record, context):
    count = record["lines"]
    lines = (f"Line {line} of text {count} says little about anything." for line in range(count))
    return Example(blocks=[Text("\\n".join(lines))], answer="1", metric="number")

TASK = Task(name="texts", upstream=Upstream(folder="."), parts=[Part(files=["texts.jsonl"])], convert=read)
"""


@pytest.fixture(scope="module")
def texts(tmp_path_factory):
    """Rows of one page, of two, and of seven or more."""
    folder = tmp_path_factory.mktemp("texts")
    (folder / "texts.jsonl").write_text("".join(f'{{"lines": {lines}}}\n' for lines in (1, 2, 9, 3, 14, 70, 80, 4)))
    (folder / "task.py").write_text(TASK)
    runs.render(folder / "task.py", folder / "release", "--style=clean", "--set=width=512", "--set=max_height=256")
    pages = sorted(
        len(row["images"]) for row in Release.open(folder / "release").rows("texts_" + variant(folder / "release"))
    )
    assert pages[0] == 1 and 2 in pages and pages[-1] >= 7
    return folder / "release"


def variant(release):
    return next(name for name in Release.open(release).config_names() if name.endswith("peap")).removeprefix("texts_")


def text_tokens(text):
    return len(re.findall(r"\w{1,6}|[^\w\s]", text))


def honest(family="qwen2.5-vl"):
    return lambda call: (
        TEMPLATE + text_tokens(call.text()) + (image_tokens(call.images(), family) if call.images() else 0)
    )


def for_each_image(tokens, keep=slice(None)):
    return lambda call: TEMPLATE + text_tokens(call.text()) + tokens * len(call.images()[keep])


def cut_to(context):
    return lambda call: min(honest()(call), context)


def refusing_past(context):
    refusal = failure(400, "the request exceeds the available context size, try increasing it")
    return lambda call: refusal if honest()(call) > context else honest()(call)


def ollama(context):
    """Each part is a message. They go from the front until the text and 768 tokens an image fit."""

    def count(call):
        parts = [text_tokens(part["text"]) + 5 if part["type"] == "text" else None for part in call.parts()]
        while len(parts) > 1 and sum(768 if part is None else part for part in parts) > context:
            parts.pop(0)
        return TEMPLATE + sum(1024 if part is None else part for part in parts)

    return count


def caching(count=None, report=lambda fresh, cached: fresh):
    """Keeps the start that a prompt shares with an earlier one. `report` makes the usage."""
    seen, count = [[]], count or honest()

    def counted(call):
        pieces = [
            re.findall(r"\w+", part["text"]) if "text" in part else [part["image_url"]["url"]] for part in call.parts()
        ]
        pieces = [piece for part in pieces for piece in part]
        shared = max(len(list(takewhile(bool, map(eq, pieces, earlier)))) for earlier in seen)
        seen.append(pieces)
        cached = min(TEMPLATE + (count(call) - TEMPLATE) * shared // len(pieces), count(call) - 1)
        return report(count(call) - cached, cached)

    return counted


HONEST = {
    "at least 1,024 tokens an image": lambda: for_each_image(1024),
    "an unknown family with few tokens": lambda: for_each_image(16),
    "a long hidden system prompt": lambda: lambda call: 2500 + honest()(call),
    "a context that does not hold the padded probe": lambda: refusing_past(2500),
    "Ollama with room": lambda: ollama(16384),
    "a cache that is not reported": caching,
    "a cache that is left out of the count": lambda: caching(
        report=lambda fresh, cached: {"prompt_tokens": fresh, "prompt_tokens_details": {"cached_tokens": cached}}
    ),
    "a cache within the count": lambda: caching(
        report=lambda fresh, cached: {
            "prompt_tokens": fresh + cached,
            "prompt_tokens_details": {"cached_tokens": cached},
        }
    ),
}
CONTEXT, IMAGES = "OLLAMA_CONTEXT_LENGTH", "--mmproj"
FAULTY = {
    "drops every image": (lambda: for_each_image(0), "peap", IMAGES, 0),
    "leaves a placeholder": (lambda: for_each_image(3), "peap", IMAGES, 0),
    "drops them behind a long system prompt": (lambda: lambda call: 900 + for_each_image(0)(call), "peap", IMAGES, 0),
    "drops them behind a cache": (lambda: caching(for_each_image(0)), "peap", IMAGES, 0),
    "keeps the last five": (lambda: for_each_image(256, slice(-5, None)), "peap", IMAGES, 5),
    "keeps the first": (lambda: for_each_image(256, slice(1)), "peap", IMAGES, 1),
    "Ollama drops the first pages": (lambda: ollama(4096), "peap", CONTEXT, 5),
    "cuts pages to its context": (lambda: cut_to(1024), "peap", CONTEXT, 5),
    "cuts text to a half": (lambda: cut_to(512), "text", CONTEXT, 512),
    "cuts a little of the text": (lambda: cut_to(890), "text", CONTEXT, 890),
    "cuts text behind a cache": (lambda: caching(cut_to(700)), "text", CONTEXT, 700),
}


def stored(run):
    return [reply for path in run.glob("*/replies.jsonl") for reply in read_lines(path)]


@pytest.mark.parametrize("name", HONEST)
def test_an_honest_server_raises_no_alarm(evaluate, texts, tmp_path, name):
    count = HONEST[name]()
    for run in (tmp_path / "cold", tmp_path / "cached") if "cache" in name else [tmp_path / "run"]:
        done = evaluate(lambda call: "1", "texts", release=texts, count=count, out=run)
        assert (done.returncode, done.stderr, len(done.calls)) == (0, "", 16)
        assert [reply["prompt_checked"] for reply in stored(run)] == [True] * 16


@pytest.mark.parametrize("family", families())
def test_no_family_raises_an_alarm(family):
    def count(request):
        return TEMPLATE + text_tokens(request.text) + (image_tokens(request.images, family) if request.images else 0)

    for sizes in [[(512, 32)], [(512, 256)], [(1024, 768), (1024, 64)], [(800, 3000)], [(512, 512)] * 3]:
        request = Request([Message.user("Read.", [*map(blank_page, sizes)])], 9)
        assert PromptCheck(lambda probe: Reply("", 0, count(probe))).passes(request, count(request))


@pytest.mark.parametrize("first", range(500, 2000, 100))
def test_a_probe_that_is_itself_cut_vouches_for_no_cut_prompt(first):
    def count(request):
        return min(TEMPLATE + text_tokens(request.text), 2048)

    check = PromptCheck(lambda probe: Reply("", 0, count(probe)))
    whole, cut = (Request([Message.user("word " * words)], 9) for words in (first, 2030))
    assert check.passes(whole, count(whole))
    with pytest.raises(prompt_check.PromptLostError):
        check.passes(cut, count(cut))


@cache
def blank_page(size):
    return encoded(marked_page(size))


@pytest.mark.parametrize("name", FAULTY)
def test_a_lost_prompt_stops_the_run_and_is_not_kept(evaluate, texts, tmp_path, name):
    count, modality, remedy, most = FAULTY[name]  # the most pages, or tokens of text, that arrive whole
    config = "texts_text" if modality == "text" else f"texts_{variant(texts)}"
    done = evaluate(lambda call: "0", config, release=texts, count=count())
    assert done.returncode == 1 and remedy in done.stderr and not (tmp_path / "run" / "report.json").exists()
    rows = {row["id"]: row for row in Release.open(texts).rows(config)}
    kept = [rows[reply["id"]] for reply in stored(tmp_path / "run")]

    def size(row):
        return len(row["images"]) or TEMPLATE + text_tokens(row["prompt"])

    assert all(size(row) <= most for row in kept) and any(size(row) > most for row in rows.values())
    assert read_lines(tmp_path / "run" / config / "failures.jsonl")
    mended = evaluate(lambda call: "1", config, release=texts, count=honest())
    assert (mended.returncode, len(mended.calls)) == (0, len(rows) - len(kept))


def test_a_server_that_drops_images_now_and_then_fails_those_rows(evaluate, tmp_path, monkeypatch):
    monkeypatch.setattr(server_module, "sleep", lambda seconds: None)

    def drops(call):
        return not call.is_probe and zlib.crc32(call.images()[0]) % 3 == 0

    done = evaluate(
        lambda call: "blind" if drops(call) else "1",
        "sums_odd_peap",
        count=lambda call: for_each_image(0 if drops(call) else 200)(call),
    )
    assert done.returncode == 1 and {reply["response"] for reply in stored(tmp_path / "run")} == {"1"}


@pytest.mark.parametrize("counted", [None, 0, 10])
def test_missing_or_made_up_counts_are_recorded_as_unchecked(evaluate, tmp_path, counted):
    done = evaluate(lambda call: "1", "sums_odd_peap", count=lambda call: counted)
    assert done.returncode == 0 and len(done.probes) <= 5
    assert [reply["prompt_checked"] for reply in stored(tmp_path / "run")] == [False] * runs.SUMS


@pytest.mark.parametrize(("count", "status"), [(for_each_image(0), 0), (for_each_image(256, slice(1)), 1)])
def test_a_server_that_reads_images_passes_as_unchecked_only_if_it_counts_none(
    evaluate, tmp_path, monkeypatch, count, status
):
    monkeypatch.setattr(prompt_check, "_random_number", lambda: "314159")
    done = evaluate(
        lambda call: "red", "clips", count=lambda call: completion("It is 314159.", prompt_tokens=count(call))
    )
    assert done.returncode == status
    assert [reply["prompt_checked"] for reply in stored(tmp_path / "run")] == ([] if status else [False] * 3)


def test_probes_are_few(evaluate):
    assert [len(evaluate(lambda call: "1", config).probes) for config in ("sums_text", "sums_peap")] == [0, 1]


def test_another_served_model_is_refused(evaluate, tmp_path):
    evaluate(lambda call: completion("1", model="base-7b"), "sums_odd_text", "--limit=2")
    done = evaluate(lambda call: completion("2", model="tuned-7b"), "sums_odd_text")
    assert done.returncode == 2 and "base-7b" in done.stderr and "tuned-7b" in done.stderr
    assert [reply["response"] for reply in stored(tmp_path / "run")] == ["1", "1"]
    assert evaluate(lambda call: completion("1", model="base-7b"), "sums_odd_text").returncode == 0


def test_a_parser_that_takes_every_answer_for_reasoning_gives_no_score(evaluate, tmp_path):
    done = evaluate(lambda call: completion(None, reasoning="Answer: 101"), "sums_text")
    assert done.returncode == 1 and "reasoning parser" in done.stderr and stored(tmp_path / "run") == []
