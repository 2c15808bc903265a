import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from pixelworld.errors import UsageError
from support.own_data import pairs, staged, write, write_json, write_jsonl


def asked(number, *answers):
    return {"id": f"q{number}", "question": f"Q{number}?", "answers": [{"text": a, "answer_start": 0} for a in answers]}


POND = {"context": "Pond.", "qas": [asked(1, "a", "b"), asked(2, "c")]}
ARTICLES = [
    {"title": "One", "id": "x", "paragraphs": [POND, {"context": "None.", "qas": []}]},
    {"title": "Two", "id": "y", "paragraphs": [{"context": "Hill.", "qas": [asked(3, "d")]}]},
]
FOUND = [("Pond.", "Q1?", ["a", "b"]), ("Pond.", "Q2?", ["c"]), ("Hill.", "Q3?", ["d"])]


def triples(path, **settings):
    return [(q.get("context"), q["text"], q["answers"]) for q in staged(path, **settings)[0]]


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"text_column": "question", "context_column": "context", "answer_column": "answers.text"},
        {"text_column": "qas.question", "answer_column": "qas.answers"},
        {"text_column": "data.paragraphs.qas.question", "context_column": "data.paragraphs.context"},
    ],
)
def test_each_question_in_a_record_is_a_row(tmp_path, settings):
    assert triples(write_json(tmp_path, {"version": "1.1", "data": ARTICLES}), **settings) == FOUND


def test_the_same_records_in_other_files(tmp_path):
    pq.write_table(pa.Table.from_pylist(ARTICLES), tmp_path / "a.parquet")
    assert triples(tmp_path / "a.parquet") == triples(write_jsonl(tmp_path, *ARTICLES)) == FOUND
    assert triples(write_json(tmp_path, {"data": {"articles": ARTICLES}})) == FOUND
    assert triples(write_json(tmp_path, {"first": ARTICLES[0], "second": ARTICLES[1]})) == FOUND
    assert triples(write_jsonl(tmp_path, POND)) == FOUND[:2]


def test_a_name_means_the_field_nearest_to_the_question(tmp_path):
    questions, notes = staged(write_json(tmp_path, ARTICLES), id_column="id", template="{title}: {question}")
    assert [(q["id"], q["text"]) for q in questions] == [("q1", "One: Q1?"), ("q2", "One: Q2?"), ("q3", "Two: Q3?")]
    assert notes == ["Columns not used: 'id', 'paragraphs.context'."]


def test_a_fault_names_the_question_in_the_record(tmp_path):
    path = write_jsonl(tmp_path, POND, {"context": "c", "qas": [asked(3, "a"), asked(4)]})
    with pytest.raises(UsageError, match=r"line 2, qas 2: column 'qas.answers' is empty.*--skip-incomplete"):
        staged(path)
    assert len(staged(path, skip_incomplete=True)[0]) == 3


@pytest.mark.parametrize("copies", [1, 2])
def test_lists_beside_the_questions_are_paired_with_them(tmp_path, copies):
    exam = {"article": "T.", "questions": ["1?", "2?"], "options": [["a", "b"], ["c", "d"]], "answers": ["B", "A"]}
    questions, _ = staged(write_jsonl(tmp_path, *[exam] * copies))
    found = [(q["context"], q["text"], q["choices"], q["answers"]) for q in questions]
    assert found == [("T.", "1?", ["a", "b"], ["B"]), ("T.", "2?", ["c", "d"], ["A"])] * copies
    talk = {"story": "S.", "questions": [{"say": "1?"}, {"say": "2?"}], "answers": [{"say": "x"}, {"say": "y"}]}
    found = triples(write_jsonl(tmp_path, *[talk] * copies), text_column="questions.say", answer_column="answers.say")
    assert found == [("S.", "1?", ["x"]), ("S.", "2?", ["y"])] * copies


