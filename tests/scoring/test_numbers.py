"""Model-written answers for the metric `number`: the value of the whole answer, or none."""

import pytest

from pixelworld import grade
from support.published import row


def misread(replies, form="Answer: {}", **meta):
    read = {
        (reply, value): grade(row("number", "5", **meta), form.format(reply)).extracted
        for value, some in replies.items()
        for reply in some
    }
    return {case: got for case, got in read.items() if got != case[1]}


NO_NUMBER = [
    r"6\sqrt{3}", "6√3", "6 sqrt(3)", r"\sqrt{5}", "√5", "sqrt(5)", r"5\pi", "5π", "5 pi", "5*pi", "π/5",
    r"\frac{\pi}{5}", r"\frac{5}{x}", r"\frac{5\pi}{2}", r"\frac{\sqrt{5}}{2}", "5x", "5x + 2", "x + 5", "5 + x", "5/x",
    "x^5", "e^5", "5^x", "5^{n}", "5 + 3i", "5i", "5:30", "5:30 pm", "5 : 3", "1/0", r"\frac{5}{0}", "5 ± 1",
    r"5 \pm 1", "±5", r"\log 5", "ln(5)", r"\log_2 5", r"\sin 5", "cos(5)", r"\binom{5}{2}", "5_8", "not 5", "> 5",
    "<= 5", "x > 5", "≥ 5", r"x \geq 5", "more than 5", "less than 5", "5 or more", "5+", "5 or 6", "5 (or 6)",
    "5 eggs or 6 eggs", "5 and 6", "between 5 and 6", "5 to 6", "5-6", "5–6", "5~6", "5, 6", "(5, 6)", "1.2.3", "3,4,5",
    r"5.\overline{3}", "5.333...", "10^10^10", "5 hours 30 minutes", "5 feet 3 inches", "5'3\"", "5 apples + 3 pears",
    "5% of 20", r"\sqrt[3]{5}", "5^{1/2}", "two thirds", "5 oder 6", "5或6", "nicht 5", "不是5", "5ではない", "x ≠ 5",
    "5!!", "f(5)", "2^{x+5}",
    "never 5", "5 ≠ x", "5+i", "5 mod 3", r"5 \pmod{3}", "5 and a quarter", "five point two", "5h30", "5°30'", "5m+1",
    "|x|+5", "twice 5", "x mod 5", "x modulo 5", "quarter past five", "ten past five", "half past 5",
]  # fmt: skip


@pytest.mark.parametrize(
    "form", ["Answer: {}", r"So we get \boxed{{{}}}.", "The answer is {}.", "**Answer: {}**", "{}"]
)
def test_a_part_of_an_expression_is_not_the_answer(form):
    assert misread({None: NO_NUMBER}, form) == {}


@pytest.mark.parametrize("form", ["Answer: {}", r"So we get $\boxed{{{}}}$.", "The answer is {}.", "So it is **{}**."])
def test_arithmetic_is_worked_out(form):
    replies = {
        "8": ["5+3", "5 + 3", "2**3", "2 ** 3", "2^3", "2^{3}", "2³", "2 x 4", "2×4", r"2 \cdot 4", "2(4)", "(1+3)*2",
              "10 - 2", "5 plus 3", "16 ÷ 2", r"\frac{2^4}{2}", "2^3 = 8", "4 * 2 = 8", "2 cubed"],
        "5.5": ["5½", "5 ½", "5 1/2", r"5\frac{1}{2}", r"5\tfrac12", "5 and a half", "11/2", r"\frac{11}{2}"],
        "-5.5": ["-5½", r"-\frac{11}{2}", r"\frac{-11}{2}", "negative 5.5", "-11/2"],
        "4200": [r"4.2 \times 10^3", r"4.2\times10^{3}", "4.2 × 10³", "4.2e3", "4.2E+3", "4.2 x 10^3", "4.2*10**3"],
        "0.005": [r"5 \times 10^{-3}", "5e-3", "5·10⁻³", ".005", "0,005"],
        "512": ["2^3^2"],
        "-4": ["-2^2"],
        str(2**100): ["2^{100}", str(2**100)],
    }  # fmt: skip
    assert misread(replies, form) == {}


def test_units_and_remarks_leave_the_number_alone():
    replies = [
        "5 cm^2", r"5 \text{ cm}^{2}", "5 m²", "5 m/s^2", r"5^\circ", "5°C", "5th", "5kg", "5 km/h", "$5/day", "5 a.m.",
        "5am", "5 - that is her profit", "5 (2 + 3)", "5, not 6", "not 6 but 5", "at least 5", "≈ 5", "~5", "=> 5",
        "*5*", "_5_", "5 €", "5 hours or 300 minutes", "5 or 5.0", "5-year-olds", "5 times", "5 a day", "x = 5",
        "5 more than before", "5 square feet", "5, as 3 were sold", "Rs. 5", "5个", "5千克", "5千米", "5개", "5人です",
        "一共5个", "5 Äpfel", "5 años", "5 e 5", "5 miles", "5 pies", "5 logs", "5 pizzas", "5 ft", "5 bags",
        "5 million / 1 million",
    ]  # fmt: skip
    assert misread({"5": replies}) == {}


