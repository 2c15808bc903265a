import csv
import io
import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from pixelworld.convert.readers import json_files
from pixelworld.errors import UsageError
from support.own_data import pairs, staged, write

CLEAN = 'question,answer\n"Café, “noir”: 5 €?",007\n"Two\n  lines",1.50\nNA,2024-01-02\n'
ROWS = [("Café, “noir”: 5 €?", "007"), ("Two\n  lines", "1.50"), ("NA", "2024-01-02")]
SEMICOLONS = 'question;answer\nCafé, “noir”: 5 €?;007\n"Two\n  lines";1.50\nNA;2024-01-02\n'

SAVED = {
    "clean": CLEAN,
    **{name: CLEAN.encode(name) for name in ("utf-8-sig", "utf-16", "utf-32", "cp1252")},
    "utf-16 big-endian": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "semicolons": SEMICOLONS,
    "tabs": SEMICOLONS.replace(";", "\t"),
    "sep line": "sep=;\n" + SEMICOLONS,
    "title": "Quiz, spring term, room 4\n\n" + CLEAN,
    "title with a stray quote": '"Quiz\n' + CLEAN,
    "title that is a column's name": "Question,\n" + CLEAN,
    "empty rows": CLEAN.replace("NA", ",\n\n   \nNA") + ",\n\n",
    "header case and spaces": CLEAN.replace("question,answer", " QUESTION ,Answer "),
    "space after commas": CLEAN.replace(",answer", ", answer").replace(",007", ", 007"),
    "trailing separator": CLEAN.replace("answer", "answer,").replace("007", "007,"),
    "index column": ',question,answer\n0,"Café, “noir”: 5 €?",007\n1,"Two\n  lines",1.50\n2,NA,2024-01-02',
}


@pytest.mark.parametrize("way", SAVED)
def test_csv_as_people_save_it(tmp_path, way):
    assert pairs(write(tmp_path, "quiz.CSV", SAVED[way])) == ROWS


@pytest.mark.parametrize(
    ("row", "encoding", "name"),
    [
        ("Wie groß ist die Tür?,zwei", "cp1252", "Windows-1252"),
        ("It’s 5 €?,yes", "cp1252", "Windows-1252"),
        ("¿Cuál es el año?,dos", "cp1252", "Windows-1252"),
        ("Столица России?,Москва", "cp1251", "Windows-1251"),
        ("日本の首都は?,東京", "shift_jis", "CP932"),
        ("中国的首都是哪里？,北京", "gbk", "GB18030"),
        ("Où est-il?,ici", "utf-16", "UTF-16"),
        ("Où est-il?,ici", "utf-16-be", "utf-16-be"),
    ],
)
def test_a_short_file_is_read_in_its_encoding_which_a_note_names(tmp_path, row, encoding, name):
    [question], [note] = staged(write(tmp_path, "a.csv", f"question,answer\n{row}\n".encode(encoding)))
    assert [question["text"], *question["answers"]] == row.split(",")
    assert note.lower().startswith(f"Read as {name}.".lower())


@pytest.mark.parametrize(
    "text", ["private \ue000 use", "\x07é\x08é\x1b", "# coding: cp1252 é", "BMI is é", "\x1b[1mplain", "plain"]
)
def test_odd_utf8_is_read_without_a_note(tmp_path, text):
    [question], notes = staged(write(tmp_path, "a.txt", text))
    assert (question["text"], notes) == (text, [])


@pytest.mark.parametrize(
    ("line", "encoding"), [("Größe der Tür", "cp1252"), ("é!", "utf-8"), ("Столица России - Москва", "cp1251")]
)
def test_the_first_letter_that_is_not_ascii_may_come_late(tmp_path, line, encoding):
    path = write(tmp_path, "a.txt", ("What is it?\n" * 10 + ("x" * 99 + "\n") * 3000 + line).encode(encoding))
    assert pairs(path)[-1] == (line,)


def test_a_named_encoding_overrides_the_guess(tmp_path):
    path = write(tmp_path, "a.csv", "text\nДа\n".encode("cp866"))
    [question], [note] = staged(path, encoding="cp866")
    assert question["text"] == "Да" and note.startswith("Read as cp866.")
    with pytest.raises(UsageError, match="line 2: this is not utf-8"):
        pairs(path, encoding="utf-8")
    for name in ("klingon", "base64"):
        with pytest.raises(UsageError, match="not a known encoding"):
            pairs(path, encoding=name)


def test_rows_above_the_header_are_reported(tmp_path):
    _, notes = staged(write(tmp_path, "a.csv", SAVED["title"]))
    assert notes == ["The header is row 3; 1 row(s) above it are not read."]


def test_one_column_keeps_commas_and_indentation(tmp_path):
    path = write(tmp_path, "a.csv", 'text\nHello, world; again\n    indented\n"a, ""b"""\n')
    assert pairs(path) == [("Hello, world; again",), ("    indented",), ('a, "b"',)]


