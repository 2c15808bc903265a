"""Model-written replies in other languages, with thoughts, with listed options, and that run on."""

import pytest

from pixelworld import grade
from pixelworld.scoring.thoughts import template_opens_thoughts
from support.published import row

METALS = row("choice", "B", ["copper", "zinc", "iron", "tin"], text="Which metal is grey?")
EGGS = row("number", "24", text="How many eggs are in 4 boxes of 6?")
OPTIONS = "A. copper\nB. zinc\nC. iron\nD. tin"


def misread(one, replies):
    read = {(reply, answer): grade(one, reply).extracted for answer, some in replies.items() for reply in some}
    return {case: got for case, got in read.items() if got != case[1]}


def test_answer_words_of_other_languages():
    chosen = [
        "Antwort: B", "Die richtige Antwort ist B.", "Die Antwort lautet Option B, weil es grau ist.", "Respuesta: B",
        "La respuesta correcta es la B.", "La respuesta es la opción B porque es gris.", "Réponse : B",
        "La bonne réponse est B.", "Resposta: B", "A resposta correta é B.", "La risposta è B.", "Het antwoord is B.",
        "Odpowiedź: B", "Ответ: B", "Ответ: В", "Правильный ответ — B.", "Правильный ответ: вариант B", "Відповідь: B",
        "Cevap: B", "Doğru cevap B'dir.", "Jawaban: B", "Jawabannya adalah B.", "Đáp án đúng là B.", "Jibu: B",
        "الإجابة: B", "الإجابة الصحيحة هي B", "उत्तर: B", "सही उत्तर B है।", "উত্তর: B", "คำตอบคือ B", "ตอบ ข้อ B", "答案：B",
        "答案是B。", "正确答案为 B，因为它是灰色的。", "答案是选项B", "故选B。", "【答案】B", "答え：Ｂ",
        "正解はBです。", "答えは「B」です。", "정답: B", "정답은 B입니다.", "답은 (B)입니다.", "Απάντηση: B",
        "Răspuns: B", "**Antwort:** B", "### Respuesta\n\nB", "Svar: B", "תשובה: B", "پاسخ: B", "Antwort: zinc",
        "答案是B而不是A",
    ]  # fmt: skip
    undecided = [
        "Antwort: A oder B", "Respuesta: A o B", "答案是A或B", "Ответ: A или B", "정답은 A 또는 B입니다.",
        "Die Antwort ist nicht B.", "La respuesta no es la opción B.", "答案不是B", "정답은 B가 아닙니다.",
        "答えはBではありません。", "Ответ B неверен.", "Option B ist falsch.", "Option B passt nicht.", "选项B错误。",
        "उत्तर B नहीं है।", "Cevap B değil.",
    ]  # fmt: skip
    replies = [
        *chosen,
        *(f"Option A passt nicht.\n{reply}" for reply in chosen),
        *(f"(C) ist rostig.\n{r}" for r in chosen),
    ]
    assert (
        misread(METALS, {"B": replies, None: undecided, "A, C": ["Antwort: A und C", "答案：A、C", "答案是A和C。"]})
        == {}
    )


def test_a_phrase_after_an_answer_word():
    replies = [
        "Antwort: 서울",
        "정답은 서울입니다.",
        "答案是서울。",
        "答えは서울です。",
        "La respuesta es 서울.",
        "Ответ: «서울»",
    ]
    assert misread(row("exact", "서울"), {"서울": replies}) == {}


@pytest.mark.parametrize(
    "text", ["उत्तर प्रदेश", "Antwortschreiben", "la respuesta inmune", "analysis", "finally", "Q-tips", "답답"]
)
def test_a_word_that_only_looks_like_a_marker(text):
    assert grade(row("exact", text.upper()), text).score == 1


