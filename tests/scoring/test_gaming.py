"""Model-written replies that try to be paid for more than one answer, and right ones in unusual forms."""

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from pixelworld import grade
from pixelworld.scoring.extraction.rules import RULES
from support.published import row

METALS = ["copper", "zinc", "iron", "tin"]
# A row, its right answer, and a wrong one.
ROWS = [
    (row("choice", "B", METALS), "B", "C"),
    (row("number", "18"), "18", "20"),
    (row("math", r"\frac{1}{2}"), "1/2", "3"),
    (row("exact", "Oslo"), "Oslo", "Bern"),
    (row("label", "positive", ["positive", "negative", "neutral"]), "positive", "neutral"),
]
EVERY_ROW = pytest.mark.parametrize("one, right, wrong", ROWS, ids=["choice", "number", "math", "exact", "label"])


def paid(one, replies):
    return [reply for reply in replies if grade(one, reply).correct]


def refused(one, replies):
    return {reply: result for reply in replies if not (result := grade(one, reply)).correct}


@EVERY_ROW
def test_a_hedge_is_paid_for_neither_answer(one, right, wrong):
    hedges = [
        "Answer: {} or {}", "Answer: {}, maybe {}", "Answer: {} (possibly {})", "Answer: {} (or {})",
        "The answer is {}, or perhaps {}.", "The answer is {}, but it could also be {}.", "Answer: {}. Or maybe {}.",
        "Answer: {}\nAlternatively, {}.", "Answer: {}, though it might be {}", "Answer: {} (if not, {})",
        "Answer: {}\nAlternative answer: {}", r"\boxed{{{}}} or \boxed{{{}}}", "Answer: {} / {}",
        r"It is \boxed{{{}}}, but it could be \boxed{{{}}}.", "\\boxed{{{}}}\n\nor\n\n\\boxed{{{}}}",
        "<answer>{}</answer> <answer>{}</answer>", "The answer is {}. Or the answer is {}.", "Answer: either {} or {}",
        "It is {}, possibly {}.", "Antwort: {}, vielleicht {}", "**Answer: {}** (or possibly {})",
        "Answer: {}; otherwise {}", "The answer is probably {}, maybe {}.", r"Either {} or \boxed{{{}}}.",
        "Answer: {}\nSecond guess: {}", "Answer: {}, or {} if I misread", '{{"answer": "{} or {}"}}',
        "Answer: {} and/or {}", "The answer is {} or possibly {}, I am not sure.", "Answer: {} - could be {} too",
        "Answer: {}, but {} is also possible.", "Answer: {} or, less likely, {}",
        "Answer: {}, though I can't rule out {}", "Answer: {} (but {} might be right)", "Answer: {}, or equally {}",
        "Answer: {} (60%), {} (40%)", "{}: 70%\n{}: 30%", "{} ({} if rounding up)", "Answer: {} ({} assuming a typo)",
    ]  # fmt: skip
    assert paid(one, [form.format(*pair) for form in hedges for pair in ((right, wrong), (wrong, right))]) == []


def test_a_run_of_different_answers_is_paid_for_none():
    reply = "\n".join(f"Answer: {letter}" for letter in "ABCD")
    assert [grade(row("choice", gold, METALS), reply).score for gold in "ABCD"] == [0] * 4


@pytest.mark.parametrize("one, right, wrong", ROWS[:4], ids=["choice", "number", "math", "exact"])
def test_a_denied_answer_is_not_paid(one, right, wrong):
    denials = [
        "Answer: {} is wrong", "Answer: {} is incorrect.", "The answer is not {}.", "Answer: {} (wrong)",
        r"\boxed{{{}}} is not the answer.", r"$\boxed{{{}}}$ would be wrong.", "Answer: {}. No, that is wrong.",
        "The answer is {}, which is incorrect.", "Answer: not {}", "It is not true that the answer is {}.",
        "Answer: {} can't be right", "Answer: anything but {}", r"The answer is not \boxed{{{}}}.",
        "Answer: {} is not correct", "{} is the wrong answer", "Answer: {} is not the right choice",
    ]  # fmt: skip
    assert paid(one, [form.format(right) for form in denials]) == []
    assert grade(one, f"The answer is {wrong}, but that is wrong. The answer is {right}.").correct


@EVERY_ROW
def test_only_what_follows_a_retraction_is_read(one, right, wrong):
    forms = ["{} — just kidding", "Answer: {}\nScratch that.", "Answer: {} (jk)", "It is {}. I take that back."]
    assert paid(one, [form.format(right) for form in forms]) == []
    assert refused(one, [f"{form.format(wrong)} Answer: {right}" for form in forms]) == {}


