import pytest

from pixelworld.convert.api import convert
from pixelworld.errors import UsageError
from pixelworld.release.reader import Release
from pixelworld.scoring.grading import grade
from support.own_data import staged, write, write_jsonl

METALS = ["gold", "iron", "tin"]


def only(path, **settings):
    [question], _ = staged(path, **settings)
    return question.get("choices"), question.get("answers")


@pytest.mark.parametrize(
    "names",
    [
        "A,B,C",
        "a, b, c",
        "(A),(B),(C)",
        "option_a,option_b,option_c",
        "Option 1,Option 2,Option 3",
        "opa,opb,opc",
        "choice0,choice1,choice2",
        "answerA,answerB,answerC",
        "ending0,ending1,ending2",
    ],
)
@pytest.mark.parametrize("answer", ["B", "iron", "Option B"])
def test_a_column_for_each_choice_is_found(tmp_path, names, answer):
    assert only(write(tmp_path, "a.csv", f"question,{names},answer\nRusts?,gold,iron,tin,{answer}\n")) == (
        METALS,
        ["B"],
    )


def test_columns_that_only_look_like_choices(tmp_path):
    path = write(tmp_path, "a.csv", "question,a,b,answer\n3+4?,3,4,7\n")
    assert only(path) == (None, ["7"])
    path = write(tmp_path, "a.csv", "question,A,B,answer\nRusts?,gold,iron,B\n")
    assert only(path, template="{question} A: {A} B: {B}") == only(path, choices_column=[]) == (None, ["B"])


@pytest.mark.parametrize(
    "record",
    [
        {"first": "gold", "second": "iron", "answer": "B"},
        {"candidates": ["gold", "iron"], "answer": "(B)"},
        {"candidates": ["gold", "iron"], "answer": "(b)"},
        {"candidates": ["gold", "iron"], "answer": "Option B"},
        {"endings": ["gold", "iron"], "answer": 1},
        {"picks": {"A": "gold", "B": "iron"}, "answer": "A"},
    ],
)
def test_a_gold_that_names_a_choice_which_is_not_shown_stops_it(tmp_path, record):
    with pytest.raises(UsageError, match=r"line 1: the answer .* seems to name a choice.*--choices-column"):
        staged(write_jsonl(tmp_path, {"question": "Which is a metal that rusts?", **record}))


def test_a_letter_may_be_an_answer(tmp_path):
    shown = {"question": "Rusts? A) gold B) iron", "answer": "B", "id": 1, "topic": "x"}
    assert only(write_jsonl(tmp_path, shown)) == (None, ["B"])
    assert only(write_jsonl(tmp_path, {"question": "The vitamin in lemons?", "answer": "C"})) == (None, ["C"])


@pytest.mark.parametrize(
    "choices",
    [
        ["(A)3", "(B)8"],
        ["A. 3", "B. 8"],
        ["A.3", "B.8"],
        ["a) 3", "b) 8"],
        ["a ) 3", "b ) 8"],
        ["A:3", "B:8"],
        ["[A] 3", "[B] 8"],
        ["A - 3", "B - 8"],
        ["（Ａ）3", "（Ｂ）8"],
        ["A、3", "B、8"],
        ["1. 3", "2. 8"],
        ["(1) 3", "(2) 8"],
        ["① 3", "② 8"],
        ["(i) 3", "(ii) 8"],
        ["Option A: 3", "Option B: 8"],
    ],
)
def test_labels_are_taken_off_the_choices(tmp_path, choices):
    for answer in ("B", choices[1]):
        assert only(write_jsonl(tmp_path, {"text": "?", "choices": choices, "answer": answer})) == (["3", "8"], ["B"])


@pytest.mark.parametrize(
    "choices",
    [
        ["1.5", "2.5"],
        ["1:2", "2:3"],
        ["A.D. 5", "B.C. 5"],
        ["(A)", "(B)"],
        ["A. niger", "C. elegans"],
        ["A) x", "y"],
        ["1 - x", "2 - x"],
        ["a - 1", "b - 1"],
        ["A - B", "B - A"],
        ["(1) and (2)", "(2) and (3)"],
        ["(i) only", "(ii) only"],
        ["A. niger", "B. subtilis", "Yeast"],
        ["1. Mai", "2. Mai", "3. Mai"],
    ],
)
def test_choices_that_only_start_like_labels_stay(tmp_path, choices):
    assert only(write_jsonl(tmp_path, {"text": "?", "choices": choices}))[0] == choices


def test_among_shuffled_labels_a_letter_is_not_guessed(tmp_path):
    path = write_jsonl(tmp_path, {"text": "?", "choices": ["(B) x", "(A) y"], "answer": "A"})
    with pytest.raises(UsageError, match="could mean choice A or B"):
        staged(path)
    assert only(path, answer_is="letter") == (["x", "y"], ["A"])
    assert only(path, answer_is="text") == (["x", "y"], ["B"])


