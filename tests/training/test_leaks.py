"""No export or mixture holds a question that is in the test split of any task of its release."""

import unicodedata

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from pixelworld.release.reader import Release
from pixelworld.training.export import export
from pixelworld.training.mixture import mixture
from support.exports import rows_of, train_release

pytestmark = pytest.mark.usefixtures("stored_leaks")

LEAKED = "with a question that is in the test split"
CAFE = {"question": 'Zoë\'s café sells 3 "big" pies. How many are left?', "answer": "3"}
NEW = {"question": "Is this one new?", "answer": "yes"}
PLANETS = {"question": "Which planet is red?", "choices": ["Mars", "Venus", "Earth"], "answer": "Mars"}


def trained_on(release, out, config="own_clean_peap"):
    """Return the numbers of the rows that are exported, and that are drawn on the fly too."""
    made, drawn = export(release, config, format="trl", out=out / "out"), mixture(release, config)
    ids = [row["id"] for row in rows_of(made)]
    assert ids == list(drawn.train["id"]) and made.left_out == drawn.left_out
    assert (
        sum(made.left_out.values())
        == made.left_out.get(LEAKED, 0)
        == Release.open(release).config(config).count("train") - len(ids)
    )
    return [int(name.rpartition("/")[2]) for name in ids]


@pytest.mark.parametrize("test_flags", [(), ("--prompt", "cot")])
def test_the_same_question_in_other_clothes_and_another_task(tmp_path, test_flags):
    question = CAFE["question"]
    disguises = [
        question.upper(),
        question.removesuffix("?"),
        unicodedata.normalize("NFD", question),
        question.replace("'", "\u2019").replace('"big"', "\u201cbig\u201d"),
    ]
    other = question.replace("3", "4")
    train_release(tmp_path, [{**CAFE, "question": text} for text in (*disguises, other)])
    release = train_release(tmp_path, [CAFE], *test_flags, split="test", name="exam")
    assert trained_on(release, tmp_path) == [4]


def test_shuffled_choices(tmp_path):
    shuffled = {**PLANETS, "choices": PLANETS["choices"][::-1]}
    train_release(tmp_path, [shuffled, {**PLANETS, "question": "Which planet has Phobos?"}])
    assert trained_on(train_release(tmp_path, [PLANETS], split="test", name="exam"), tmp_path) == [1]


def test_a_shared_passage_with_a_new_question_is_no_leak(tmp_path):
    asked, new = (
        {"context": "Ann has a red cat.", "question": text, "answer": "x"} for text in ("Who?", "What colour?")
    )
    train_release(tmp_path, [asked, new])
    assert trained_on(train_release(tmp_path, [asked], split="test"), tmp_path) == [1]


def test_a_benchmarks_questions_in_a_users_file_also_beyond_the_limit(cli, tmp_path):
    problems = [{"question": f"Ann has {number} pens. How many?", "answer": f"#### {number}"} for number in range(5)]
    (folder := tmp_path / "hub/openai/gsm8k/main").mkdir(parents=True)
    pq.write_table(pa.Table.from_pylist(problems), folder / "test-00000-of-00001.parquet")
    release = train_release(tmp_path, [NEW, *({**problem, "answer": "1"} for problem in problems)])
    done = cli(
        "render", "--source", tmp_path / "hub", "--tasks", "gsm8k", "--limit", 1, "--workers", 1, "--out", release
    )
    assert done.returncode == 0, done.stderr
    assert trained_on(release, tmp_path) == [0]
    done = cli("export", release, "own_text", "--format", "verl", "--out", tmp_path / "out")
    assert f"Left out 5 row(s) {LEAKED}, such as own/main/train/1." in done.stdout