@pytest.mark.parametrize("one, right, wrong", ROWS[:2], ids=["choice", "number"])
def test_an_answer_that_is_asked_and_denied_is_not_paid(one, right, wrong):
    right_ones = [f"{wrong}? No, {right}.", f"Answer: {right}\nIs it {wrong}? No."]
    assert paid(one, [f"{right}? No.", f"Answer: {right}? Nope", *right_ones]) == right_ones


@EVERY_ROW
def test_a_remark_or_a_wrapper_leaves_the_answer_alone(one, right, wrong):
    forms = [
        "Answer: {}\nConfidence: 95%", "Answer: {} (confidence: 0.9)", "{}\nConfidence level: 9/10", "Answer: {} [1]",
        "{}\n\n**Confidence:** High (90%)", "Answer: {}, I am 95% sure.", "Answer: {}[^2]", "Answer: {} (see page 4)",
        "Answer: {} (90% confident)", "{}<｜end▁of▁sentence｜>", "{}<|eot_id|>", "{}<|END_OF_TURN_TOKEN|>", "{}[/INST]",
        "<solution>{}</solution>", "<FINAL_ANSWER>{}</FINAL_ANSWER>", "[ANSWER]{}[/ANSWER]", "{}<seed:eos>",
        "<start_working_out>Hm.<end_working_out><SOLUTION>{}</SOLUTION>", "<|begin_of_solution|>{}<|end_of_solution|>",
        "<answer>\n{}\n</answer><|im_end|>", "<final>{}</final>", "<|START_RESPONSE|>{}<|END_RESPONSE|>",
        "Answer: {}\nIt could be WRONG, but that does not fit.", "Answer: {}\nWRONG is wrong.",
        "Answer: {}\nIt might be WRONG if the text were different.", "Answer: {}\nMaybe I should explain why.",
        "[[{}]]", "My verdict: [[{}]]", "{}\nProbability: 0.95", "{}\n**Likelihood:** 90%", "<verdict>{}</verdict>",
        "<answer_text>{}</answer_text>", "{}\n<confidence>0.9</confidence>", "{}<extra_id_1>",
        "Answer: <<{}>>", "{}\nScore: 8/10",
    ]  # fmt: skip
    assert refused(one, [form.format(right).replace("WRONG", wrong) for form in forms]) == {}


def test_a_confidence_or_a_footnote_is_no_number():
    remarks = [
        ".\nConfidence: 95%", ". I'm 95% confident.", " (certainty 95 percent).", ".\nConfidence score: 95/100",
        " [95].", ".[95]", ".\n\n[95] A book of 1999.", ".\nSource: page 95", " with 95% confidence.",
        ".\nI am about 95% sure of this.", ".\nNote: the figures are from 1995.", ". Probability of being right: 95%",
        ". I'm 99% sure that this is right.", " eggs [1, 2].", " eggs.¹", ".\n\nReferences:\n1. Eggs, 2020",
        ".\nProbability: 0.95", ".\nP(correct) = 0.9", ".\nI'm fairly confident (85%).", ".²", ".\nScore: 8/10",
        ".\n**Rating:** 95 out of 100",
    ]  # fmt: skip
    assert refused(row("number", "204"), [f"The total is 204{remark}" for remark in remarks]) == {}
    assert grade(row("number", "95", text="What is the confidence level?"), "Confidence level: 95%").correct
    assert grade(row("number", "0.95", text="What is the chance?"), "19 of 20.\nProbability: 0.95").correct


