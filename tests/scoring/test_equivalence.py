import json
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from pixelworld import grade
from pixelworld.scoring.maths import algebra
from pixelworld.scoring.metrics import TOO_SLOW
from support.published import row

# A gold in one of MathVerse's forms, answers that equal it, and answers that do not.
CASES = [
    (
        r"Volume $=12.57 \mathrm{~cm}^{3}$",
        ["12.57", "12.57 cm³", r"4\pi", "V ≈ 12.566 cubic cm"],
        ["12.6", "12.57 m^3"],
    ),
    (r"Area $=16 \pi \mathrm{cm}^{2}$", ["16π", "50.27 cm^2", "16*pi square centimetres"], ["16", "50", r"8\pi"]),
    ("3.2 m", ["320 cm", "3.20 metres", "16/5"], ["3.2 cm", "32", "-3.2"]),
    ("2500", ["2,500", "$2500", "x = 2500", "2500 people"], ["250", "2501"]),
    ("7", ["7.0", "seven", r"\sqrt{49}", "14/2"], ["7.3", "7x", "7 or 8", "77"]),
    (r"\frac{3\sqrt{2}}{2}", ["3√2/2", r"\dfrac{3}{\sqrt2}", "2.12", "3*sqrt(2)/2"], ["2.1", r"3\sqrt{2}"]),
    (r"$-\frac{3}{4}$", ["-0.75", r"\frac{-3}{4}", "−3/4"], ["3/4"]),
    (r"48^\circ ", ["48", "48°", "48 degrees", r"\angle ABC = 48^{\circ}"], ["42°"]),
    ("118掳T", ["118°", "118° T", "S 62° E"], ["N 62° E"]),
    (r"N 20° W", ["N20°W", "340°"], ["N 20° E", "20°"]),
    (r"$15 \%$", ["15%", "15", "0.15"], ["1.5"]),
    ("1:27", ["1 : 27", "1/27"], ["27:1"]),
    ("$4=s$", ["4", "s = 4"], ["5"]),
    ("-2.5\n-2.5", ["-2.5"], ["2.5"]),
    (r"{3}{5} \pi", [r"\frac{3\pi}{5}"], [r"15\pi"]),
    ("Center $=(2,-3)$", ["(2, -3)", r"\left(2,-3\right)", "(x, y) = (2, -3)"], ["(-3, 2)", "2", "[2, -3]"]),
    (r"(-\infty, 1] \cup (2, 3)", ["(2,3) U (-∞, 1]"], [r"(-\infty, 1]", r"(-\infty, 1) \cup (2, 3)"]),
    (
        "domain: [-1, 0) and range: (2, 5]",
        ["Range (2,5], Domain [-1,0)", "The domain is [-1, 0). The range is (2, 5]."],
        ["domain: [-1, 0)", "domain: (2, 5] and range: [-1, 0)"],
    ),
    (r"$y-1=\frac{1}{2}(x-4)$", ["y = x/2 - 1", "x - 2y = 2"], ["y = x/2 + 1", "y > x/2 - 1"]),
    ("f(x)=|x-2|+1", ["y = 1 + |2 - x|", "|x-2|+1"], ["y = x - 1", "y = 3 - x", "1"]),
    (r"$y \leq 3 x+1$", ["3x - y >= -1", "y ≤ 1 + 3x"], ["y < 3x + 1", "y ≥ 3x + 1"]),
    (r"\frac{x^2}{4}+y^2=1", ["x² + 4y² = 4"], ["x² + y² = 4", "1"]),
    (r"x^2+6x+9 \mathrm{m}^2", ["(x+3)^2", "A = (x + 3)(x + 3)"], ["(x-3)^2"]),
    ("When x<=1 $f(x)=-x$, when x>1, $f(x)=x-2$", [], ["y = x - 2"]),
    ("odd", ["Odd", "an odd function"], ["even", "not odd", "dod"]),
    ("y=x^2", ["y=x**2", "**y = x**2**", "f(x) = x*x", "y = x²"], ["y=x2", "y=2x", "x=y^2"]),
    ("x^2+y^2", ["x**2 + y**2", "y ** 2 + x ** 2"], ["(x+y)**2"]),
    ("512", ["2^3^2", "2**9", "2^(4+5)"], ["2^3^3", "5 12"]),
    (r"3\frac{1}{4}", ["13/4", "3 1/4", "3¼", "3.25", r"3\tfrac14", "3 and 1/4"], ["3/4", "31/4", "3"]),
    (r"-2\frac{1}{3}", ["-7/3", "-2 1/3", r"-2.\overline{3}"], ["-5/3", "-2/3"]),
    (
        "6",
        ["2(3)", "3!", r"\binom{4}{2}", "six", r"\sqrt{2}\sqrt{18}", "6 red apples", "六"],
        [
            "2 3",
            "1(5)",
            r"6\sqrt{3}",
            "6 million",
            "6 squared",
            "not 6",
            "6!",
            "6 or more",
            "x > 6",
            "2x + 1 = 6",
            "6i",
            r"\pm 6",
        ],
    ),
    (
        "2",
        [r"(\sqrt3+1)(\sqrt3-1)", "(1+i)(1-i)", r"4\sin 30^\circ", "ln(e^2)", "1 + 1 = 2"],
        ["2.0000001"],
    ),
    ("360", ["360.0", "360°", "3.6e2"], ["360.4", "359.9999999", r"\frac{3601}{10}"]),
    ("1000000", ["10^6", "1,000,000", "1 million", r"1\,000\,000", "1e6"], ["1000001", "999999.9"]),
    ("2^{100}", ["4^{50}", str(2**100)], ["2^{100}+1", str(2**100 + 1)]),
    (r"\frac{1}{3^{40}}", ["3^{-40}", "9^-20"], [r"\frac{1}{3^{41}}", "0", "0.00"]),
    (r"\frac{\pi}{10^{20}}", [r"10^{-20}\pi"], [r"\frac{\pi}{10^{21}}", "0"]),
    (".0000672", ["0.0000672", r"6.72\times10^{-5}", "6.72e-5"], ["0.0000671", "0"]),
    (r"\frac{1}{2000}", ["0.0005"], ["0.00", "0.001"]),
    ("3.5", ["3,5", "7/2", "7/2 or 3.5"], ["3.6", "3, 5"]),
    (r"\sqrt{2}", ["√2 ≈ 1.4", "2^(1/2)", "1.414"], ["1.4", "2"]),
    (
        "x=2, y=3",
        ["y=3, x=2", "x = 2 and y = 3", "(2, 3)", "(x, y) = (2, 3)", "2, 3", "\nx = 2\ny = 3", "$x=2$, $y=3$"],
        [
            "x=7, y=3",
            "x=3, y=2",
            "y=2, x=3",
            "y=3",
            "3",
            "(3, 2)",
            "3, 2",
            "x=2, y=3, z=4",
            "x=2, z=3",
        ],
    ),
    (
        "1,-2",
        ["-2, 1", "x = 1 or x = -2", r"\{1, -2\}", "1 and -2", "x_1 = -2, x_2 = 1"],
        ["1", "-2", "1, -2, 3", "1, 2", "1, 1"],
    ),
    (r"\{4,9\}", [r"\{9,4\}", "{9, 4}", "9, 4", r"\{2^2, 3^2\}"], [r"\{4\}", r"\{4,9,1\}", "[4, 9]", "(4, 9)"]),
    (
        "(1,2)",
        ["x=1, y=2", "y=2, x=1", "1, 2", "⟨1, 2⟩", "1 < x < 2"],
        ["(2,1)", r"\{1,2\}", "x=2, y=1", "(1,2,3)", "(1,2]"],
    ),
    ("(1,2),(3,4)", ["(3,4) and (1,2)"], ["(1,2)", "(2,1),(4,3)"]),
    (r"1 \pm \sqrt{19}", ["1+√19, 1-√19", "x = 1 ± sqrt(19)", r"\frac{2\pm\sqrt{76}}{2}"], [r"1+\sqrt{19}", "1"]),
    ("x=5", ["5", "x = 10/2", "5 = x"], ["y=5", "x=-5", "x > 5"]),
    (r"x \in [-2,7]", ["[-2, 7]", "-2 <= x <= 7"], ["(-2, 7)", "[-2, 8]", "-2 < x < 7"]),
    (
        r"(-\infty, 2) \cup (3, \infty)",
        ["x < 2 or x > 3", "(3, inf) U (-inf, 2)"],
        ["x < 2 and x > 3", "x < 2", "(2, 3)"],
    ),
    (r"(-\infty, \infty)", ["all real numbers", r"\mathbb{R}"], [r"(0, \infty)"]),
    ("x>2", ["2 < x", r"(2, \infty)", "2x > 4", r"\{x | x > 2\}"], ["x ≥ 2", "x < 2", "2", "x = 2"]),
    (r"48,\!600", ["48600", "48,600", "48{,}600", "48 600"], ["48", "600", "48.6"]),
    (r"\$18.90", ["18.9", "$18.90", "18.90 dollars"], ["18"]),
    (r"y=\sin(2x)", [r"y=\sin 2x", "y = sin(2x)", "y = 2 sin x cos x", "y=sin2x"], [r"y=2\sin x", r"y=x\sin 2"]),
    (r"\cot x", [r"\frac{\cos x}{\sin x}", "1/tan(x)", "cot x"], [r"\tan x"]),
    (
        "3",
        [r"\log_2 8", r"\log_{2}(8)", "log_2(8)", r"\log 1000", r"\sqrt[3]{27}", "|-3|", "log2(8)", "log₂ 8"],
        [r"\log_3 8"],
    ),
    ("p - q", ["-q + p", "p-q"], ["q - p"]),
    ("R-r", ["-r + R"], ["r-R", "0"]),
    ("3+2m", ["2m + 3"], ["5"]),
    ("6 - 5i", ["-5i + 6", "6 + 5i^3"], ["6 + 5i", "6", "1"]),
    (r"\frac{x}{2}+3", ["1/2x + 3", "0.5x+3", "(x+6)/2"], ["1/(2x) + 3"]),
    ("52_8", ["52_{8}", "52", "52 (base 8)", "52₈"], ["42", "52_9"]),
    (r"\text{(C)}", ["C", "(C)", "(C) ellipse"], ["B", "(C) or (B)"]),
    (r"\text{Evelyn}", ["evelyn", "Evelyn."], ["Carla"]),
    (
        r"\begin{pmatrix} -1/3 \\ 2 \end{pmatrix}",
        [r"\begin{bmatrix} -\frac13 \\ 2 \end{bmatrix}", "(-1/3, 2)"],
        [
            r"\begin{pmatrix} 2 \\ -1/3 \end{pmatrix}",
            "(2, -1/3)",
            "2",
        ],
    ),
    ("1:2:3", ["1 : 2 : 3"], ["1:3:2"]),
    (
        "5 cm^2",
        ["5", "5 cm²", "500 mm^2", "5 square centimeters", r"5\text{ cm}^2", "5 sq cm"],
        ["5 cm^3", "5 cm", "5 m^2", "5 kg"],
    ),
    (r"864 \mbox{ inches}^2", ["864", "864 square inches", "6 ft^2"], ["864 ft^2", "864 inches"]),
    ("5 kW", ["5", "5000 W"], ["5 W", "5 kWh"]),
    (r"25^\circ C", ["25°C", "25", "25 degrees"], ["25°F"]),
    ("2 years", ["24 months"], ["2 months", "2 hours"]),
    (r"5\text{ 厘米}", ["5", "5 cm"], ["5 米"]),
    (r"\emptyset", [r"\varnothing", "{}", "∅"], ["0"]),
    ("2 L", ["2000 mL", "2000 cm^3", "2 litres"], ["2 mL", "2 m"]),
    ("90 minutes", ["1.5 hours", "90 min", "90"], ["90 seconds", "90 km"]),
    ("$36km / h$", ["10 m/s", "36 kilometers per hour", "36"], ["36 m/s", "36 km", "36 mph"]),
    (r"90^\circ", [r"\frac{\pi}{2}", "90 deg"], [r"90\pi", "90 radians", "90 cm", "90%"]),
]