def test_quotes_as_ordinary_characters(tmp_path):
    path = write(tmp_path, "a.tsv", 'text\tanswer\n"Go" she said\t"\n')
    with pytest.raises(UsageError, match=r"line 2.*--no-quoting"):
        pairs(path)
    assert pairs(path, no_quoting=True) == [('"Go" she said', '"')]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "Title\nfrage,antwort\na,b\n", r"line 2: no column is named.*Columns found: 'frage', 'antwort'"),
        ("a.csv", 'text,answer\n"a\nb",1\nc, d,2\n', r"line 4: 3 cell.*'text', 'answer'"),
        ("a.csv", "text,answer\na,1\nbroken\n", "line 3: 1 cell"),
        ("a.csv", 'text,answer\na,1\n"open,2\nb,3\n', "line 3: a cell starts with a quote"),
        ("a.csv", "text,answer,answer\na,1,2\n", "2 columns are named 'answer'"),
        ("a.csv", "text,answer\na,1\ntext,answer\n", "line 3 repeats the header"),
        ("a.csv", "text,answer\na,1\n ,2\n", "line 3: column 'text' is empty"),
        ("a.csv", "text,answer\n", "no rows to convert"),
        ("a.csv", "", "holds no rows"),
        ("a.jsonl", "", "holds no rows"),
        ("a.jsonl", '{"text": "a"}\n\n{"text": "b",}\n', "line 3: this is not valid JSON"),
        ("a.jsonl", '{"text": "a"}\n{"text": "b', "line 2: this is not valid JSON"),
        ("a.jsonl", '{"text": "a", "text": "b"}', "'text' stands twice"),
        ("a.jsonl", '{"text": "a"}\n{"text": "\\ud83d"}', r"line 2: column 'text' holds U\+D83D"),
        ("a.json", '[\n{"text": "a"}\n{"text": "b"}]', "line 3: this is not valid JSON"),
        ("a.json", '[{"text": "a"}, 5]', r"line 1 \(record 2\): a record must be"),
        ("a.json", '{"text": {"0": "a"}}', "holds an object where text is needed"),
        ("a.json", '{"data": [{"frage": "a"}]}', "Columns found: 'frage'"),
        ("a.json", '{"a": [{"text": "a"}], "b": [{"text": "b"}]}', "'a', 'b'. Choose one with --part"),
        ("a.xls", "x", "--format"),
        ("a.xlsx", "text\na\n", "not a readable xlsx"),
        ("a.parquet", "text\na\n", "not a readable Parquet"),
    ],
)
def test_faults_name_their_place_and_cause(tmp_path, name, content, message):
    with pytest.raises(UsageError, match=message):
        pairs(write(tmp_path, name, content))


def test_a_missing_column_lists_those_found(tmp_path):
    with pytest.raises(UsageError, match=r"line 1: there is no column 'gold'. Columns found: 'question', 'answer'"):
        pairs(write(tmp_path, "a.csv", SEMICOLONS), answer_column="gold")


RECORDS = [
    '{"Text": "a", "answer": 1.50}',
    '{"Text": "b", "answer": 1e3, "x": [{"y": 1}]}',
    '{"Text": 7, "answer": true}',
]


@pytest.mark.parametrize("block", [1, 1 << 16])
@pytest.mark.parametrize(
    "content",
    [
        "\n\n".join(RECORDS),
        f"[{','.join(RECORDS)}]",
        f'{{"version": 1.25, "tags": ["a"], "by": [{{"name": "n"}}], "rows": [\n{", ".join(RECORDS)}], "n": 3}}',
        "\r\n".join(RECORDS).encode("utf-16"),
    ],
)
def test_json_numbers_stay_as_typed(tmp_path, monkeypatch, content, block):
    monkeypatch.setattr(json_files, "BLOCK", block)
    assert pairs(write(tmp_path, "a.json", content)) == [("a", "1.50"), ("b", "1e3"), ("7", "true")]


def test_json_lists_by_name_and_of_texts(tmp_path):
    path = write(tmp_path, "a.json", '{"a": [{"text": "1"}], "b": ["2", "3"]}')
    assert pairs(path, part="b") == [("2",), ("3",)]
    with pytest.raises(UsageError, match="no list named 'c'"):
        pairs(path, part="c")


@pytest.mark.parametrize(
    ("rows", "expected"),
    [("line", ["a", "  b", "c"]), ("paragraph", ["a\n  b", "c"]), ("file", ["a\n  b\n \nc"])],
)
def test_plain_text(tmp_path, rows, expected):
    assert pairs(write(tmp_path, "a.txt", "a\r\n  b\r\n \r\nc\r\n"), rows=rows) == [(text,) for text in expected]


TEXTS = st.text(st.sampled_from([*"ab,;\t|\"' \n\\{}[]", "é", "\u2028", "\x85", "😀"]), min_size=1).filter(str.strip)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(TEXTS, min_size=1, max_size=5), st.sampled_from(",;\t"), st.sampled_from(["utf-8", "utf-16"]))
def test_what_the_standard_writers_write_is_read_back(tmp_path, monkeypatch, texts, separator, encoding):
    monkeypatch.setattr(json_files, "BLOCK", 3)
    table = io.StringIO()
    csv.writer(table, delimiter=separator).writerows([("text", "answer"), *((text, "1") for text in texts)])
    records = json.dumps([{"text": text, "answer": 1} for text in texts], indent=1)
    for name, content in (("a.csv", table.getvalue()), ("a.json", records)):
        path = write(tmp_path, name, content.encode(encoding))
        assert pairs(path, quoting=separator == "\t") == [(text, "1") for text in texts]
