import json

import pytest

from pixelworld.release.reader import Release
from pixelworld.renderers.blocks import Text
from pixelworld.tasks import reading
from pixelworld.tasks.benchmarks import infovqa, tallyqa, vstar
from pixelworld.tasks.registry import TASKS
from pixelworld.tasks.sources.fetching import open_source
from support.picture_data import COT, DIRECT, cell, encoded, examples, pictures
from support.task_data import write

ASKED = "Is the cup left of the (B) sign?\n(A) left\n(B) right"
VSTAR = {"question_id": "3", "image": cell("photo"), "text": f"{ASKED}\nGive the letter directly.", "label": "B"}
INFO = {"questionId": "98", "question": "Who?", "answers": ["Ann", "Ann Lee"], "image": cell("poster")}


def test_vstar_keeps_its_own_prompt():
    example = vstar.convert(VSTAR, DIRECT)
    assert example.view("semi").prompt == VSTAR["text"]
    assert list(example.view("peap").blocks) == [*example.view("semi").blocks, Text(VSTAR["text"])]
    assert (example.choices, example.answer, example.target) == (["left", "right"], "B", "B")


def test_vstar_drops_its_instruction_before_asking_for_reasoning():
    text = vstar.convert(VSTAR, COT).text
    assert text.startswith(f"{ASKED}\nThink step by step")
    assert "directly" not in text


def test_vstar_refuses_a_label_without_its_option():
    with pytest.raises(ValueError, match="label 'C'"):
        vstar.convert(VSTAR | {"label": "C"}, DIRECT)


@pytest.mark.parametrize(("kind", "flag"), [(str, "is_simple"), (int, "issimple")])
def test_tallyqa_has_a_row_for_each_complex_question_in_any_slice(tmp_path, kind, flag):
    simple = [[True], [False, True, False], [], [False], [True, True], [False, False]]
    rows = [
        {"image": cell(row), "qa": [{"question": "How many?", "answer": kind(n), flag: s} for n, s in enumerate(flags)]}
        for row, flags in enumerate(simple)
    ]
    for number in range(2):
        write(tmp_path / f"vikhyatk/tallyqa-test/data/test-0000{number}-of-00002.parquet", rows[3 * number :][:3])
    task, part = tallyqa.TASK, tallyqa.TASK.parts[0]
    files, places = open_source(tmp_path).fetch(task, part), [(1, 0), (1, 2), (3, 0), (5, 0), (5, 1)]
    expected = [(f"tallyqa/complex/test/{row}-{n}", str(row), str(n), [str(row).encode()]) for row, n in places]
    assert reading.count(task, part, files) == 5
    for start in range(6):
        for stop in range(start, 7):
            entries = reading.entries(task, part, files, "direct", start, stop)
            found = [(e.id, e.source_id, e.example.answer, pictures(e.example, "semi")) for e in entries]
            assert found == expected[start:stop]


def test_tallyqa_on_real_questions(shared_data):
    task, part = tallyqa.TASK, tallyqa.TASK.parts[0]
    files = open_source(shared_data / "hub").fetch(task, part)
    entries = list(reading.entries(task, part, files, "direct", 0, 99))
    assert len({entry.id for entry in entries}) == reading.count(task, part, files) == 31
    assert all(0 <= int(entry.example.answer) <= 15 for entry in entries)


def test_infovqa_gives_the_ocr_lines_to_the_text_side_alone():
    lines = ['Ann\'s "café"', "50% \\ more"]
    textract = {"PAGE": [{}], "LINE": [{"Text": line} for line in lines], "WORD": [{"Text": "single"}]}
    example = infovqa.convert(INFO | {"ocr": repr([json.dumps(textract)])}, DIRECT)
    assert "\n".join(lines) in example.text
    assert "single" not in example.text
    assert "café" not in example.view("semi").prompt
    assert (pictures(example, "text"), pictures(example, "semi")) == ([], [b"poster"])
    assert (example.answer, example.answers, example.metric) == ("Ann", ["Ann", "Ann Lee"], "anls")


@pytest.mark.parametrize("ocr", [None, "", "[]", "['']", "['{}']", """['{"PAGE": [], "LINE": null}']"""])
def test_infovqa_says_when_there_is_no_ocr(ocr):
    example = infovqa.convert(INFO | {"ocr": ocr}, DIRECT)
    assert "(no text)" in example.text
    assert example.meta["ocr_lines"] == 0


def test_infovqa_reads_only_the_validation_files(tmp_path):
    folder = tmp_path / "lmms-lab-encoder/DocVQA"
    for name in ("InfographicVQA/validation", "InfographicVQA/test", "DocVQA/validation"):
        write(folder / f"{name}-00000-of-00001.parquet", [INFO | {"ocr": "", "questionId": name}])
    assert list(examples(tmp_path, infovqa.TASK)) == ["InfographicVQA/validation"]
    assert infovqa.convert(INFO | {"answers": None}, DIRECT) is None


def test_a_huge_picture_reaches_the_release_byte_for_byte(tmp_path, cli):
    poster = encoded((6250, 9375), 200, "L", "JPEG")
    write(
        tmp_path / "lmms-lab-encoder/DocVQA/InfographicVQA/validation-0.parquet",
        [INFO | {"ocr": "", "image": cell(poster)}],
    )
    done = cli("render", "--tasks", "infovqa", "--source", tmp_path, "--workers", 1, "--out", tmp_path / "out")
    assert done.returncode == 0, done.stderr
    release = Release.open(tmp_path / "out")
    (semi,), (peap,) = release.rows("infovqa_semi"), release.rows("infovqa_peap")
    assert [image["bytes"] for image in semi["images"]] == [image["bytes"] for image in peap["images"][:-1]] == [poster]


def test_only_mathverse_and_mmmu_pro_may_be_republished():
    closed = {"slidevqa", "slidevqa_ocr", "wiki_ss", "vstar", "tallyqa", "mvbench", "infovqa"}
    assert {name for name in [*closed, "mathverse", "mmmu_pro"] if not TASKS[name].upstream.redistributable} == closed
