"""No credential reaches a file or a message, however it was given."""

import json

import pytest

from support import runs
from support.model_server import ModelServer, completion, failure

quiz, evaluate, no_charts = runs.quiz, runs.evaluate, runs.no_charts
pytestmark = pytest.mark.usefixtures("no_charts")
SECRET = "tr0ub4dor-horse-staple"


def echo(call):
    """Says all that it was sent, in turn as an error and as a reply."""
    said = f"{call.path} {dict(call.headers)} {json.dumps({**call.body, 'messages': None})}"
    start = said.find(SECRET)
    if call.number % 2:
        return failure(500, f"{said[start - 20 : start + 40]} {SECRET[:14]}...")
    return completion(said, model=f"served-for-{SECRET}", reasoning=said)


def everything(folder, *outcomes):
    written = [path.read_text(errors="replace") for path in folder.rglob("*") if path.is_file()]
    return "".join([*written, *(done.stdout + done.stderr for done in outcomes)])


@pytest.mark.parametrize(
    ("flags", "url", "variable"),
    [
        (["--request", f'extra_headers={{"x-api-key": "{SECRET}"}}'], "{}", None),
        (["--request", f'extra_headers={{"X-Mine": "Token {SECRET}"}}'], "{}", None),
        (["--request", f'extra_query={{"code": "{SECRET}"}}'], "{}", None),
        (["--request", f"api_key={SECRET}"], "{}", None),
        (["--request", f'metadata={{"who": ["{SECRET}"]}}'], "{}", None),
        ([], "{}?sig=" + SECRET, None),
        ([], "{}", "OPENAI_API_KEY"),
        (["--api-key-env", "MINE"], "{}", "MINE"),
    ],
)
def test_a_credential_is_sent_and_never_shown(cli, quiz, tmp_path, monkeypatch, flags, url, variable):
    if variable:
        monkeypatch.setenv(variable, SECRET)
    with ModelServer(echo) as server:
        asking = ["--model=m", "--base-url", url.format(server.url), "--retries=0", *flags, "--out", tmp_path]
        first, resumed = (cli("evaluate", quiz, "sums_odd_text", "--limit", limit, *asking) for limit in (2, 4))
    call = server.calls[0]
    assert SECRET in f"{call.path}{call.headers}{call.body}" and len(server.calls) == 5
    said = everything(tmp_path, first, resumed)
    assert "[hidden]" in said and SECRET[:12] not in said


@pytest.mark.parametrize(
    "flags",
    [
        ["--request", f"extra_headers={{x-api-key: {SECRET}}}"],
        ["--request", f"extra_headers={SECRET}"],
        ["--request", SECRET],
        ["--api-key-env", SECRET],
        [f"--api-key={SECRET}"],
    ],
)
def test_a_mistyped_credential_is_not_repeated(evaluate, tmp_path, flags):
    done = evaluate(lambda call: "1", "sums_text", *flags)
    assert done.returncode == 2 and SECRET not in everything(tmp_path, done)


def test_what_an_older_run_holds_is_hidden_and_then_removed(evaluate, cli, tmp_path):
    run, flags = tmp_path / "run", ["--request", f'extra_headers={{"x-api-key": "{SECRET}"}}']
    evaluate(echo, "sums_odd_text", "--limit=2", *flags)
    for path in [run / "run.json", *run.glob("*/*.jsonl")]:
        text = path.read_text().replace("[hidden]", SECRET) if path.name != "run.json" else None
        if text is None:
            record = json.loads(path.read_text())
            record |= {"format_version": 2, "arms": record.pop("conditions"), "served_model": None}
            text = json.dumps(record).replace("[hidden]", SECRET)
        path.write_text(text)
    reported = cli("report", run, "--out", tmp_path / "report")
    assert reported.returncode == 0 and SECRET not in everything(tmp_path / "report", reported)
    resumed = evaluate(lambda call: "1", "sums_odd_text", "--limit=2", *flags)
    assert (resumed.returncode, len(resumed.calls)) == (0, 1) and SECRET not in everything(run, resumed)