def test_an_exclamation_is_no_factorial():
    assert misread({"5": ["The answer is 5!", "She has 5!"], "42": ["Answer: 42!"], None: ["Answer: 5!"]}, "{}") == {}


def test_an_answer_that_is_no_number_does_not_fall_back_on_the_working():
    assert misread({None: NO_NUMBER}, "2 + 3 = 5\nSo there are 5.\nAnswer: {}") == {}


def test_numbers_of_other_languages():
    replies = {
        "18": ["১৮", "१८", "١٨", "۱۸", "๑๘", "౧౮", "１８", "十八", "十八个", "১৮টি"],
        "3.5": ["3,5", "3,50 €", "٣٫٥", "３．５", "3{,}5"],
        "40000": ["4万", "4 万元", "四万", "4만", "4만 원", "４万円", "40 000", "40\u202f000", "40'000", "40 тысяч",
            "4 หมื่น",
                  "40 हज़ार", "40 mil", "40，000", "٤٠٬٠٠٠", "40 Tausend"],
        "12000": ["1万2千", "1万2000", "一万二", "一万两千", "1.2万", "1만 2천", "1万2"],
        "120000000": ["1億2000万", "1.2亿", "一亿二千万", "12 crore", "120 Millionen", "120 millones", "120 млн"],
        "105": ["一百零五", "one hundred and five"],
        "110": ["一百一十", "一百一"],
        "10005": ["一万零五"],
        "100": ["百", "a hundred"],
        "1000": ["千円"],
        "3000000": ["3百万", "三百万", "3백만", "300万"],
        "250000": ["2,50,000", "2.5 lakh", "2 lakh 50 thousand", "two hundred fifty thousand"],
        "1234567.5": ["1.234.567,5", "1,234,567.5", "1 234 567,5"],
        "1234567": ["1.234.567", "1 234 567"],
        "1234.567": ["1234,567"],
        "-3": ["负三", "－3"],
        "20": ["百分之20"],
    }  # fmt: skip
    assert misread(replies) == {}


@pytest.mark.parametrize(
    "languages, point, comma",
    [
        (["de", "es", "fr", "ru", "pt-BR", "tr"], "70125", "70.125"),
        (["en", "zh-Hans", "es-MX", "de_CH", None], "70.125", "70125"),
    ],
)
def test_the_language_settles_what_could_be_either_mark(languages, point, comma):
    replies = {point: ["70.125"], comma: ["70,125"], "3.5": ["3.5", "3,5"], "0.125": ["0.125", "0,125"]}
    assert [misread(replies, language=language) for language in languages] == [{}] * len(languages)


def test_a_gold_is_written_in_english_whatever_the_language():
    assert grade(row("number", "2,125", language="de"), "Antwort: 2.125").score == 1


def test_the_conclusions_of_other_languages():
    replies = [
        "Sie hat 16 - 7 = 9 Eier. Die Antwort ist 18. Das sind 9 Eier.", "La respuesta es 18.", "La réponse est 18 $.",
        "Réponse\u00a0: 18\n9 œufs", "Ответ — 18.", "Итак, она получает 18 долларов.",
        "她每天卖9个。所以她每天赚18美元。", "答案是18。她卖了9个。", "答：她一共赚18美元。", "答えは18です。",
        "정답은 18입니다.", "คำตอบคือ 18", "উত্তর হল ১৮।", "సమాధానం 18.", "Jibu ni 18.", "उत्तर 18 है।", "الإجابة هي ١٨",
        "Cevap 18'dir.", "Đáp án là 18.", "Jawaban akhir: 18", "**Respuesta final:** 18", "Die Antwort lautet also 18.",
        "Antwort: 18\nWenn die Antwort 9 wäre, fehlte etwas.", "答案：18\n如果答案是9，就少了一半。", "ตอบ 18 ดอลลาร์",
    ]  # fmt: skip
    assert misread({"18": replies}, "{}") == {}


def test_thousands_as_an_english_reply_to_a_german_row_writes_them():
    replies = ["So the profit is 57,500.", "So the profit is 57.500.", "Answer: $57,500", "Der Gewinn ist 57.500 $."]
    expected = {"57500": replies, "70000": ["Antwort: 70,000", "Antwort: 70.000"], "57.5": ["Antwort: 57,500"]}
    assert misread(expected, "{}", language="de") == {}
