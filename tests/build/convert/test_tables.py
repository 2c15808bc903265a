"""CSV and TSV without a header, with stray quotes, packed, or too large."""

import gzip

import pytest

from pixelworld.build.convert.readers import decoding, delimited, json_scanner, plain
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
    assert pairs(write(tmp_path, name, content), header=NAMES) == ROWS


def test_columns_without_a_name_are_passed_over_and_one_column_keeps_its_commas(tmp_path):
    assert pairs(write(tmp_path, "a.csv", "7,One?,1,x\n"), header=["", *NAMES, ""]) == ROWS[1:]
    assert pairs(write(tmp_path, "a.csv", "Yes, or no?\nWhy?\n"), header=["text"]) == [("Yes, or no?",), ("Why?",)]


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
        pairs(write(tmp_path, "a.csv", content), header=names)


def test_real_files_without_a_header(shared_data):
    paths = sorted((shared_data / "hub/juletxara/mgsm").glob("*.tsv"))
    assert len(paths) == 11
    for path in paths:
        lines = path.read_text("utf-8").removesuffix("\n").split("\n")
        assert pairs(path, header=NAMES, metric="number") == [tuple(line.split("\t")) for line in lines]


@pytest.mark.parametrize(
    "body",
    [
        '"Hi is a word\tyes\nAnd 12"\tfoot\n',
        'Quote?\t"a\n\nInch?\t12"\n',
        'Quote?\t"a\nAnd 12"\tfoot\n',
        '"Hi is a word,yes\nSum?,4\nAnd 12",foot\n',
    ],
)
def test_stray_quotes_never_join_rows_in_silence(tmp_path, body):
    separator = "\t" if "\t" in body else ","
    path = write(tmp_path, "a.csv", f"question{separator}answer\n{body}")
    with pytest.raises(UsageError, match=r"line 2.*--no-quoting"):
        pairs(path)
    assert pairs(path, quoting=False) == [tuple(line.split(separator)) for line in body.split("\n") if line]


def test_cells_of_several_lines_are_still_read(tmp_path):
    poem, code = "Roses, red,\nviolets", "if x:\n\treturn"
    assert pairs(write(tmp_path, "a.csv", 'text,answer\n"Well, then\nwhat?",1\n')) == [("Well, then\nwhat?", "1")]
    assert pairs(write(tmp_path, "a.tsv", f'text\tanswer\n"{poem}"\t1\n"{code}"\t2\n')) == [(poem, "1"), (code, "2")]
    assert pairs(write(tmp_path, "a.csv", 'text,answer\n"a,b\nc",1\n'), quoting=True) == [("a,b\nc", "1")]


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
    for module in (decoding, delimited, json_scanner, plain):
        monkeypatch.setattr(module, "MOST_CHARACTERS", 1000)
    with pytest.raises(UsageError, match="line 2: a record is over the limit of 1,000 characters"):
        staged(write(tmp_path, f"{name}.gz", gzip.compress(content.encode())), **settings)


@pytest.mark.parametrize(
    "content",
    ['text\tanswer\tnote\n"Hi\tyes\t\nSum?\t4\n12"\tfoot\t\n', 'text;answer\n"Hi, you;yes\nSum?;\n12";foot\n'],
)
def test_stray_quotes_around_a_row_with_gaps(tmp_path, content):
    with pytest.raises(UsageError, match=r"line 2.*--no-quoting"):
        staged(write(tmp_path, "a.csv", content))


def test_where_lines_cannot_be_told_from_rows_a_join_is_noted(tmp_path):
    path = write(tmp_path, "a.tsv", 'text\n"Hi\n12"\nLast\n"a\nb"\n')
    questions, [note] = staged(path)
    assert len(questions) == 3 and "first at line 2; pass --no-quoting" in note
    assert staged(path, quoting=True)[1] == []


def test_a_stray_byte_before_utf8_shows_the_garbled_line(tmp_path):
    [note] = staged(write(tmp_path, "a.csv", b"text\nit\x92s\n" + "Où est le café?\n".encode()))[1]
    assert "OÃ¹ est le cafÃ©?" in note