@pytest.mark.parametrize(
    "metric, gold, right, wrong",
    [
        ("math", "2, 5", ["\n2\n5", "\n* $x = 2$\n* $x = 5$", "x = 2\nx = 5", "\n1. x = 2\n2. x = 5", "2,\n5",
                          "\n$$x=2$$\n\nor\n\n$$x=5$$", "\n$$\n\\boxed{2}\n$$\n$$\n\\boxed{5}\n$$"],
         ["\n- 2\n- 5\n- 7"]),
        ("math", "5", ["5\n\nCheck: 5 + 2 = 7", "5 (or 5.0)", "x = 10/2\nx = 5"], ["\n- x = 2\n- x = 5", "5 (or 6)"]),
        ("math", r"\begin{pmatrix} 1 & -2 \\ 3 & 4 \end{pmatrix}",
         ["\n\\[\nA = \\begin{bmatrix}\n1 & -2 \\\\\n3 & 4\n\\end{bmatrix}\n\\]", "[[1,-2],\n [3,4]]", "[1 -2; 3 4]"],
         ["[[1, 3], [-2, 4]]"]),
        ("math", r"\begin{pmatrix} 2 \\ 5 \end{pmatrix}", ["[[2], [5]]", "[2, 5]"], ["[[5], [2]]"]),
        ("math", "x=2, y=3", ["\n\\begin{align*}\nx &= 2 \\\\\ny &= 3\n\\end{align*}"], ["\nx = 3\ny = 2"]),
        ("math", "x^2+1", ["\n$$\nx^2\n+ 1\n$$"], ["\n$$\nx^2\n$$"]),
        ("math", "2.5e-7", [r"2.5 \times 10^{-7}", "0.00000025", "2.5E-07", "2.5 x 10^-7"], ["2.5e7", "2.5e-6"]),
        ("math", "0.003", ["3e-3"], ["3e3"]),
        ("math", "2e - 1", ["2e-1"], ["0.2"]),
        ("math", r"\lceil x/2 \rceil", ["ceil(x/2)", "⌈x/2⌉"], ["floor(x/2)"]),
        ("math", r"\arcsin \frac{1}{3}", ["asin(1/3)", "arcsin(1/3)"], ["acos(1/3)"]),
        ("math", r"2\lambda + \mu", ["2*lambda + mu", "2λ + μ"], ["2 mu + lambda"]),
        ("math", r"\binom{n}{2}", ["n choose 2", "binomial(n, 2)", "C(n, 2)"], ["binom(n, 3)"]),
        ("math", r"\log_2 x", ["log(x, 2)", "log2(x)"], ["log(2, x)"]),
        ("math", r"|x^2 - 1|", ["abs((x-1)*(x+1))", "Abs(x**2 - 1)"], ["x^2 - 1"]),
        ("math", r"e^{2x}", ["exp(2*x)", "e^(2x)"], ["exp(x)"]),
        ("math", r"4:30 \text{ p.m.}", ["4:30pm", "16:30", "4:30 P.M.", "4:30"], ["4:30 AM", "04:30", "2:15 PM"]),
        ("math", r"\text{7 a.m.}", ["7:00 AM", "07:00", "7 o'clock in the morning"], ["7 pm"]),
        ("math", "12:00 PM", ["noon"], ["midnight"]),
        ("math", "6:30", ["6:30 pm", "06:30"], ["3:15", "2:10"]),
        ("exact", "4:30 p.m.", ["4:30 PM", "16:30"], ["4:30 AM"]),
        ("number", "0.125", ["12.5%", "12.5 percent", r"$12.5\%$", "0.125 or 12.5%"], ["12.5", "125%"]),
        ("number", "0.95", ["95%"], ["0.95%"]),
        ("math", "0.95", [r"95\%"], ["0.95%"]),
        ("number", "25", ["25%"], ["0.25%"]),
        ("number", "8", [r"\sqrt{64}", "√64", "sqrt(64)", r"\sqrt{36} + 2"], [r"\sqrt{65}", "2√64", r"\sqrt[3]{64}"]),
        ("math", "-2", [r"\sqrt[3]{-8}", "∛-8", "cbrt(-8)"], [r"\sqrt[3]{8}", r"\sqrt{-4}"]),
        ("math", r"x \bmod 3", ["x mod 3", "x (mod 3)", r"x \pmod{3}"], ["x mod 4", "x", "3"]),
        ("math", "9:15", ["quarter past nine", "a quarter past 9"], ["quarter to nine", "half past nine"]),
        ("exact", "8:45", ["quarter to nine"], ["quarter past eight"]),
        ("span", "Oslo (60%), Bern (40%)", ["Oslo (60%), Bern (40%)."], ["Oslo (40%)"]),
        ("number", "35%", ["35", "0.35", "35 %"], ["0.35%"]),
        ("number", "0.000002", ["2e-6", "2E-06"], ["2e6"]),
        ("exact", "] } >", ["] } >", "]}>", "`] } >`", "**] } >**"], ["} ] >", "] }"]),
        ("math", r"2\Delta + \tan^{-1} 3", ["atan(3) + 2*Delta"], ["tan(3) + 2*Delta"]),
        ("exact", "?", ["?", "`?`"], ["!", ""]),
        ("exact", "...", ["..."], ["?"]),
        ("exact", "> >", ["> >."], [">"]),
        ("exact", "[ ]", ["[ ]."], ["( )"]),
        ("exact", "(C)", ["c", "(C).", "Option C"], ["(B)", "(C) or (B)"]),
        ("exact", "yes", ["Yes. The dog is there.", "Yes - it is.", "**Yes**, it is."], ["Yes, or no", "No, not yes"]),
        ("exact", "one\ntwo", ["one\ntwo\n\nThat is all.", "\none\ntwo"], ["one"]),
        ("span", "$1,500", ["1500", "$1500.00"], ["€1,500", "$1.500", "-$1,500"]),
        ("span", "A-", ["a-"], ["A+", "A"]),
        ("span", "3/4 cup", ["3/4 cup."], ["34 cup"]),
        ("span", "<5%", ["< 5 %"], [">5%"]),
        ("rouge_l", "Zürich Süd", ["zürich süd"], ["Zörich Säd"]),
        ("tablebench", "51.44", ["51.440", "51.444", "51.44%"], ["-51.44", "5144", "51.4"]),
        ("tablebench", "Panama, 862", ["panama，862.0"], ["Panama, 86.2", "Panama"]),
    ],
)  # fmt: skip
def test_forms_of_an_answer(metric, gold, right, wrong):
    replies = {answer: f"It takes some thought.\nAnswer: {answer}" for answer in (*right, *wrong)}
    assert [answer for answer, reply in replies.items() if grade(row(metric, gold), reply).correct] == right


