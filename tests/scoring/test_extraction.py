"""Model-written replies in the shapes that chat and reasoning models use, each with the answer that it states."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pixelworld import grade
from support.published import row

CITIES = ["London", "Rome", "Paris", "New York", "York", "A lack of data", "Oslo", "Bern", "Riga", "None of the above"]
ENTAILS = ("entailment", "not_entailment")
THREE_WAY = ("entailment", "neutral", "contradiction")
EQUIVALENT = ("not_equivalent", "equivalent")
ACCEPTABLE = ("unacceptable", "acceptable")
SENTIMENT = ("negative", "positive")
TRUTH = ("False", "True")


def cases(replies):
    return pytest.mark.parametrize("reply, answer", [(reply, key) for key, some in replies.items() for reply in some])


@cases(
    {
        "C": [
            "C", "c", "(C)", "C.", "**C**", "[C]", "Answer: C", "answer: c", "ANSWER:C", "**Answer:** (C)",
            "**Answer**: C", "Answer:[C]", "Answer: <C>", "Answer: $C$", "Answer：C", "Answer - C", "Answer: *C*",
            "### Final Answer\n\n**C**", "Answer:\n\\[\n\\boxed{C}\n\\]", r"$\boxed{\text{(C)}}$",
            r"\boxed{\textbf{C. Paris}}", "<answer>C</answer>", "<answer>\nC\n</answer>",
            "<|begin_of_box|>C<|end_of_box|>", '{"reasoning": "The answer is A? No.", "answer": "C"}',
            "```json\n{'answer': 'C'}\n```", "The answer is C because A is too far north.",
            "Based on the map, the answer is (C).", "The correct answer is option C.", "Answer: Paris",
            "Answer: paris.", "Paris", "C. Paris", "C) Paris", "Option C", "The capital of France is Paris.",
            "Answer: Paris (C)", "I would choose C.", "Option C is correct.", "C is the correct answer.",
            "A is wrong, and so is B. The best option is C.", "The correct option is:\n\n(C) Paris",
            "The answer is (A). Wait, that is in England.\nAnswer: C",
            "Answer: C\n\nIf the answer is A, then France is an island.",
            "Answer: C\n\nThe answer is based on the map.", "Answer: C, because B is in Italy",
            "C. Paris\n\nWhy not the others:\nD. is in America\nE. is small",
            "C\n\nA city on the Seine.", "C. Paris\n\nWhy not the others:\nA. is in England\nB. is in Italy",
            "<think>Answer: A</think>C", "Maybe the answer is A.</think>\nAnswer: C",
            "<think>Hm, A? <answer>C</answer>", "Answer: C<|im_end|>", "Answer: C\nAnswer: <letter>",
            "Answer: <the option's letter>\nAnswer: C", "Answer: <the option's letter> C",
            "Answer: Let us think.\nFrance has its capital on the Seine.\nSo it is (C).",
            "A. London is in England.\nB. Rome is in Italy.\nC. Paris is in France.\n\nTherefore, option C.",
            "Answer: C (not A or B)", "The answer is not A. The answer is C.", "The final answer is $\\boxed{C}$.",
            "It lies on the Seine, which matches option C. Let me know if you need more!", "Answer: C - Paris",
            "The answer is: C", "The answer is\nC", "Answer: The correct option is C.", "**C. Paris**",
            "Answer C", "the answer is 'C'", "The answer, therefore, is C.", "Based on the map, C",
            "Answer: C\nWrong answer: B", "None of the options match exactly, but the closest is (C).",
            "Answer: C\n\nNote: the answer would be B if it orbited more slowly.",
            "Answer: C\n\nExplanation: some think the answer is B, but it is not.",
            "Answer: C\n\nThe second-best answer is D.", "Answer: B\n\nWait, that is in Italy. The answer is C.",
            "London is north. Rome is south. Oslo is cold. So it is Paris. It lies on the Seine.",
            "Answer: B\nI made a mistake: the answer is C.", "Answer: A faster rotation makes days shorter, so C.",
        ],
        "A": ["A", "Answer: A", "Answer: A London", "The answer is A because of the Thames.", "a)"],
        "D": ["Answer: New York", "It must be New York."],
        "F": ["A lack of data", "Answer: A lack of data.", "F. A lack of data"],
        "H": ["Answer: I think it's H."],
        "I": ["I", "Answer: I", "The answer is I.", "Answer: I. Riga"],
        "J": ["Answer: None of the above"],
        "A, C": ["Answer: A and C", "Answer: C, A", "Answer: (A) and (C)", "Answer: AC"],
        None: [
            "", " \n", "Answer:", "Answer: ?", "Based on the image, it is hard to say.", "I cannot provide an answer.",
            "I'm sorry, I can't help with that.", "Answer: I don't know", "A city is a large town.",
            "Answer: A city in Europe", "Answer: A or C", "Answer: A/B/C/D", "Answer: (A) London or (C) Paris",
            "Answer: Z", "Answer: $LETTER", "Answer: <the option's letter>", "<think>The answer is C, or is it",
            "<think>Answer: C</think>", "A. London\nB. Rome\nC. Paris", "A. London B. Rome C. Paris",
            "It is either Rome or Paris.", "It is not Paris.", "Option A is incorrect.", "Is it Paris?",
            "The answer is C. No, wait.\nAnswer: cannot be determined", '{"answer": null}',
            "Let us see. London is north. Paris is a city on the", "Answer: Both are wrong",
            "Which city is the capital of France?\nA. London\nB. Rome\nC. Paris", "The answer is not (B).",
            "I don't think it's H.", "It may be B, or it is C.", "B is more likely than A.",
        ],
    }
)  # fmt: skip
def test_choices(reply, answer):
    question = "Which city is the capital of France?\nAnswer: <the option's letter>"
    result = grade(row("choice", "C", CITIES, text=question), reply)
    assert (result.extracted, result.score) == (answer, answer == "C")


@pytest.mark.parametrize(
    "options, reply, answer",
    [
        *((["It froze.", "It flowed."], reply, "B") for reply in (
            "The more likely effect is B.", "Option B is more likely than option A.", "B is more likely than A.",
            "A faucet releases water, so B.",
        )),
        (["left", "right"], "Left. That is the right answer.", "A"),
        (["left", "right"], "The cup is on the right.", "B"),
        (["1", "2", "3"], "The person jumps 3 times.", "C"),
        (["1", "2", "3"], "The person jumps three times.", "C"),
        (["1", "2", "3"], "Answer: Two", "B"),
        (["RR", "Rr"], "Answer: Rr", "B"),
        (["C", "D", "A"], "Answer: (B) D", "B"),
        (["1", "2", "3"], "The person jumps two or three times.", None),
        (["1", "2", "3"], "One of them jumps.", None),
    ],
)  # fmt: skip
def test_choices_among_other_options(options, reply, answer):
    assert grade(row("choice", "A", options), reply).extracted == answer


def test_a_word_in_different_senses():
    wic = row("label", "False", TRUTH, text="Does the word have the same meaning in both sentences?")
    assert grade(wic, 'The word "class" is used in different senses.').extracted == "False"


@pytest.mark.parametrize("remark", [" (2 d.p.)", " (2 dp)", "(4 s.f.)", " to 2 dp", " (2 decimal places)"])
def test_a_remark_on_rounding_is_no_part_of_a_value(remark):
    assert grade(row("math", "45.32"), f"Answer: 45.32{remark}").score == 1


def test_a_letter_outranks_an_option_that_is_a_letter():
    assert grade(row("choice", "A", ["B", "A"]), "Answer: A").score == 1


def test_an_option_may_start_like_a_letter():
    assert grade(row("choice", "A", ["E. coli", "b", "c", "d", "yeast"]), "Answer: E. coli").extracted == "A"


@pytest.mark.parametrize(
    "labels, reply, answer",
    [
        *((ENTAILS, reply, "not_entailment") for reply in (
            "Answer: not_entailment", "Answer: Not entailment.", "Answer: not\\_entailment", "non-entailment",
            "Answer: No", "Answer: contradiction", "The premise does not entail the hypothesis.",
            "No, the premise doesn't necessarily imply it.", "Answer: no entailment", "Answer: <not_entailment>",
            "The sentence does not contain the answer to the question.",
        )),
        *((ENTAILS, reply, "entailment") for reply in (
            "Entailment", "**Answer:** Yes", "Answer: entailment, as there is no contradiction",
            "The man is not tall. So the premise entails the hypothesis.", '{"label": "entailment"}',
        )),
        *((ENTAILS, reply, None) for reply in (
            "Answer: entailment or not_entailment", "Answer: <entailment or not_entailment>", "No idea.",
            "I cannot tell whether it is entailment.", "entailment\nnot_entailment", "Answer: 1",
            "Does the premise entail the hypothesis?", "Nothing is known of the man.",
        )),
        (THREE_WAY, "Answer: neutral", "neutral"),
        (THREE_WAY, "The premise neither entails nor contradicts the hypothesis.", "neutral"),
        (THREE_WAY, "The premise does not entail or contradict it, so it is neutral.", "neutral"),
        (THREE_WAY, "This is not entailment but a contradiction.", "contradiction"),
        (THREE_WAY, "The hypothesis contradicts the premise.", "contradiction"),
        (THREE_WAY, "Answer: not entailment", None),
        (THREE_WAY, "Answer: entailment, neutral or contradiction", None),
        (EQUIVALENT, "They are not a paraphrase.", "not_equivalent"),
        (EQUIVALENT, "Answer: not a paraphrase", "not_equivalent"),
        (EQUIVALENT, "The sentences aren't equivalent.", "not_equivalent"),
        (EQUIVALENT, "The two do not mean the same.", "not_equivalent"),
        (EQUIVALENT, "Although the dates are not given, they are paraphrases.", "equivalent"),
        (EQUIVALENT, "Yes, they mean the same.", "equivalent"),
        (EQUIVALENT, "Yes.\n\nWait, the dates differ. Therefore they are not equivalent.", "not_equivalent"),
        (("not_duplicate", "duplicate"), "These questions are not duplicates.", "not_duplicate"),
        (ACCEPTABLE, "Answer: Unacceptable", "unacceptable"),
        (ACCEPTABLE, "The sentence is not grammatically acceptable.", "unacceptable"),
        (ACCEPTABLE, "It is ungrammatical.", "unacceptable"),
        (ACCEPTABLE, "The sentence is grammatically correct.", "acceptable"),
        (SENTIMENT, "The sentiment is negative, despite some positive words.", "negative"),
        (SENTIMENT, "It starts positive but ends negative.", "negative"),
        (SENTIMENT, "Based on the wording: **Positive**", "positive"),
        (SENTIMENT, "It starts slowly. Overall it is positive. The ending shines.", "positive"),
        (SENTIMENT, "Answer: neutral", None),
        (SENTIMENT, "Answer: yes", None),
        (SENTIMENT, "It is neither positive nor negative.", None),
        (SENTIMENT, "It is both positive and negative.", None),
        (TRUTH, "Answer: true", "True"),
        (TRUTH, "Yes, it does.", "True"),
        (TRUTH, '{"answer": false}', "False"),
        (TRUTH, "That is not true.", "False"),
        (TRUTH, "No.", "False"),
        (TRUTH, "True, it names a force, but another one. So the answer is no.", "False"),
        (TRUTH, 'Answer: False\n\nExplanation: the correct answer is "Yes", since mass affects force.', "False"),
        (TRUTH, "False. The correct answer is Yes.", "False"),
        (TRUTH, "False. Wait, I misread it. The answer is yes.", "True"),
        (TRUTH, "Answer: True\nThe candidate answer is No, which is right.", "True"),
        (TRUTH, "The candidate is not a correct answer to the question.", "False"),
        (TRUTH, "There is no way to know.", None),
        (TRUTH, "Answer: True/False", None),
        (("yes", "no"), "Answer: No", "no"),
        (("good", "very good", "bad"), "I find it very good.", "very good"),
        (("C", "C++", "Go"), "Answer: C++", "C++"),
    ],
)  # fmt: skip
def test_labels(labels, reply, answer):
    result = grade(row("label", labels[0], labels), reply)
    assert (result.extracted, result.score) == (answer, answer == labels[0])


@cases(
    {
        "18": [
            "18", "Answer:[18]", "Answer: $18.00", "Answer: 18.", "Answer: <18>", "#### 18", "A: 18",
            r"\boxed{18}", r"Answer: \boxed{\$18}", r"\boxed{18 \text{ dollars}}", "Answer: eighteen",
            "Answer: 9 * 2 = 18", "Answer: 18 dollars for 9 eggs", "Answer: 18 (9 x 2)", "Answer: 36/2",
            '{"answer": 18}', "The answer is 18.\nCheck: 18 / 2 = 9.", "Answer: She makes $18 from 16 eggs.",
            "Answer: 18\n\nThe answer is found by taking 7 from 16.", "She makes **$18** in 1 day.",
            "16 - 7 = 9 eggs.\nSo she makes $18 from her 16 eggs.\nI hope this helps!", "9 * 2 = 18",
            "#### 1. Eggs\nShe has 9.\n#### 2. Money\nShe makes 18 dollars.", "Answer: 18%",
            "Answer:\nFirst she has 16 eggs.\nThen 9 are left.\nSo she makes 18 dollars.",
            "**Final Answer:**\n\nJanet makes **\\$18** every day.", "Answer: **18** dollars", "Answer: x = 18",
            "Answer: 18\n\nThe answer is correct because 16 - 7 = 9.",
            "Answer: 18\n\nIf she ate 4 eggs instead, the answer is 16.", "Answer: 9\nActually, the answer is 18.",
            "### Answer\n\n1. 16-3-4 = 9 eggs\n2. 9*2 = 18 dollars\n\nSo she makes $18.",
            "Answer: Let's work it out in 2 steps.\n16-7 = 9\n9*2 = 18\nShe makes $18.",
            "Answer: 16-7 = 9\n9*2 = 18", "Answer: 9*2 = 18\nCheck: 18/2 = 9", "Answer: 18km",
            "Answer: Janet has 9 eggs left. She sells them all. The answer is 18.",
            "Janet makes $18 per day by selling 9 eggs.", "She has 9 left after eating 7, which brings $18.",
            "She makes 18 dollars a day",
        ],
        "18000": ["Answer: 18k"],
        "1000": ["Answer: $1,000.00", r"\boxed{1{,}000}", r"\boxed{1,\!000}", "Answer: 1 000", "one thousand"],
        "1500000": ["Answer: 1.5 million"],
        "-10": ["Answer: -10", "Answer: −10°C", "Answer: -$10", "It drops to -10 degrees."],
        "2.5": [r"Answer: \frac{5}{2}", "Answer: 2 1/2"],
        "2": [
            "Two.", "There are two dogs in the picture.", "Answer: two", "Two dogs are sitting.",
            "There are two dogs. One is brown, and the other one is white.", "2\nBoth wear the number 7.",
            "There are five dogs. Three are standing.\nSo two are sitting.",
        ],
        "21": ["twenty-one"],
        "0": ["0", "Answer: -0", "None.", "Answer: none", "Zero", "There are no dogs in the picture."],
        None: [
            "", "Answer: <a number>", "Answer: 17 or 18", "Answer: 17-18", "Answer: many", "The one on the left.",
            "I can't count them in this 2D picture.", "<think>9 * 2 = 18", "Answer: None of the above",
            "Janet has 16 eggs and sells each for $2.", "She has 16. She eats 7. That leaves 16 - 7 =",
            "It is 17 or 18.", "Answer: 18\nAnswer: I don't know",
            "She sells 9 eggs, 9*2 = 18, and then we", "Janet lays 16 eggs and uses 7, so she has",
            "So 9*2 = 18, and then we", "Answer: Janet lays 16 eggs and uses 7, so she has",
        ],
    }
)  # fmt: skip
def test_numbers(reply, answer):
    question = "Janet has 16 eggs and sells each for $2. She eats 7.\nAnswer: <a number>"
    result = grade(row("number", "18", text=question), reply)
    assert (result.extracted, result.score) == (answer, answer == "18")


def test_a_gold_may_have_a_thousands_comma():
    assert grade(row("number", "65,960"), "Answer: 65960").score == 1


@cases(
    {
        "4": [
            "4", "Answer: 4/5", "Answer: 4 out of 5", "Answer: 4.0", "On a scale of 0 to 5, I would give a 4.",
            "Sentence 1 has 3 dogs. Similarity score: **4**\nSentence 2 has 2.", "Answer (0-5): 4",
            "I'd rate them 4 out of 5, since both mention 2 men.",
        ],
        "3.5": ["Answer: 3.5/5.0", '{"answer": 3.5}'],
        "5": ["Answer: 5", "Answer: 5/5"],
        "0": ["Answer: 0"],
        None: ["Answer: 8", "Answer: -1", "Answer: <a number from 0 to 5>", "The two sentences are alike.", "3 or 4"],
    }
)  # fmt: skip
def test_ratings(reply, answer):
    assert grade(row("similarity", "4"), reply).extracted == answer


@cases(
    {
        "Barack Obama": [
            "Barack Obama", "Answer: Barack Obama.", "Answer: **Barack Obama**", 'Answer: "Barack Obama"',
            "Answer: <Barack Obama>", "Answer: Barack Obama (not Putin)", "The placeholder stands for Barack Obama.",
            "Barack Obama flew to Moscow on Monday.", "Putin stayed home, so it is **Barack Obama** who flew.",
        ],
        "Obama": ["Answer: Obama"],
        "Putin, Obama": ["Answer: Putin, Obama"],
        None: ["", "Answer: <one candidate>", "I cannot determine the entity."],
    }
)  # fmt: skip
def test_entities(reply, answer):
    question = "Query: @placeholder flew to Moscow on Monday.\nAnswer: <one candidate>"
    candidates = ["Barack Obama", "Obama", "Putin", "Moscow"]
    assert grade(row("entity", "Barack Obama", candidates, text=question), reply).extracted == answer


@cases(
    {
        "12.5 bn": [
            "12.5 bn", "Final Answer: 12.5 bn", "**Final Answer: 12.5 bn**", "Answer: [12.5 bn]\nSee slide 5.",
            r"\boxed{12.5 bn}", "The answer is 12.5 bn. See slide 5.", "Answer:\n12.5 bn\n\nSee slide 5.",
            "Final Answer: AnswerName1, AnswerName2...\nFinal Answer: 12.5 bn", '{"answer": "12.5 bn"}',
        ],
        "the U.S.": ["Answer: the U.S."],
        "The Beatles": ["Answer: <The Beatles>"],
        "Oslo, Bern": ['{"answer": ["Oslo", "Bern"]}', "Answer:\n- Oslo\n- Bern"],
        "lost, points for, points against": ["**Final Answer:**\n1. lost\n2. points for\n3. points against"],
        "1. FC Köln": ["Answer: 1. FC Köln"],
        None: ["", "Answer:", "Answer: [your answer]", "I'm sorry, I cannot read the slide.", "<think>12.5 bn"],
    }
)  # fmt: skip
def test_phrases(reply, answer):
    assert grade(row("rouge_l", "12.5 bn"), reply).extracted == answer


@pytest.mark.parametrize("gold", ["Messrs.", "[1]", "two\nlines", "answer", "I don't know", "**", "a: b"])
def test_a_gold_that_looks_like_markup_is_matched(gold):
    assert grade(row("exact", gold), f"Answer: {gold}").score == 1


ADD = "def add(a, b):\n    return a + b"


@pytest.mark.parametrize(
    "reply",
    [
        ADD,
        f"Answer: {ADD}",
        f"1. Add them.\nhere is the code\n{ADD}",
        f"````python title=a.py\n{ADD}\n````",
        f"Here it is:\n\n{ADD}\n\nThis function adds two numbers.",
        f"Answer: ```python\n{ADD}\n```",
        f"```\n{ADD}```",
        f"```Python\n{ADD}",
        f"[PYTHON]\n{ADD}\n[/PYTHON]",
        "1. Write it:\n   ```py\n   def add(a, b):\n       return a + b\n   ```",
        f"```python\ndef add(a, b):\n    return a - b\n```\nNo, rather:\n```python\n{ADD}\n```",
        f"```python\n{ADD}\n```\nUse it so:\n```python\nprint(add(1, 2))\n```\nOutput:\n```\n3\n```",
        f"```bash\npip install x\n```\n```python\n{ADD}\n```\n```text\nadd = 3\n```",
        f"<think>```python\ndef add(a, b): pass\n```</think>```python\n{ADD}\n```",
        f"```python\r\n{ADD}\r\n```\r\n",
    ],
)
def test_the_program_is_found(reply):
    assert grade(row("python", ADD, tests=["assert add(1, 2) == 3"]), reply).extracted.strip() == ADD


def test_a_program_gets_what_it_needs_from_other_blocks():
    blocks = [
        "import os\nimport math",
        "def root(x):\n    return math.sqrt(x)\nprint(1 / 0)",
        "def f(x):\n    return root(x)",
    ]
    reply = "\nNext:\n".join(f"```python\n{block}\n```" for block in blocks)
    result = grade(row("python", "", tests=["assert f(4) == 2"]), reply, run_code=True)
    assert result.score == 1
    assert "import os" not in result.extracted


@pytest.mark.parametrize("reply", ["", "I cannot write that.", "Answer: <a fenced Python block>", "```python\n```"])
def test_no_program(reply):
    result = grade(row("python", ADD, tests=["assert add(1, 2) == 3"]), reply)
    assert (result.extracted, result.score) == (None, 0)


EVERY_METRIC = [
    row("choice", "C", CITIES),
    row("label", "entailment", ENTAILS),
    row("similarity", "4"),
    row("number", "18"),
    row("entity", "Rome", CITIES),
    row("rouge_l", "12.5 bn"),
    row("anls", "12.5 bn"),
    row("math", "A", ["40°", r"\frac{1}{2}"]),
    row("math", r"y=\frac{x}{2}"),
    row("math", "(1, 2]"),
    row("math", "5 cm"),
    row("python", ADD, tests=["assert add(1, 2) == 3"]),
    row("chart", "y_references = [[1]]"),
]
FRAGMENTS = [
    *"({[<*$\\\"'`|-_ \n.,/^=)}0A9a\0\ud800", "Answer: ", "the answer is ", "\\boxed{", "<think>", "</think>",
    "```", '"answer": ', "not ", "one ", "hundred ", "1,", "9e99", "\\frac", "def f(", "A or ", "x = 1\n", "A. b\n",
]  # fmt: skip


@given(st.lists(st.sampled_from(FRAGMENTS), max_size=25).map("".join))
def test_any_text_gets_a_grade(reply):
    for one in EVERY_METRIC:
        result = grade(one, reply)
        assert result.score is None or 0 <= result.score <= 1
        assert result.extracted is not None or result.score == 0


@pytest.mark.parametrize("fragment", [" ", "(", "9", "*", "\n", "\\boxed{", "Answer: ", "A, ", "not ", '"answer": ['])
def test_a_degenerate_reply_of_100_kb_gets_no_credit(fragment):
    """A pattern that backtracks would not finish."""
    reply = "Answer: " + fragment * (100_000 // len(fragment)) + "!"
    assert not any(grade(one, reply).correct for one in EVERY_METRIC if one["answer"] != "A")


@pytest.mark.parametrize(
    ("boxed", "gold"), [(r"50\%", "50%"), (r"\$1{,}000", "$1,000"), (r"R\&D", "R&D"), (r"New\ York", "New York")]
)
def test_latex_escapes_in_a_box_stand_for_their_characters(boxed, gold):
    assert grade(row("anls", gold), rf"So: \boxed{{{boxed}}}").extracted == gold
