"""The authors' release, on model-written rows of the shape that their code gives."""

import csv
import io
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from PIL import Image

from pixelworld.errors import UsageError
from pixelworld.scoring.grading import grade
from pixelworld.tasks.base import Context
from pixelworld.tasks.benchmarks.original import TASK, convert
from support.model_server import ModelServer

Image.new("RGB", (256, 64), "white").save(_file := io.BytesIO(), "PNG")
PAGE = _file.getvalue()
TESTS = ["assert twice(2) == 4", "assert twice(0) == 0"]


def record(prompt, answer, subset="main"):
    pictures = {"Img_Prompt": "Answer the question in the image.", "Images": [{"bytes": PAGE, "path": "0.png"}]}
    return {"Subset": subset, "Text_Prompt": prompt, "Answer": answer, **pictures}


@pytest.mark.parametrize(
    ("subset", "prompt", "stored", "right", "wrong"),
    [
        ("gsm8k", "Question: How many?", "1,200", "1200", "12"),
        ("arc", "Question: Which floats?\nChoices:\nA. lead\nB. cork\nPick one.", "B", "B", "A"),
        ("arc", "Question: Which floats?\nChoices:\n1. lead\n2. cork\nPick one.", "2", "2", "1"),
        ("mathverse", "Find x.", "\\frac{1}{2}", "0.5", "2"),
        ("glue_qqp", "Question 1: Why?", "0", "Not Duplicate", "Duplicate"),
        ("glue_rte", "Premise: It rains.", "0", "Entailment", "Not Entailment"),
        ("glue_wnli", "Premise: It rains.", 0, "Not Entailment", "Entailment"),
        ("superglue_copa", "Option 1: a\nOption 2: b", "1", "2", "1"),
        ("superglue_record", "Query: Who?", "['Ann', 'Ann Lee']", "Ann Lee", "Bo"),
        ("tablebench_fact_checking", "Question: Which year?", "1999", "1999", "2001"),
    ],
)
def test_a_stored_answer_is_graded_in_the_words_that_the_prompt_asks_for(subset, prompt, stored, right, wrong):
    example = convert(record(prompt, stored), Context(subset, "test", "direct"))
    row = {"text": example.text, "answer": example.answer, "answers": example.answers or [example.answer]}
    row |= {"choices": example.choices, "meta": json.dumps({**example.meta, "metric": example.metric})}
    assert [grade(row, f"Answer:{reply}").score for reply in (right, wrong)] == [1, 0]


@pytest.mark.parametrize("stored", [TESTS, str(TESTS), json.dumps(TESTS), "\n".join(TESTS)])
def test_mbpps_tests_in_any_spelling(stored):
    assert convert(record("Write twice.", stored), Context("mbpp", "test", "direct")).meta == {"tests": TESTS}


def test_another_prompt_than_the_stored_one_is_refused():
    with pytest.raises(UsageError, match="Leave out --prompt"):
        convert(record("Question: How many?", "1"), Context("gsm8k", "test", "cot"))


def test_one_study_asks_their_pages_and_ours_on_the_same_rows(cli, tmp_path):
    data = tmp_path / "hub" / TASK.upstream.repo / "data"
    data.mkdir(parents=True)
    rows = [record(f"Sentence: Fine day {n}.", "1", subset) for subset in ("cola", "sst2") for n in range(2)]
    pq.write_table(pa.Table.from_pylist(rows), data / "GLUEDataset-00000-of-00001.parquet")
    with ModelServer(lambda call: "Answer: Negative" if PAGE in call.images() else "Answer: Positive") as server:
        study = f'tasks = ["original_glue_sst2"]\nsource = "{tmp_path / "hub"}"\nworkers = 1\n'
        (tmp_path / "pages.toml").write_text(f'{study}[[models]]\nmodel = "m"\nbase_url = "{server.url}"\n')
        done = cli("study", tmp_path / "pages.toml", "--out", tmp_path / "out")
    assert done.returncode == 0, done.stderr
    summary = csv.DictReader((tmp_path / "out/summary.csv").read_text().splitlines())
    scores = {line["modality"]: (line["rows"], float(line["text"]), float(line["pixels"])) for line in summary}
    assert scores == {"peap": ("2", 1, 1), "semi": ("2", 1, 0)}