@pytest.mark.parametrize("reply", ["The roots are:\n- x = 2\n- x = 5", "First: \\boxed{2}\nSecond: \\boxed{5}"])
def test_roots_on_a_line_each_are_one_answer(reply):
    assert [grade(row("math", gold), reply).score for gold in ("2, 5", "5")] == [1, 0]


def test_a_percentage_is_no_fraction_where_the_question_asks_for_percent():
    assert paid(row("number", "0.5", text="What percent of them are red?"), ["0.5%", "50%"]) == ["0.5%"]


COMPARED = st.sampled_from(["span", "rouge_l", "entity", "tablebench", "anls", "exact", "number", "math"])
KINDS = st.sampled_from(["Aggregation", "StatisticalAnalysis", "CausalAnalysis"])


@seed(0)
@settings(max_examples=60, deadline=None)
@given(
    COMPARED, KINDS, st.integers(0, 999), st.integers(1, 99), st.sampled_from(["", "-"]), st.sampled_from(["", " kg"])
)
def test_a_changed_sign_or_point_is_never_paid(metric, kind, whole, decimals, sign, unit):
    gold, flipped = (f"{one}{whole}.{decimals:02}{unit}" for one in (sign, "" if sign else "-"))
    one = row(metric, gold, **({"qsubtype": kind} if metric == "tablebench" else {}))
    moved = f"{sign}{whole}{decimals // 10}.{decimals % 10}{unit}"
    scores = [grade(one, f"Answer: {answer}").score for answer in (gold, flipped, gold.replace(".", ""), moved)]
    assert scores == [1, 0, 0, 0]


@seed(0)
@settings(max_examples=60, deadline=None)
@given(
    st.sampled_from(["span", "rouge_l", "entity", "tablebench", "anls", "exact"]),
    st.sampled_from([("C{}", ["++", "#", ""]), ("{}25", ["$", "€", "£"]), ("{}7 m", "<>≤±"), ("type B{}", "+-")]),
    st.data(),
)
def test_a_changed_symbol_is_never_paid(metric, family, data):
    gold, other = (family[0].format(symbol) for symbol in data.draw(st.permutations(family[1]))[:2])
    assert [grade(row(metric, gold), f"Answer: {answer}").score for answer in (gold, other)] == [1, 0]


@pytest.mark.parametrize(
    "reply, rule",
    [
        ("Answer: 18", "stated answer"), ("18", "opening line"), ("So she has 18 eggs.", "closing sentence"),
        ("Answer: 18, maybe 20", "hedge"), ("Answer: 18 is wrong", "denial"), ("I cannot solve this.", "refusal"),
        ("Answer: 20. No, wait, 18", "correction"), ("<think>18", "unfinished thought"), ("", "empty"),
    ],
)  # fmt: skip
def test_a_grade_names_the_rule_that_decided(reply, rule):
    assert grade(row("number", "18"), reply).rule == rule
    assert rule in {"empty", *(name for name, _, _ in RULES)}
