"""When two rows ask the same question."""

import unicodedata

import pytest

from pixelworld import Picture, Table, Text
from pixelworld.release.questions import Question, QuestionSet

ask = Question.of_text
CAFE = 'Zoë\'s café sells 1,200 "well-known" pies - how many are left?'
FRUIT = "Which of these is a fruit?"


@pytest.mark.parametrize(
    "other",
    [
        CAFE.upper(),
        CAFE.removesuffix("?"),
        unicodedata.normalize("NFD", CAFE),
        "Zoë\u2019s café sells 1,200 \u201cwell known\u201d pies \u2014 how\u00a0many are\u200b left\uff1f",
        f"Question:  {CAFE}\nAnswer:",
        f"{CAFE}\nThink step by step, then end with a line in this form:\nAnswer: <a number>",
        f"{CAFE}\n(A) 1\n(B) 2\nAnswer with the option's letter.",
    ],
)
def test_how_a_question_is_typed_or_asked_makes_no_difference(other):
    assert ask(other) in QuestionSet([ask(CAFE)]) and ask(CAFE) in QuestionSet([ask(other)])


@pytest.mark.parametrize(
    "pair",
    [("7+3?", "7-3?"), ("1.5", "15"), ("x = -5", "x = 5"), ("C#?", "C++?"), ("(2+3)*4", "2+3*4"), ("कि", "की")],
)
def test_signs_points_and_vowel_marks_do(pair):
    assert ask(pair[0]) not in QuestionSet([ask(pair[1])])


@pytest.mark.parametrize(
    ("choices", "answer", "same"),
    [
        (["car", "dog", "Apple."], "", True),
        (["stone", "apple"], "B", True),
        ([], "", True),
        (["pear", "car", "dog"], "A", False),
    ],
)
def test_choices_tell_questions_apart_only_where_the_words_name_no_subject(choices, answer, same):
    general = "Which of these is right?"
    test = QuestionSet(ask(words, choices=["apple", "car", "dog"], answer="A") for words in (general, FRUIT))
    assert (ask(general, choices=choices, answer=answer) in test) is same
    assert ask(FRUIT, choices=choices, answer=answer) in test


@pytest.mark.parametrize(
    ("first", "second"),
    [(Text("One."), Text("Two.")), (Table(["n"], [[1]]), Table(["n"], [[2]])), (Picture(b"1"), Picture(b"2"))],
)
def test_a_question_is_the_same_only_with_its_passage_table_or_picture(first, second):
    test = QuestionSet([ask("What is it?", [first])])
    assert ask("what is it", [first]) in test
    assert not any(one in test for one in (ask("What is it?", [second]), ask("Why?", [first]), ask("What is it?")))


def test_a_passage_may_stand_in_the_questions_own_text():
    assert ask("Passage: One.\nQuestion: Why?") in QuestionSet([ask("Why?", [Text("One.")])])
