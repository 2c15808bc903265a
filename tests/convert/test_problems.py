import base64
import hashlib
import io
import json
from datetime import datetime
from decimal import Decimal

import datasets
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from PIL import Image
from pyarrow import feather

from pixelworld.convert.readers.pictures import pages
from pixelworld.errors import UsageError
from pixelworld.scoring.grading import grade
from support.own_data import pairs, staged, write, write_jsonl


def only(folder, record, **settings):
    [question] = staged(write_jsonl(folder, record), **settings)[0]
    return question


def test_templates_paste_values_and_never_evaluate_them(tmp_path):
    record = {"a": "{b} {a.__class__} \\1 {{ 7*7 }}", "b.c": "dotted", "Long Name": "x"}
    question = only(tmp_path, record, template="{a}|{b.c}|{long_name}|{{a}}")
    assert question["text"] == "{b} {a.__class__} \\1 {{ 7*7 }}|dotted|x|{a}"


@pytest.mark.parametrize("field", ["a.__class__", "a[0]", "a!r", "a:>9", "0"])
def test_a_template_field_is_only_a_column_name(tmp_path, field):
    with pytest.raises(UsageError, match=r"there is no column .* Columns found: 'a'"):
        only(tmp_path, {"a": "x"}, template=f"{{{field}}}")


def test_a_lone_brace_is_refused(tmp_path):
    with pytest.raises(UsageError, match=r"lone \{ at character 5"):
        only(tmp_path, {"a": "x"}, template="{a} { b")


def test_a_template_breaks_lines_and_keeps_latex(tmp_path):
    assert only(tmp_path, {"a": "x"}, template=r"{a} \neq 0\nnext")["text"] == "x \\neq 0\nnext"


def test_gaps_in_a_template_are_counted(tmp_path):
    path = write_jsonl(tmp_path, {"a": "1", "b": "2", "c": ""}, {"a": "3"})
    questions, notes = staged(path, template="{a}/{b}")
    assert [question["text"] for question in questions] == ["1/2", "3/"]
    assert notes == ["The template's column 'b' is empty: 1 row(s), first at line 2.", "Columns not used: 'c'."]


@pytest.mark.parametrize(
    "choices",
    [
        ["red", "it's", ""],
        '["red", "it\'s"]',
        "['red', \"it's\"]",
        "['red'\n \"it's\"]",
        {"label": ["1", "2"], "text": ["red", "it's"]},
        {"A": "red", "B": "it's"},
    ],
)
def test_shapes_of_choices(tmp_path, choices):
    question = only(tmp_path, {"question": "?", "options": choices, "answer": "IT'S"})
    assert (question["choices"], question["answers"], question["metric"]) == (["red", "it's"], ["B"], "choice")


@pytest.mark.parametrize(
    ("choices", "answer"),
    [
        ({"label": ["1", "2"], "text": ["x", "y"]}, "2"),
        ([{"label": "F", "text": "x"}, {"label": "G", "text": "y"}], "G"),
        ({"B": "x", "A": "y"}, "A"),
    ],
)
def test_the_files_own_labels_name_its_choices(tmp_path, choices, answer):
    question = only(tmp_path, {"question": "?", "choices": choices, "answer": answer})
    assert (question["choices"], question["answers"]) == (["x", "y"], ["B"])


def test_a_column_for_each_choice(tmp_path):
    path = write(tmp_path, "a.csv", "question,a,b,c,answer\nx,1.0,2,3,(c)\ny,yes,no,,no\n")
    questions, _ = staged(path, choices_column=["A", "B", "C"])
    assert [(q["choices"], q["target"]) for q in questions] == [
        (["1.0", "2", "3"], "Answer: C"),
        (["yes", "no"], "Answer: B"),
    ]