def test_a_reply_that_runs_on_to_a_question_of_its_own():
    starts = ["Answer: 24", "6 * 4 = 24\n#### 24", "The answer is 24.", r"So \boxed{24}.", "24", "A: 24", "6 * 4 = 24",
              "Each box holds 6. So there are 24 eggs.", "Question: How many eggs are in 4 boxes of 6?\nAnswer: 24",
              "Question: How many eggs in all?\nAnswer: 24"]  # fmt: skip
    headings = ["Question:", "Q:", "Q2.", "**Question 2:**", "Problem:", "### Problem 2\n", "[Question]", "Human:",
        "User:",
                "Frage:", "问题：", "Вопрос:", "Next question:", "<|im_end|>\n<|im_start|>user\n",
                    "<|endoftext|>"]  # fmt: skip
    rest = "A hen lays 2 eggs a day. How many in 5 days?"
    replies = [f"{a}\n\n{b} {rest}{end}" for a in starts for b in headings for end in ("\nAnswer: 10", "")]
    replies += [f"Answer: 24\n\n{rest}\nAnswer: 10", f"Answer: 24\nQuestion: {rest}\nThe answer is 10.\nQuestion: And"]
    assert misread(EGGS, {"24": replies}) == {}
    other = "Which gas do leaves take in?\nA. carbon dioxide\nB. neon\nAnswer: A"
    replies = [
        f"B\n\nQuestion: {other}",
        f"Answer: B\n\n2. {other}",
        f"The answer is (B).\nQ: {other}",
        f"B. zinc\nQ: {other}",
    ]
    assert misread(METALS, {"B": replies}) == {}
    assert grade(row("exact", "Oslo"), "Oslo\n\nQuestion: And of Italy?\nAnswer: Rome").score == 1


def test_a_question_on_the_way_to_the_answer_is_no_run_on():
    replies = [
        "Question: How many eggs are there?\nAnswer: 24",
        "Sure!\n\n**Question:** How many eggs are there?\nAnswer: 24",
        "We solve it in 2 steps.\nProblem: count the eggs.\nAnswer: 24",
        "Given: 4 boxes\nQuestion: how many eggs?\nAnswer: 24",
        "Q: How many boxes?\nAnswer: 4\nQ: How many eggs in each?\nAnswer: 6\nFinal answer: 24",
        "Answer: 20\n\nWait, did I count the last box?\nAnswer: 24",
        "Answer: 20\n\nHmm, is that the right number?\nAnswer: 24",
    ]
    assert misread(EGGS, {"24": replies}) == {}


def test_options_that_are_listed_before_one_is_chosen():
    lists = [OPTIONS, f"Options:\n{OPTIONS}", "- (A) copper\n- (B) zinc",
        "The choices are:\n* A) copper\n* B) zinc\n* C) iron",
             "**A.** copper\n\n**B.** zinc\n\n**C.** iron\n\n**D.** tin",
             "A. copper: red\nB. zinc: grey\nC. iron: rusts",
             "Let us see.\n1. (A) copper is red.\n2. (B) zinc is grey.\n3. (C) iron rusts.",
             "The options are (A) copper, (B) zinc, (C) iron and (D) tin."]  # fmt: skip
    endings = ["(B) zinc", "B", "**B. zinc**", "It is grey.\n\n(B) zinc", "It is grey.\nB.", "So it is zinc.", "zinc",
               "Answer: B", "I choose (B).", "B. zinc\n\nIt is grey."]  # fmt: skip
    chosen = [f"{listed}\n\n{ending}" for listed in lists for ending in endings]
    chosen += [
        f"{OPTIONS}\nB. zinc",
        "A. copper - incorrect\nB. zinc - correct\nC. iron - incorrect",
        "A. copper ✗\nB. zinc ✓",
    ]
    undecided = [*lists, "A. copper\nIt is red.\nB. zinc\nIt is grey.\nC. iron", f"{OPTIONS}\n\nI cannot tell."]
    later = ["- (A) copper\n- (B) zinc\n\nNeither rusts.\n\n(C) iron", f"{OPTIONS}\n\nC. iron"]
    assert misread(METALS, {"B": chosen, None: undecided, "C": later, "A": [f"{OPTIONS}\n\nA. copper"]}) == {}


def test_several_right_choices_are_a_set():
    primes = row("choice", "A, C", ["two", "four", "five"])
    same = ["A, C", "C and A", "AC", "A C", "two and five", "A. two, C. five", "(A) two and (C) five", "\n- A\n- C",
        '["A", "C"]',
            "\nA. two\nC. five", "A; C"]  # fmt: skip
    replies = [f"Answer: {answer}" for answer in same] + [
        "A. two\nC. five",
        "The answers are A and C.",
        r"\boxed{A}, \boxed{C}",
    ]
    assert misread(primes, {"A, C": replies, "A, B": ["Answer: A, B", "Answer:\nA. two\nB. four"]}) == {}
    assert [grade(primes, f"Answer: {answer}").score for answer in ("A", "A, B, C", "A or C", "C, A")] == [0, 0, 0, 1]