@pytest.mark.parametrize(
    ("choices", "answer"),
    [(["I. 3", "II. 8", "III. 9"], "II"), (["F. 3", "G. 8", "H. 9"], "G"), (["(A) 3", "(B) 8", "9"], "Option B")],
)
def test_a_gold_in_the_files_own_way_of_counting(tmp_path, choices, answer):
    assert only(write_jsonl(tmp_path, {"text": "?", "choices": choices, "answer": answer})) == (["3", "8", "9"], ["B"])


@pytest.mark.parametrize("odd", [["1. Mai", "2. Juni"], ["A. Lincoln", "B. Obama"], ["I. Kant", "II. Weltkrieg"]])
def test_in_a_file_without_labels_only_brackets_make_one(tmp_path, odd):
    path = write_jsonl(tmp_path, *({"text": "?", "choices": choices} for choices in (odd, METALS, ["(A) x", "(B) y"])))
    assert [question["choices"] for question in staged(path)[0]] == [odd, METALS, ["x", "y"]]


def test_numbers_are_no_labels_under_lettered_columns(tmp_path):
    path = write(tmp_path, "a.csv", "question,A,B,answer\nWann?,1. Mai,2. Juni,B\n")
    assert only(path) == (["1. Mai", "2. Juni"], ["B"])


@pytest.mark.parametrize(
    ("record", "flags"),
    [
        ({"choices": {"gold": 0, "iron": 1, "tin": 0}}, {}),
        ({"target_scores": {"gold": 0.0, "iron": 1.0, "tin": 0.5}}, {}),
        ({"choices": "{'gold': False, 'iron': True, 'tin': False}"}, {}),
        ({"choices": {"gold": 1, "iron": 7, "tin": 2}}, {}),
        ({"mc1_targets": {"choices": METALS, "labels": [0, 1, 0]}}, {}),
        ({"choices": METALS, "answer": [0, 1, 0]}, {}),
        ({"choices": METALS, "answer": [2, 10, 5]}, {}),
        ({"choices": METALS, "answer": "[false, true, false]"}, {}),
        ({"options": [{"text": text, "is_correct": text == "iron"} for text in METALS]}, {}),
        ({"answers": [{"text": text, "label": int(text == "iron")} for text in METALS]}, {"choices_column": "answers"}),
    ],
)
def test_a_score_for_each_choice(tmp_path, record, flags):
    assert only(write_jsonl(tmp_path, {"question": "?", **record}), **flags) == (METALS, ["B"])


@pytest.mark.parametrize(
    "shape",
    [
        lambda right, x, y: {"Correct Answer": right, "Incorrect Answer 1": x, "Incorrect Answer 2": y},
        lambda right, x, y: {"distractor2": y, "distractor1": x, "correct_answer": right},
        lambda right, x, y: {"Best Answer": right, "Incorrect Answers": f"{x}; {y}"},
        lambda right, x, y: {"correct_answer": right, "incorrect_answers": [x, y]},
        lambda right, x, y: {"mc1_targets": {"choices": [right, x, y], "labels": [1, 0, 0]}},
        lambda right, x, y: {"choices": [x, y, right], "answer": right},
        lambda right, x, y: {"A": right, "B": x, "C": y, "answer": "A"},
        lambda right, x, y: {"choices": [f"(A) {x}", f"(B) {right}", f"(C) {y}"], "answer": "B"},
    ],
)
def test_a_right_choice_in_a_fixed_place_is_shuffled_by_the_seed(tmp_path, shape):
    rights = [f"{n} pears" for n in range(20)]
    path = write_jsonl(tmp_path, *({"question": f"{r}?", **shape(r, "figs", "None of the above")} for r in rights))
    questions, _ = staged(path)
    assert [question["choices"]["ABC".index(question["answers"][0])] for question in questions] == rights
    assert {question["answers"][0] for question in questions} == {"A", "B"}
    assert {question["choices"][2] for question in questions} == {"None of the above"}
    assert staged(path)[0] == questions != staged(path, seed=1)[0]


@pytest.mark.parametrize(
    ("question", "last"), [("?", "Both A and B"), ("?", "A or B"), ("Which? A) the first B) the second", "neither")]
)
def test_choices_that_are_cited_by_letter_keep_their_order(tmp_path, question, last):
    records = ({"question": question, "choices": [f"{n} figs", "no", last], "answer": "A"} for n in range(20))
    path = write_jsonl(tmp_path, *records)
    questions, notes = staged(path)
    assert {question["choices"][1] for question in questions} == {"no"} and "Every right choice is A" in notes[0]