@pytest.mark.parametrize(
    ("choices", "answer", "way", "letter", "message"),
    [
        (["x", "y"], 1, "index0", "B", "--answer-is index0 or index1"),
        (["x", "y"], 1.0, "index1", "A", "--answer-is index0 or index1"),
        (["T", "A"], "A", "letter", "A", "could mean choice A or B"),
        (["T", "A"], "A", "text", "B", "could mean choice A or B"),
    ],
)
def test_an_ambiguous_answer_is_not_guessed(tmp_path, choices, answer, way, letter, message):
    record = {"text": "?", "choices": choices, "answer": answer}
    with pytest.raises(UsageError, match=f"line 1: column 'answer' .*{message}"):
        only(tmp_path, record)
    assert only(tmp_path, record, answer_is=way)["answers"] == [letter]


def test_several_answers(tmp_path):
    assert only(tmp_path, {"text": "?", "answers": {"text": ["a", "b", "a"], "start": [1]}})["answers"] == ["a", "b"]
    assert only(tmp_path, {"text": "?", "answers": '["a", 1.50]'})["answers"] == ["a", "1.50"]
    assert only(tmp_path, {"text": "?", "answer": "[1, 2]"})["answers"] == ["[1, 2]"]


@pytest.mark.parametrize(
    "table",
    [
        '{"columns": ["n", "v"], "data": [["007", 1.50], ["NA", null]]}',
        '[["n", "v"], ["007", 1.50], ["NA", null]]',
        '[{"n": "007", "v": 1.50}, {"v": null, "n": "NA"}]',
    ],
)
def test_shapes_of_tables(tmp_path, table):
    assert only(tmp_path, {"t": table}, table_column="t")["table"] == [["n", "v"], ["007", "1.50"], ["NA", None]]


@pytest.mark.parametrize(
    ("record", "settings", "message"),
    [
        ({"answer": "1,5"}, {"metric": "number"}, "'1,5', which is not a number"),
        ({"answer": "z", "choices": ["a", "b"]}, {}, "names none of the choices 'a', 'b'"),
        ({"choices": "[__import__('os').getcwd(), 'b']"}, {}, "is not a list"),
        ({"choices": ["a", "", "c"]}, {}, "choice B is empty"),
        ({"choices": ["a"] * 27}, {}, "27 choice"),
        ({"t": [["a", "b"], ["1"]]}, {"table_column": "t"}, "row 1 has 1 cells"),
        ({"t": "| a |"}, {"table_column": "t"}, "is not a table"),
        ({"p": "gone.png"}, {"image_column": "p"}, "cannot be read.*gone.png"),
        ({"p": "data.jsonl"}, {"image_column": "p"}, "not a readable picture"),
        ({"p": "data:image/png;base64,AA"}, {"image_column": "p"}, "not a readable picture"),
        ({"p": "https://example.org/a.png"}, {"image_column": "p"}, "nothing is downloaded"),
        ({}, {"metric": "exact"}, "--answer-column"),
        ({"answer": "a"}, {"metric": "choice"}, "--choices-column"),
        ({}, {"ocr": True}, "--image-column"),
    ],
)
def test_faults_in_cells(tmp_path, record, settings, message):
    with pytest.raises(UsageError, match=message):
        only(tmp_path, {"text": "?", **record}, **settings)


def test_skipped_rows_are_counted_and_keep_the_others_numbers(tmp_path):
    questions, notes = staged(write(tmp_path, "a.csv", "text,answer\na,\n\nb,2\nc,\n"), skip_incomplete=True)
    assert [question["id"] for question in questions] == ["1"]
    assert notes == ["Left out, because column 'answer' is empty: 2 row(s), first at line 2."]


def test_a_repeated_id_names_both_lines(tmp_path):
    with pytest.raises(UsageError, match="line 4: the id '07' is also that of line 2"):
        staged(write(tmp_path, "a.csv", "id,text\n07,a\n7,b\n07,c\n"), id_column="id")


