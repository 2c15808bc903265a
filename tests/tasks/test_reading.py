import tracemalloc
from dataclasses import replace

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pixelworld.errors import SourceError
from pixelworld.renderers.blocks import Text
from pixelworld.tasks import formats, reading
from pixelworld.tasks.base import Example, Files
from support.task_data import PART, make_task, sums, write

READER = reading.FileReader()


def files_of(root, *names):
    return Files(root, names, "", "local")


def entries(root, name, task=None):
    return list(reading.entries(task or make_task(), PART, files_of(root, name), "direct", 0, 100))


@pytest.fixture(scope="module", params=["parquet", "jsonl", "json"])
def two_files(request, tmp_path_factory):
    root = tmp_path_factory.mktemp("records")
    options = {"row_group_size": 70} if request.param == "parquet" else {}
    write(root / f"a.{request.param}", sums(0, 530), **options)
    write(root / f"b.{request.param}", sums(530, 600), **options)
    return files_of(root, f"a.{request.param}", f"b.{request.param}")


@given(
    start=st.integers(0, 610), length=st.integers(0, 90), where=st.sampled_from([{}, {"odd": True}, {"answer": "600"}])
)
def test_any_slice_is_that_slice_of_the_whole_with_upstream_positions(two_files, start, length, where):
    part = replace(PART, where=where)
    kept = [(str(n), row["question"]) for n, row in enumerate(sums(0, 600)) if where.items() <= row.items()]
    found = READER.read(two_files, part, start, start + length)
    assert [(position, record["question"]) for position, record in found] == kept[start : start + length]
    assert READER.count(two_files, part) == len(kept)


def test_a_late_slice_of_json_lines_does_not_parse_the_lines_before_it(tmp_path, monkeypatch):
    write(tmp_path / "a.jsonl", sums(0, 4000))
    files, part = files_of(tmp_path, "a.jsonl"), replace(PART, where={"odd": True})
    assert READER.count(files, part) == 2000
    parsed, loads = [], formats.json.loads
    monkeypatch.setattr(formats.json, "loads", lambda text: parsed.append(text) or loads(text))
    assert [position for position, _ in READER.read(files, part, 1998, 2000)] == ["3997", "3999"]
    assert len(parsed) == 2


def test_a_slice_of_parquet_touches_only_its_row_groups(tmp_path):
    path = write(tmp_path / "a.parquet", sums(0, 100), row_group_size=50)
    data = path.read_bytes()
    path.write_bytes(data[:4] + bytes(200) + data[204:])
    files = files_of(tmp_path, "a.parquet")
    assert [position for position, _ in READER.read(files, PART, 50, 52)] == ["50", "51"]
    with pytest.raises(SourceError, match=r"a\.parquet is unreadable"):
        list(READER.read(files, PART, 0, 1))


def test_repeated_pictures_stay_encoded_and_are_not_all_held_at_once(tmp_path):
    picture = {"bytes": bytes(range(256)) * 400, "path": None}
    write(tmp_path / "a.parquet", [{"image": picture}] * 200)
    before, held = pa.total_allocated_bytes(), 0
    tracemalloc.start()
    try:
        for _, record in READER.read(files_of(tmp_path, "a.parquet"), replace(PART, columns=["image"]), 0, 200):
            assert record == {"image": picture}
            held = max(held, pa.total_allocated_bytes() - before + tracemalloc.get_traced_memory()[0])
    finally:
        tracemalloc.stop()
    assert held < 200 * len(picture["bytes"]) / 3


def test_json_lines_as_people_save_them(tmp_path):
    lines = ['\ufeff{"question": "a\u2028b", "answer": "100.00"}', "", '{"question": "c", "answer": null}']
    (tmp_path / "a.jsonl").write_bytes("\r\n".join(lines).encode())
    first, unlabelled = entries(tmp_path, "a.jsonl")
    assert (first.id, first.example.text, first.example.answer) == ("sums/main/test/0", "a\u2028b", "100.00")
    assert unlabelled is None


def test_a_rewritten_file_is_indexed_again(tmp_path):
    for rows in (3, 5):
        write(tmp_path / "a.jsonl", sums(0, rows))
        assert len(entries(tmp_path, "a.jsonl")) == rows


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", b'{"question": "q", "answer": "a"}\n\n{"question": ', "line 3 is not JSON"),
        ("a.jsonl", b'{"question": "\xe9", "answer": "a"}', "line 1 is not JSON in UTF-8"),
        ("a.jsonl", b"[1]", "line 1 is not a JSON object"),
        ("a.jsonl", b'{"query": "q", "answer": "a"}', r"no column 'question' \(found: query, answer\)"),
        ("a.jsonl", b'{"question": "q", "answer": "a"}\n{"question": "q"}', "line 2 has no column 'answer'"),
        ("a.json", b"{}", "does not hold a JSON list"),
        ("a.parquet", b"version https://git-lfs.github.com/spec/v1", "Git LFS pointer"),
        ("a.parquet", b"PAR1 cut short", "unreadable"),
        ("a.xml", b"<question/>", r"only \.parquet, \.jsonl, \.json, \.csv and \.tsv"),
        ("a.csv", b"question,answer\n1,2\n1,2,3\n", "line 3 has 3 cells for the 2 columns"),
    ],
)
def test_a_bad_file_is_named_with_its_fault_and_the_remedy(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(SourceError, match=f"^sums: .*{name}.*{message}.*--revision sums=REV.*--source DIR"):
        entries(tmp_path, name)


@pytest.mark.parametrize(
    ("convert", "message"),
    [
        (lambda record, context: record["gone"], "KeyError: 'gone'"),
        (lambda record, context: record, "returned a dict"),
        (lambda record, context: Example(blocks=["text"], answer="a"), "blocks must be"),
        (lambda record, context: Example(blocks=[Text(None)], answer="a"), "None is not"),
        (lambda record, context: Example(blocks=[Text("q")], answer=4), "4 is not"),
        (lambda record, context: Example(blocks=[Text("q")], answer="a", answers="ab"), "must be lists"),
        (lambda record, context: Example(blocks=[Text("q")], answer="a", measure="bleu"), "'bleu' is not one of"),
        (lambda record, context: Example(blocks=[Text("q")], answer="a", metric=len), "metric must be a name"),
    ],
)
def test_a_record_that_cannot_be_converted_is_named(tmp_path, convert, message):
    write(tmp_path / "a.jsonl", [{"id": "x7", "question": "q", "answer": "a"}])
    with pytest.raises(SourceError, match=rf"sums/main/test/0 \(upstream row 0, id x7\).*{message}"):
        entries(tmp_path, "a.jsonl", make_task(convert=convert))
