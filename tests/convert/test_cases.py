"""Each file of files.jsonl and user_files.jsonl, which are model-written, through the whole of `convert`."""

import gzip
import json
from pathlib import Path

import pytest

from pixelworld.cli.main import main
from pixelworld.convert.api import convert
from pixelworld.errors import UsageError
from pixelworld.release.reader import Release
from support.own_data import pdf, write

CASES = {
    case["file"]: case for case in map(json.loads, Path(__file__).with_name("files.jsonl").read_bytes().splitlines())
}
USER_FILES = list(map(json.loads, Path(__file__).with_name("user_files.jsonl").read_bytes().splitlines()))
RUSTS = "Which metal rusts?\nA. gold\nB. iron\nC. tin\nD. lead"
# The flags, and each row's text (without the closing lines) and target.
ROWS = {
    "a.csv": (
        {"columns": "question,A,B,C,D,answer"},
        [(RUSTS, "Answer: B"), ("Which is a gas?\nA. neon\nB. salt\nC. sand\nD. wax", "Answer: A")],
    ),
    "a.jsonl.gz": ({}, [("What is 3 + 4?", "Answer: 7")]),
    "n.json": ({}, [("The pond froze in May.\nWhen did it freeze?", "Answer: May")]),
    "n.jsonl": ({}, [("Which floats?\nA. cork\nB. lead", "Answer: A")]),
    "c.jsonl": ({}, [("Name a fruit.", "Pear.")]),
    "c.json": ({}, [("Name a tree.", "Oak.")]),
    "e.jsonl": ({"choices_column": ""}, [("What is 8 / 2?", "Answer: 4")]),
    "l.jsonl": ({}, [("Which is even?\nA. 3\nB. 8", "Answer: B")]),
    "d.csv": ({}, [(RUSTS, "Answer: B")]),
    "m.jsonl": ({}, [("Which are prime?\nA. two\nB. four\nC. five", "Answer: A, C")]),
    "k.jsonl": ({"code": "python"}, [(json.loads(CASES["k.jsonl"]["content"])["prompt"], "")]),
    "p.pdf": ({}, [("The ferry leaves at nine.", "")]),
    "r.csv": ({}, [("Столица России?", "Answer: Москва")]),
    "u.txt": ({}, [("What is it?", "")]),
    "q.tsv": (
        {"no_quoting": True},
        [
            ('"Hello is a greeting', "Answer: yes"),
            ("What is 2+2?", "Answer: 4"),
            ('How long is 12"', "Answer: foot"),
            ("Last?", "Answer: z"),
        ],
    ),
}


def converted(folder, name, **flags):
    case = CASES[name]
    data = case["content"].encode(case.get("encoding", "utf-8")) + bytes.fromhex(case.get("append_hex", ""))
    if name.endswith(".pdf"):
        pytest.importorskip("pypdfium2", reason="PDFs need the ocr extra")
        data = pdf(f"BT /F 12 Tf 20 50 Td ({case['content']}) Tj ET")
    file = write(folder, name, gzip.compress(data) if name.endswith(".gz") else data)
    report = convert(file, name="mine", out=folder / "out", workers=1, **flags)
    return list(Release.open(report.out).rows("mine_peap")), "\n".join(report.notes)


@pytest.mark.parametrize("name", sorted(CASES.keys() - {"s.csv"}))
def test_the_rows(tmp_path, name):
    flags, expected = ROWS[name]
    rows, _ = converted(tmp_path, name, **flags)
    assert [(row["text"].partition("\nReply with")[0], row["target"]) for row in rows] == expected
    assert all(row["images"] for row in rows)
    assert ("code_font" in json.loads(rows[0]["render"])) == ("code" in flags)


@pytest.mark.parametrize(
    ("name", "remedy"), [("a.csv", "--columns"), ("s.csv", "--encoding"), ("q.tsv", "--no-quoting")]
)
def test_without_its_flag_the_error_names_it(tmp_path, name, remedy):
    with pytest.raises(UsageError, match=remedy):
        converted(tmp_path, name)


@pytest.mark.parametrize("case", USER_FILES, ids=lambda case: f"{case['kind']} {case['file']}")
def test_users_files(tmp_path, case):
    file = write(tmp_path, case["file"], case["content"].encode() + bytes.fromhex(case.get("append_hex", "")))
    flags = ["--name", "mine", "--out", str(tmp_path / "out"), "--workers", "1", *case["args"]]
    assert main(["convert", str(file), *flags]) == 0
    rows = list(Release.open(tmp_path / "out").rows("mine_peap", "train" if "train" in flags else "test"))
    golds = [row["answer"] for row in rows if row["answer"]]
    if case.get("gold_letters_differ"):
        assert len(set(golds)) > 1
        golds = [row["choices"]["ABC".index(row["answer"])] for row in rows]
    assert len(rows) == case["rows"] and golds == case["answers"]
    assert all(any(words in row["text"] for row in rows) for words in case["must_contain"])
    assert "targets" not in case or [row["target"] for row in rows] == case["targets"]
    assert (len(rows[0]["images"]) == 2) == ("picture" in case["kind"])