def test_parquet_values_and_class_labels(tmp_path):
    columns = {
        "a": pa.array([0.1, 2], pa.float32()),
        "b": [Decimal("1.50"), None],
        "c": [datetime(2024, 1, 2), datetime(2024, 1, 2, 3, 4)],
        "answer": [1, -1],
    }
    features = {"info": {"features": {"answer": {"_type": "ClassLabel", "names": ["no", "yes"]}}}}
    pq.write_table(pa.table(columns, metadata={"huggingface": json.dumps(features)}), path := tmp_path / "a.parquet")
    template = "{a} {b} {c}"
    assert pairs(path, template=template, skip_incomplete=True) == [("0.1 1.50 2024-01-02", "yes")]
    assert pairs(path, template=template, answer_column="")[1] == ("2.0  2024-01-02 03:04:00",)


def test_every_page_of_a_scan_is_kept():
    file = io.BytesIO()
    Image.new("L", (4, 4), 10).save(file, "TIFF", save_all=True, append_images=[Image.new("L", (4, 4), 200)])
    assert [Image.open(io.BytesIO(page.picture)).getpixel((0, 0)) for page in pages(file.getvalue())] == [10, 200]


def test_a_nan_is_an_empty_cell_and_the_text_nan_is_text(tmp_path):
    nan = float("nan")
    pq.write_table(pa.table({"question": ["a?"], "answer": [nan]}), tmp_path / "data.parquet")
    for path in (write_jsonl(tmp_path, {"question": "a?", "answer": nan}), tmp_path / "data.parquet"):
        with pytest.raises(UsageError, match="column 'answer' is empty"):
            staged(path)
    assert only(tmp_path, {"question": "0/0?", "answer": "NaN"})["answers"] == ["NaN"]
    assert only(tmp_path, {"question": "a?", "A": "x", "B": "y", "C": nan, "answer": "B"})["choices"] == ["x", "y"]
    assert only(tmp_path, {"question": "a?", "t": [["x"], [nan]]}, table_column="t")["table"] == [["x"], ["NaN"]]


@pytest.mark.parametrize(
    ("solution", "gold", "metric"),
    [
        ("600 * 2 = <<600*2=1200>>1200\n#### 1,200", "1,200", "number"),
        ("Half of 8 is 4.\nThe answer is: 4", "4", "number"),
        (r"First $\boxed{2}$, and so it is $\boxed{\frac{1}{\sqrt{2}}}$ of the $4$.", r"\frac{1}{\sqrt{2}}", "math"),
        (r"The roots are $\boxed{1}$ and $\boxed{-3}$.", "1, -3", "math"),
        (r"It is $\boxed{1.5}$ or $\boxed{\frac32}$.", r"\frac32", "math"),
        (r"So $S = \boxed{\{1, 2\}}.$", r"\{1, 2\}", "math"),
        (r"We get $\boxed 9$.", "9", "number"),
        (r"We get \fbox{12}.", "12", "number"),
    ],
)
def test_a_worked_solution_gives_its_result(tmp_path, solution, gold, metric):
    record = {"question": "How many?", "answer": solution}
    found = only(tmp_path, record)
    assert (found["answers"], found["metric"], found["target"]) == ([gold], metric, f"Answer: {gold}")
    assert (
        only(tmp_path, record, metric="math")["answers"] == only(tmp_path, record, metric="exact")["answers"] == [gold]
    )
    target = only(tmp_path, record, prompt="cot")["target"]
    assert target.startswith(solution[:7]) and target.endswith(f"\nAnswer: {gold}") and "<<" not in target


def test_real_worked_solutions_give_their_published_answers(shared_data):
    path = shared_data / "hub/HuggingFaceH4/MATH-500/test.jsonl"
    assert pairs(path, answer_column="solution") == pairs(path)