@pytest.mark.parametrize("gold, equal, unequal", CASES)
def test_equivalent_forms(gold, equal, unequal):
    scores = {answer: grade(row("math", gold), f"Answer: {answer}").score for answer in (gold, *equal, *unequal)}
    assert scores == {answer: answer not in unequal for answer in scores}


@pytest.mark.parametrize(
    "gold, reply",
    [
        ("12.57", "We use V = πr²h. Therefore, the volume is approximately 12.57 cm³ (to two decimal places)."),
        ("12.57", "So the volume of the cylinder is:\n\\[\nV \\approx 12.57 \\text{ cm}^3\n\\]"),
        ("12.57", "The volume, rounded to 2 decimal places, is **12.57 cubic centimeters**."),
        ("22", "8 + 14 = 22\n\nThe shop made $22 from pizza."),
        ("y=2x+1", "The slope is 2. Thus the equation of the line is \\( y = 2x + 1 \\)."),
        ("(1,3)", "The centre of the circle is at (1, 3)."),
        ("even", "It is symmetric about the y-axis, so the function is even."),
        (r"4\sqrt{3}", r"The length of $AB$ is $\boxed{4\sqrt{3}}$."),
    ],
)
def test_answers_in_prose(gold, reply):
    assert grade(row("math", gold), reply).score == 1