def test_fields_by_path_and_position(tmp_path):
    record = {"a": {"b": {"c": "deep"}}, "a.b": "dotted", "turns": ["first", "second"], "by": [{"n": 7}, {"n": 8}]}
    path = write_jsonl(tmp_path, record)
    assert pairs(path, text_column="a.b.c", answer_column="turns.1") == [("deep", "second")]
    assert pairs(path, text_column="a.b", answer_column="by.n") == [("dotted", "7", "8")]
    assert pairs(path, template="{turns.0} {by.1.n} {A.B.C}") == [("first 8 deep",)]


def test_usual_names_are_not_taken_from_unrelated_objects(tmp_path):
    record = {"question": "?", "source": {"answer": "no", "context": "no", "options": ["x", "y"]}}
    [question], _ = staged(write_jsonl(tmp_path, record))
    assert question.keys().isdisjoint({"answers", "context", "choices"})


def test_the_keys_of_an_object_of_records_are_ids(tmp_path):
    path = write_json(tmp_path, {"k1": {"question": "1?"}, "k2": {"question": "2?"}})
    assert [(q["id"], q["text"]) for q in staged(path, id_column="id")[0]] == [("k1", "1?"), ("k2", "2?")]


@pytest.mark.parametrize(
    ("records", "settings", "message"),
    [
        ([{"questions": ["1?", "2?"], "answers": ["a"]}], {}, r"line 1: column 'answers' lists 1 item\(s\) for 2"),
        ([{"text": ["one", "sentence"]}], {}, "holds a list where text is needed"),
        ([{"a": {"question": "1"}, "b": {"question": "2"}}] * 2, {}, "Name one in full, such as a.question"),
        ([{"a": {"b": "1"}}], {"text_column": "a.c"}, "no column 'a.c'. Columns found: 'a', 'a.b'"),
        ([{"question": "?", "answers": [{"text": "a", "label": 0}]}], {}, "marks its answers as right or wrong"),
        ([{"question": "?", "context": {"a": "b"}}], {}, "holds an object.*--context-column ''"),
        ([{"question": "?", "context": ""}], {"context_column": "context"}, "column 'context' is empty"),
        ([{"question": "?"}] * 100 + [{"question": "?", "options": ["a", "b"]}], {}, "line 101: .* would be lost"),
    ],
)
def test_faults(tmp_path, records, settings, message):
    with pytest.raises(UsageError, match=message):
        staged(write_jsonl(tmp_path, *records), **settings)


@pytest.mark.parametrize(("depth", "fine"), [(63, True), (64, False), (50_000, False)])
def test_the_limit_on_depth(tmp_path, depth, fine):
    path = write(tmp_path, "a.jsonl", '{"text": "a"}\n{"text": "b", "x": ' + "[" * depth + "]" * depth + "}")
    if fine:
        assert pairs(path) == [("a",), ("b",)]
    else:
        with pytest.raises(UsageError, match="line 2: a record is nested beyond the limit of 64"):
            pairs(path)


def test_real_passages_come_with_their_questions(shared_data):
    [path] = (shared_data / "hub/google/xquad/xquad.zh").glob("*.parquet")
    source = pq.read_table(path).to_pylist()
    assert triples(path) == [(r["context"], r["question"], [a.strip() for a in r["answers"]["text"]]) for r in source]


def test_real_problems(shared_data):
    path = shared_data / "hub/HuggingFaceH4/MATH-500/test.jsonl"
    source = map(json.loads, path.read_bytes().splitlines())
    assert pairs(path) == [(record["problem"], record["answer"].strip()) for record in source]


def test_questions_in_a_list_beside_a_table(tmp_path):
    qa = [{"question": "First?", "answer": "1"}, {"question": "Last?", "answer": "2"}]
    path = write_jsonl(tmp_path, {"grid": [["n"], [1], [2]], "qa": qa})
    assert pairs(path, table_column="grid") == [("First?", "1"), ("Last?", "2")]