def test_choice_and_open_questions_in_one_file_are_each_graded_as_such(tmp_path):
    file = write(tmp_path, "a.csv", "question,A,B,C,answer\nRusts?,gold,iron,tin,B\n2 + 2?,,,,4\n")
    report = convert(file, name="quiz", out=tmp_path / "out", metric="number", workers=1)
    choice, other = Release.open(report.out).rows("quiz_text")
    assert other["text"].endswith("<a number>") and choice["text"].endswith("<the option's letter>")
    assert [grade(choice, "Answer: B").score, grade(other, "Answer: 4.0").score] == [1, 1]
    with pytest.raises(UsageError, match="line 3: the question has no choices"):
        staged(write(tmp_path, "a.csv", "question,A,B,C,answer\nRusts?,gold,iron,tin,B\nMelts?,,,,C\n"))


def test_where_the_first_golds_are_letters_a_doubtful_one_is_too(tmp_path):
    usual = [{"text": "?", "choices": METALS, "answer": letter} for letter in "ABC" * 4]
    usual.append({"text": "?", "choices": {"text": METALS, "label": ["1", "2", "3"]}, "answer": "2"})
    path = write_jsonl(tmp_path, *usual, {"text": "Carbon?", "choices": ["C", "Ca", "Co"], "answer": "C"})
    assert staged(path)[0][-1]["answers"] == ["C"]


def test_numbers_under_labels_are_choices_unless_the_column_is_of_scores(tmp_path):
    record = {"text": "1+1?", "target_scores": {"1": 0, "2": 1}, "answer": "2"}
    assert only(write_jsonl(tmp_path, record)) == (["1", "2"], ["B"])
    assert only(write_jsonl(tmp_path, {"text": "?", "choices": {"A": 0, "B": 1}, "answer": "B"})) == (["0", "1"], ["B"])


@pytest.mark.parametrize(
    "answer", [["C", "A"], ["gold", "tin"], "A, C", "A;C", "AC", "a c", "A and C", "(A)(C)", '["A", "C"]', "gold, tin"]
)
def test_ways_to_write_several_right_choices(tmp_path, answer):
    assert only(write_jsonl(tmp_path, {"text": "?", "choices": METALS, "answer": answer})) == (METALS, ["A, C"])


@pytest.mark.parametrize(
    ("answer", "way", "message"),
    [
        ([0, 2], None, "--answer-is index0"),
        ([0, 0, 0], None, "marks no choice as right"),
        ("A, D", None, "names none of the choices"),
        ("CAB", None, "names none of the choices"),
        ("B. tin", None, "names none of the choices"),
    ],
)
def test_doubtful_sets_are_refused(tmp_path, answer, way, message):
    with pytest.raises(UsageError, match=message):
        staged(write_jsonl(tmp_path, {"text": "?", "choices": METALS, "answer": answer}), answer_is=way)


def test_several_right_choices_are_asked_for_in_every_row_and_graded_as_a_set(tmp_path):
    file = write_jsonl(tmp_path, *({"text": "?", "choices": METALS, "answer": gold} for gold in ([1], [0, 2])))
    report = convert(file, name="quiz", out=tmp_path / "out", answer_is="index0", workers=1)
    one, two = Release.open(report.out).rows("quiz_text")
    assert one["text"] == two["text"] and one["text"].endswith("<the letters of all right options>")
    assert [grade(two, f"Answer: {reply}").score for reply in ("C, A", "A", "A, B, C")] == [1, 0, 0]
    assert [grade(one, f"Answer: {reply}").score for reply in ("B", "A, B")] == [1, 0]


def test_columns_a_to_d_are_not_dropped_because_the_gold_is_wrong(tmp_path):
    with pytest.raises(UsageError, match=r"line 2: .*names none of the choices.*--choices-column ''"):
        staged(write(tmp_path, "a.csv", "question,A,B,C,answer\nRusts?,gold,iron,tin,steel\n"))


def test_wrong_choices_are_never_shown_without_the_right_one(tmp_path):
    path = write(tmp_path, "a.csv", "question,correct,wrong1,wrong2\nRusts?,iron,gold,tin\n")
    with pytest.raises(UsageError, match=r"only the wrong ones.*--answer-column"):
        staged(path)
    assert sorted(only(path, answer_column="correct")[0]) == METALS


def test_zeros_and_ones_that_are_no_scores(tmp_path):
    assert only(write_jsonl(tmp_path, {"text": "?", "options": {"A": "1", "B": "0"}})) == (["1", "0"], None)
    path = write_jsonl(tmp_path, {"text": "?", "choices": ["x", "y"], "answer": [0, 1]})
    assert only(path, answer_is="index0") == (["x", "y"], ["A, B"])