@pytest.mark.parametrize(
    "reply, letter",
    [
        ("B", "B"),
        (r"\boxed{60^\circ}", "B"),
        ("Therefore, angle A is 60 degrees.", "B"),
        ("Answer: 0.5", "C"),
        ("So angle C = 40°.", "A"),
        ("Answer: 160°", None),
        ("Triangle ABC has a right angle at B.", None),
    ],
)
def test_an_options_content_counts_as_its_letter(reply, letter):
    assert grade(row("math", "B", ["40°", "60°", r"\frac{1}{2}"]), reply).extracted == letter


def test_both_of_two_letters_are_needed():
    two = row("math", "A, C", ["w", "x", "y", "z"])
    assert [grade(two, reply).score for reply in ("C and A", "A\nC", "A", "A, B, C")] == [1, 1, 0, 0]


@pytest.mark.parametrize("answer", ["1/0", r"\sqrt{-1}", "(" * 500, "__import__('os')", "(-8)^0.5"])
def test_formulas_without_a_value_are_wrong(answer):
    assert grade(row("math", "7"), f"Answer: {answer}").score == 0


def test_an_exact_gold_allows_no_rounding():
    cases = [(r"\frac13", "0.33"), (r"\frac13", "0.333333"), ("4.5", "4.46"), ("4.5", "9/2"), (r"90^\circ", r"\pi/2")]
    scores = [grade(row("math", gold, rounding=False), f"Answer: {answer}").score for gold, answer in cases]
    assert scores == [0, 1, 0, 1, 0]


