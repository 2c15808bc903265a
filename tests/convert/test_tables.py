"""CSV and TSV without a header, with stray quotes, packed, or too large."""

import gzip

import pytest

from pixelworld.convert.readers import json_files, tables, text
from pixelworld.errors import UsageError
from support.own_data import pairs, staged, write

NAMES = ["question", "answer"]
ROWS = [("Two, or three?", "2,125"), ("One?", "1")]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.tsv", "Two, or three?\t2,125\nOne?\t1\n"),
        ("a.txt", "Two, or three?\t2,125\r\n\r\nOne?\t1"),
        ("a.csv", '"Two, or three?","2,125"\nOne?,1\n'),
        ("a.csv", "sep=;\nTwo, or three?;2,125\nOne?;1\n"),
        ("a.csv", "Question;Answer\nTwo, or three?;2,125\nOne?;1\n"),
        ("a.data", "Two, or three?|2,125\nOne?|1\n"),
    ],
)
def test_columns_named_by_the_user(tmp_path, name, content):
    assert pairs(write(tmp_path, name, content), columns=NAMES) == ROWS


def test_columns_without_a_name_are_passed_over_and_one_column_keeps_its_commas(tmp_path):
    assert pairs(write(tmp_path, "a.csv", "7,One?,1,x\n"), columns=["", *NAMES, ""]) == ROWS[1:]
    assert pairs(write(tmp_path, "a.csv", "Yes, or no?\nWhy?\n"), columns=["text"]) == [("Yes, or no?",), ("Why?",)]


@pytest.mark.parametrize(
    ("content", "names", "message"),
    [
        ("One?,1,x\n", NAMES, r"line 1: 3 cell\(s\), but --columns names"),
        ("One, then?\t1\tx\n", NAMES, r"line 1: 3 cell"),
        ("One?\t1\n", ["text"], r"line 1: 2 cell"),
        ("One?,1\nTwo?\n", NAMES, "line 2: 1 cell"),
        ("prompt,gold\nOne?,1\n", NAMES, "starts with a header row.*Leave out --columns"),
    ],
)
def test_names_that_do_not_fit_the_file(tmp_path, content, names, message):
    with pytest.raises(UsageError, match=message):
        pairs(write(tmp_path, "a.csv", content), columns=names)


def test_real_files_without_a_header(shared_data):
    paths = sorted((shared_data / "hub/juletxara/mgsm").glob("*.tsv"))
    assert len(paths) == 11
    for path in paths:
        lines = path.read_text("utf-8").removesuffix("\n").split("\n")
        assert pairs(path, columns=NAMES, metric="number") == [tuple(line.split("\t")) for line in lines]


@pytest.mark.parametrize(
    "body",
    [
        '"Hi is a word\tyes\nSum?\t4\nAnd 12"\tfoot\n',
        'Quote?\t"a\n\nSum?\t\nInch?\t12"\n',
        'Quote?\t"a\nAnd 12"\tfoot\n',
    ],
)
def test_lone_quotes_in_tsv_do_not_swallow_rows(tmp_path, body):
    path = write(tmp_path, "a.tsv", f"question\tgold\n{body}")
    with pytest.raises(UsageError, match=r"line 2.*--no-quoting"):
        pairs(path)
    assert pairs(path, no_quoting=True) == [(line.split("\t")[0],) for line in body.split("\n") if line]


@pytest.mark.parametrize("separator", ",;|\t")
@pytest.mark.parametrize("cell", ["a{0}b\nWhich?", 'Say ""a""{0}b\nc{0}d\nWhy?', "a{0}b{0}c\n1{0}2{0}3\nSum?"])
def test_a_quoted_cell_is_read_as_quoted_though_its_lines_look_like_rows(tmp_path, separator, cell):
    cell = cell.format(separator)
    path = write(tmp_path, "a.csv", f'question{separator}answer\r\n"{cell}"{separator}1\r\n')
    assert pairs(path) == [(cell.replace('""', '"'), "1")]


def test_cells_of_several_lines_are_still_read(tmp_path):
    poem, code = "Roses, red,\nviolets", "if x:\n\treturn"
    assert pairs(write(tmp_path, "a.csv", 'text,answer\n"Well, then\nwhat?",1\n')) == [("Well, then\nwhat?", "1")]
    assert pairs(write(tmp_path, "a.tsv", f'text\tanswer\n"{poem}"\t1\n"{code}"\t2\n')) == [(poem, "1"), (code, "2")]
    assert pairs(write(tmp_path, "a.csv", 'text\tanswer\n"a\tb\nc\td\ne"\t1\n'), quoting=True) == [
        ("a\tb\nc\td\ne", "1")
    ]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.CSV.GZ", "text\nGröße der Tür\n"),
        ("a.json.gz", '{"data": [{"text": "Größe der Tür"}]}'),
        ("a.txt", "Größe der Tür"),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_gzip_is_told_by_its_bytes(tmp_path, name, content, encoding):
    data = content.encode(encoding)
    for packed in (gzip.compress(data), gzip.compress(data[:8]) + gzip.compress(data[8:]), data):
        assert pairs(write(tmp_path, name, packed)) == [("Größe der Tür",)]


@pytest.mark.parametrize(
    "damage", [lambda data: data[:-9], lambda data: data[:12] + b"\xff" * 9, lambda data: data + b"x"]
)
def test_damaged_gzip(tmp_path, damage):
    with pytest.raises(UsageError, match="is a damaged gzip file"):
        pairs(write(tmp_path, "a.jsonl.gz", damage(gzip.compress(b'{"text": "a"}\n' * 50))))


@pytest.mark.parametrize(
    ("name", "content", "settings"),
    [
        ("a.jsonl", '{"text": "a"}\n{"text": "' + "x" * 2000 + '"}', {}),
        ("a.json", '[{"text": "a"},\n{"text": "' + "x" * 300_000, {}),
        ("a.csv", "text\n" + "x" * 2000, {}),
        ("a.csv", 'text,answer\n"open' + "a,b\n" * 500, {}),
        ("a.txt", "\n" + "line\n" * 500, {"rows": "paragraph"}),
    ],
    ids=["json lines", "cut json", "line", "open quote", "paragraph"],
)
def test_the_limit_on_a_records_size(tmp_path, monkeypatch, name, content, settings):
    for module in (json_files, tables, text):
        monkeypatch.setattr(module, "MAX_CHARACTERS", 1000)
    with pytest.raises(UsageError, match="line 2: a record is over the limit of 1,000 characters"):
        staged(write(tmp_path, f"{name}.gz", gzip.compress(content.encode())), **settings)


@pytest.mark.parametrize("words", ["Où est le café?", "Столица России?", "中国的首都是哪里？", "It’s"])
@pytest.mark.parametrize("stray", [b"\x92", b"\xe9", b"\xff"])
@pytest.mark.parametrize("form", [b"%(stray)s\n%(words)s\n", b"%(words)s %(stray)s\n", b"%(many)s%(stray)s\n"])
def test_a_stray_byte_in_utf8_stops_it_at_its_line(tmp_path, words, stray, form):
    parts = {b"stray": b"it" + stray + b"s", b"words": words.encode(), b"many": f"{words}\n".encode() * 600}
    with pytest.raises(UsageError, match=rf"line {602 if b'many' in form else 2}: this is not utf-8.*--encoding"):
        staged(write(tmp_path, "a.csv", b"text\n" + form % parts))
