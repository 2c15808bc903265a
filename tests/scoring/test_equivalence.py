import pytest

from pixelworld import grade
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
    ("odd", ["Odd", "an odd function"], ["even", "not odd"]),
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


@pytest.mark.parametrize("answer", ["9^9^9^9", "1/0", r"\sqrt{-1}", "(" * 500, "__import__('os')", "(-8)^0.5"])
def test_formulas_without_a_value_are_wrong(answer):
    assert grade(row("math", "7"), f"Answer: {answer}").score == 0