def test_boxes_side_by_side_are_one_answer():
    reply = r"So $x = \boxed{1}$ or $x = \boxed{-2}$."
    assert [grade(row("math", gold), reply).score for gold in ("-2, 1", "-2", "1")] == [1, 0, 0]


def test_enormous_values_are_refused_without_being_worked_out():
    hostile = ["10^10^10", "9**9**9", "(10^{100})!", "((9!)!)!", "10^{999*999*999}", "(1+1)^{10^{10}}", "1e999999999",
               r"\binom{10^{9}}{10^{8}}", r"\prod_{k=1}^{999999} k", r"\lfloor e^{10^{9}} \rfloor",
                   "1.5^{99999999}"]  # fmt: skip
    grades = [grade(row("math", "7"), f"Answer: {answer}") for answer in hostile]
    assert [(result.score, result.detail) for result in grades] == [(0, "")] * len(hostile)


def test_a_reply_that_uses_up_its_time_spoils_no_other_threads(monkeypatch):
    monkeypatch.setattr(algebra, "SECONDS", 0.25)
    answers = ["|" * 40 + "x" + "|" * 40, *["(x+1)^2", "(x-1)^2"] * 4]
    with ThreadPoolExecutor(4) as pool:
        grades = list(pool.map(lambda answer: grade(row("math", "x^2+2x+1"), f"Answer: {answer}"), answers))
    assert [(result.score, result.detail) for result in grades] == [(0, TOO_SLOW), *[(1, ""), (0, "")] * 4]


def test_each_math500_solution_gets_its_own_gold_and_no_other(shared_data):
    (path,) = (shared_data / "hub").glob("**/MATH-500/**/test.jsonl")
    for record in map(json.loads, path.read_text("utf-8").splitlines()):
        gold = record["answer"]
        changed = re.sub(r"\d", lambda digit: str((int(digit[0]) + 1) % 10), gold, count=1)
        golds = (gold, changed if changed != gold else f"{gold} + 1")
        assert [grade(row("math", one), record["solution"]).score for one in golds] == [1, 0], record["unique_id"]