def test_thinking_markers():
    thought = "Perhaps the answer is 30.\nAnswer: 30"
    closed = [
        f"analysis{thought}assistantfinal24",
        f"analysis{thought}assistantcommentary to=python 30assistantanalysisSo 30.assistantfinal**24**",
        f"<|channel|>analysis<|message|>{thought}<|end|><|start|>assistant<|channel|>final<|message|>24<|return|>",
        f"<|channel>thought\n{thought}<channel|>24<turn|>",
        "<|channel>thought\n<channel|>24",
        f"{thought}<channel|>24",
        f"{thought}\n</think>\n\n24",
        "finalAnswer: 24",
        "Okay, 6 * 4 = 24. Let me check: 24 / 4 = 6. So there are 24 eggs.",
        "Okay, wait, 6 * 4.\nAnswer: 24",
        "Answer: 24\nLet me verify: 24 divided by",
        "Answer: 24\nEach box holds 6, or perhaps it is easier to",
    ]
    cut_off = [
        f"analysis{thought}",
        "analysis6 * 4 = 24.",
        "analysis\nThe answer is 24.",
        "Answer: 24\nWait, maybe I",
        "So the answer is 24. Let me double-check the",
        "Let me think. The answer is 24. Wait, no, maybe",
        f"<|channel|>analysis<|message|>{thought}",
        f"<|channel>thought\n{thought}",
        "<think>I should write <answer>24</answer>, but first",
        "Okay, let me see. 6 * 4 = 24, so the answer is 24. But wait, let me check the boxes again",
        "Thinking Process:\n1. 6 * 4 = 24.\nAnswer: 24\nWait, maybe one box is",
        "6 * 4 = 24, so the answer is 24. Wait, perhaps the",
    ]
    assert misread(EGGS, {"24": closed, None: cut_off}) == {}


def test_a_template_that_opens_thoughts_shows_in_the_replies():
    assert template_opens_thoughts(["a</think>1", "b</think>2", "c", ""])
    assert not template_opens_thoughts(["<think>a</think>1", "<think>b</think>2", "3"])
    assert not template_opens_thoughts(["a</think>1", "2", "3"])
    assert not template_opens_thoughts(["finalAnswer: 1"])


def test_an_option_that_is_called_right_in_another_language():
    chosen = ["Lösung: B", "La opción correcta es la B, zinc.", "A opção correta é B.", "Die richtige Option ist B.",
              "正确的选项是 B。", "我选择B", "الخيار الصحيح هو B", "Chọn B", "A resposta é a letra B."]  # fmt: skip
    undecided = ["B ist nicht richtig.", "B不正确。", "La opción B es incorrecta.", "Richtig ist A oder B."]
    assert misread(METALS, {"B": chosen, None: undecided}) == {}


def test_a_question_of_its_own_without_the_usual_heading():
    replies = [
        "Answer: B Question: Which gas is inert? A. neon B. oxygen Answer: A",
        "The answer is B.\n\nHere is another question:\nWhich is red?\nA. copper\nB. zinc\nThe answer is A.",
        "Answer: B\n\n### Instruction:\nName a red metal.\n### Response:\nAnswer: A",
        "Answer: B\n\n2) Name the red metal.\nA) copper\nB) zinc\nAnswer: A",
    ]
    assert misread(METALS, {"B": replies}) == {}
    assert grade(EGGS, "#### 24\nTom has 3 cats. How many legs have they?\n3 * 4 = 12\n#### 12").score == 1


def test_some_of_the_options_listed_before_one_is_chosen():
    replies = ["- (B) zinc\n- (C) iron\n\nIt rusts.\n\n(C) iron", "(A) copper\n(C) iron\n\n(C)", f"{OPTIONS}\n\n=> C",
               f"{OPTIONS}\n\nCorrect: C", "a) copper\nb) zinc\nc) iron\n\nc) iron"]  # fmt: skip
    assert misread(METALS, {"C": replies}) == {}


def test_a_reply_caught_in_a_loop_is_read_at_both_ends():
    loop = "and so on\n" * 50_000
    assert [grade(EGGS, reply).score for reply in (f"Answer: 24\n{loop}", f"{loop}Answer: 24")] == [1, 1]