def test_a_worked_solution_without_a_result_is_no_gold(tmp_path):
    record = {"question": "How many?", "answer": "We count the coins in each of the four bags, and get twelve."}
    with pytest.raises(UsageError, match="a worked solution without a result"):
        only(tmp_path, record, metric="math")


@pytest.mark.parametrize("metric", ["number", "math"])
@pytest.mark.parametrize(
    ("typed", "value"), [("1,500", 1.5), ("1.000", 1000), ("-1.234,5", -1234.5), ("12 000", 12000), ("0.25", 0.25)]
)
def test_a_gold_is_read_as_its_language_writes_numbers(tmp_path, metric, typed, value):
    [gold] = only(tmp_path, {"question": "Wie viel?", "answer": typed}, metric=metric, language="de")["answers"]
    row = {
        "answer": gold,
        "answers": [gold],
        "choices": [],
        "text": "",
        "meta": json.dumps({"metric": metric, "language": "de"}),
    }
    assert float(gold) == value and grade(row, f"Answer: {gold}").score == 1
    assert metric == "math" or grade(row, f"Answer: {typed}").score == 1


@pytest.mark.parametrize("kind", ["PNG", "JPEG"])
@pytest.mark.parametrize("form", ["{}", "data:image/png;base64,{}", "['{}']"])
@pytest.mark.parametrize("encode", [base64.b64encode, base64.urlsafe_b64encode, base64.encodebytes])
def test_a_picture_in_base64(tmp_path, kind, form, encode):
    Image.linear_gradient("L").save(file := io.BytesIO(), kind)
    spelt = encode(file.getvalue()).decode()
    cell = form.format(spelt.replace("\n", "\\n") if "[" in form else spelt)
    assert only(tmp_path, {"question": "?", "image": cell})["pictures"] == [hashlib.sha256(file.getvalue()).hexdigest()]


TITLED = [["Mill", ["It is old.", " Bees live there."]], ["Pond", ["It is deep."]]]


@pytest.mark.parametrize("spell", [lambda value: value, json.dumps, repr])
@pytest.mark.parametrize("context", [TITLED, {"title": ["Mill", "Pond"], "sentences": [body for _, body in TITLED]}])
def test_a_passage_of_titled_sentences(tmp_path, context, spell):
    passage = only(tmp_path, {"question": "?", "context": spell(context)})["context"]
    assert passage == "Mill\nIt is old. Bees live there.\n\nPond\nIt is deep."


def test_a_passage_keeps_the_titles_of_its_parts(tmp_path):
    parts = [{"title": "Mill", "text": "Old."}, {"title": "Pond", "paragraph_text": "Deep.", "idx": 1}]
    assert only(tmp_path, {"question": "?", "context": parts})["context"] == "Mill\nOld.\n\nPond\nDeep."


def test_arrow_as_datasets_saves_it(tmp_path):
    data = datasets.Dataset.from_dict({"question": ["a?", "b?"], "answer": [1, 0]})
    data = data.cast_column("answer", datasets.ClassLabel(names=["no", "yes"]))
    datasets.DatasetDict({"dev": data}).save_to_disk(tmp_path / "set", num_shards={"dev": 2})
    expected = [("a?", "yes"), ("b?", "no")]
    assert pairs(tmp_path / "set", part="dev") == pairs(tmp_path / "set/dev") == expected
    feather.write_feather(pa.table({"question": ["a?", "b?"], "answer": ["yes", "no"]}), tmp_path / "a.feather")
    assert pairs(tmp_path / "a.feather") == expected
    assert pairs(min(tmp_path.glob("set/dev/*.arrow"))) == expected[:1]
    with pytest.raises(UsageError, match=r"no split 'test'\. Choose one with --part: 'dev'"):
        pairs(tmp_path / "set")
    with pytest.raises(UsageError, match="cannot be read"):
        pairs(write(tmp_path, "a.arrow", "question\na?\n"))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("excel.txt", "Question\tAnswer\r\nOù?\tici\r\nb?\t2\r\n".encode("utf-16")),
        ("pandas.json", '{"question": {"0": "Où?", "7": "b?"}, "answer": {"0": "ici", "7": 2}}'),
        ("lists.json", '{"question": ["Où?", "b?"], "answer": ["ici", 2]}'),
    ],
)
def test_a_table_is_read_as_excel_and_pandas_save_it(tmp_path, name, content):
    assert pairs(write(tmp_path, name, content)) == [("Où?", "ici"), ("b?", "2")]


def test_plain_text_with_tabs_stays_plain(tmp_path):
    assert pairs(write(tmp_path, "a.txt", "one\ttwo\n")) == [("one\ttwo",)]
    assert pairs(write(tmp_path, "a.txt", "text\tlabel\n"), format="text") == [("text\tlabel",)]


@pytest.mark.parametrize("golds", [["18", "2,125", "276,000"], ["18", "2.125", "0.25"]])
def test_a_gold_of_two_readings_stops_a_file_that_has_english_numbers(tmp_path, golds):
    path = write_jsonl(tmp_path, *({"question": "Wie viel?", "answer": gold} for gold in golds))
    with pytest.raises(UsageError, match=r"line 2: .*decimals or thousands, since line 3 .*leave out --language"):
        staged(path, metric="number", language="de")


def test_a_gold_that_is_stored_as_a_number_is_the_same_in_every_language(tmp_path):
    table = pd.DataFrame({"question": ["Wie viel?"], "answer": [1.125]})
    table.to_json(tmp_path / "a.json", orient="records")
    table.to_parquet(tmp_path / "a.parquet")
    table.to_excel(tmp_path / "a.xlsx", index=False)
    for name in ("a.json", "a.parquet", "a.xlsx"):
        assert staged(tmp_path / name, metric="number", language="de")[0][0]["answers"] == ["1.125"]


def test_vlmevalkits_shared_pictures_hints_and_lists_of_answers(tmp_path):
    Image.linear_gradient("L").save(file := io.BytesIO(), "JPEG")
    spelt = base64.b64encode(file.getvalue()).decode()
    rows = f"index\tquestion\thint\tanswer\timage\n7\tHue?\tLook.\t['grey', 'gray']\t{spelt}\n8\tDark?\t\tno\t7\n"
    first, second = staged(write(tmp_path, "a.tsv", rows))[0]
    assert (first["context"], first["answers"]) == ("Look.", ["grey", "gray"])
    assert second["pictures"] == first["pictures"] and "context" not in second


def test_a_batch_of_responses_whose_input_is_a_text(tmp_path):
    record = {"custom_id": "a", "url": "/v1/responses", "body": {"instructions": "Be brief.", "input": "Name a bird."}}
    assert [message["content"] for message in only(tmp_path, record)["chat"]] == ["Be brief.", "Name a bird."]


def test_subsets_that_differ_only_in_signs(tmp_path):
    path = write(tmp_path, "a.csv", "question,language\n?,C\n?,C++\n?,C#\n")
    assert [problem["subset"] for problem in staged(path, subset_column="language")[0]] == ["c", "cpp", "csharp"]


@pytest.mark.parametrize("odd", ["Use #### for a heading", "The answer is blowing in the wind", "\\boxed{x}"])
def test_among_ordinary_golds_one_like_a_worked_solution_stays_whole(tmp_path, odd):
    path = write_jsonl(tmp_path, *({"question": "?", "answer": gold} for gold in (odd, "yes", "no")))
    assert staged(path)[0][0]["answers"] == [odd]


@pytest.mark.parametrize("end", ["Thus the answer is 9.", "Final Answer: The final answer is 9. I hope it is correct."])
def test_other_ways_to_end_a_worked_solution(tmp_path, end):
    assert only(tmp_path, {"question": "4 + 5?", "answer": f"We add them.\n{end}"})["answers"] == ["9"]
