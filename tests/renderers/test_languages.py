import itertools
import json

import numpy as np
import pytest

from pixelworld import Example, Style, Text
from pixelworld.build.rows import RowMaker
from pixelworld.release.redraw import draw_again
from pixelworld.renderers.text.direction import runs_right_to_left
from pixelworld.renderers.text.locales import han_forms
from pixelworld.tasks.base import Entry
from support.pages import assert_faithful, case, draw, lines_of, pixels


def test_chinese_is_drawn_in_chinese_forms():
    text = case("Chinese in Japanese forms")
    assert np.array_equal(pixels(text), pixels(text, locale="zh-Hans"))
    assert not np.array_equal(pixels(text), pixels(text, locale="ja"))
    assert draw(text).record()["han_forms"] == "zh-Hans"


@pytest.mark.parametrize(
    ("text", "locale", "forms"),
    [
        ("今天我們在學校門口見面", "", "zh-Hant"),
        ("今日は学校の前で会います", "", "ja"),
        ("東京駅", "", "ja"),
        ("大韓民國은 민주공화국이다", "", "ko"),
        ("日语里的“すし”是什么意思？请说明。", "", "zh-Hans"),
        ("What does 直 mean?", "en", "zh-Hans"),
        ("學校", "zh", "zh-Hant"),
        ("直", "zh-TW", "zh-Hant"),
        ("直", "zh-Hant-HK", "zh-HK"),
        ("门", "ja-JP", "ja"),
        ("café", "zh", ""),
    ],
)
def test_the_forms_come_from_the_locale_or_the_text(text, locale, forms):
    assert han_forms(text, locale) == forms


def test_each_locale_has_forms_of_its_own():
    assert len({pixels("直骨曜，", locale=locale).tobytes() for locale in ("zh-Hans", "zh-Hant", "ja", "ko")}) == 4


def test_each_paragraph_of_a_mixed_text_has_its_own_forms():
    chinese, japanese = "这是门口，一直走。", "まっすぐ直進してください。"
    both = pixels(f"{chinese}\n{japanese}")
    assert np.array_equal(both[:34], pixels(chinese)[:34])
    assert np.array_equal(both[37:], pixels(f"{chinese}\n{japanese}", locale="ja")[37:])


@pytest.mark.parametrize("locale", ["tr", "ro", "ar", "zh"])
def test_a_locale_leaves_latin_text_alone(locale):
    assert np.array_equal(pixels("fişi “i”\nA. b", locale=locale), pixels("fişi “i”\nA. b"))


@pytest.mark.parametrize(
    ("language", "locale", "forms"),
    [("ja", "", "ja"), ("ja", "ko", "ko"), ("Japanese!", "", "zh-Hans"), (7, "", "zh-Hans")],
)
def test_a_rows_language_is_the_locale_unless_the_style_names_one(language, locale, forms):
    style, example = Style(locale=locale), Example(blocks=[Text("直")], answer="a", meta={"language": language})
    maker = RowMaker(modality="peap", prompt="direct", style=style, seed=0, sample=False)
    [(row, _)] = maker.make([Entry("t/main/test/0", "t", "main", "0", "test", example)])
    record = json.loads(row["render"])
    assert record["han_forms"] == forms and draw_again(row, style, 0).record()["pixel_hash"] == record["pixel_hash"]


def sides(text, **changes):
    assert_faithful(rendering := draw(text, **changes), text)
    return "".join("R" if max(word.box[2] for word in line) > 498 else "L" for line in lines_of(rendering))


def test_options_stand_under_their_right_to_left_question():
    text = case("right-to-left line that opens with Latin")
    assert sides(text) == "RRR"
    for line in lines_of(draw(text)):
        assert all(first.box[0] > second.box[0] for first, second in itertools.pairwise(line))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("מהי הבירה?\n\nA. Paris\nB. 12\nAnswer: <letter>", "RRRL"),
        ("Which means peace?\nA. שלום!\nB. מלחמה", "LLL"),
        ("A. שלום\nB. מלחמה", "RR"),
        ("מהי הבירה?\nOptions:\nA. חיפה\nB. 12 km", "RLRR"),
        ("שלום עולם\nWhich is its translation:\nA. Hello\nB. Bye", "RLLL"),
        ("Which is a city?\n1. חיפה\n2. 42\n3. אילת\n4. Paris", "LRRRR"),
        ("Which is a city?\n1. Rome\n2. שלום\n3. Paris", "LLLL"),
        ("iPhone 15 Pro Max כמה עולה?\n(a) 100\n(b) 200", "RRR"),
        ("هل هذا صحيح؟\nAnswer with نعم or لا", "RL"),
        ("שם\tגיל\n12\t31", "RR"),
    ],
)
def test_the_side_of_each_line(text, expected):
    assert sides(text) == expected


def test_an_options_own_text_keeps_its_order_and_hangs_at_the_right():
    marker, *others = lines_of(draw("כמה?\nA. 3 - 1"))[1]
    assert [word.text for word in sorted(others, key=lambda word: word.box)] == ["3", "-", "1"]
    assert marker.box[0] > others[-1].box[0]
    _, first, second = lines_of(draw("כמה?\nA. " + "שלום " * 14))
    assert abs(second[0].box[2] - first[1].box[2]) <= 1


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Python היא שפת תכנות", True),
        ("NASA هي وكالة فضاء مثل ESA", True),
        ("Question: ما هي عاصمة فرنسا؟", True),
        ("The word for peace is שלום", False),
        ("What does مرحبا بكم في المدينة mean?", False),
        ("\u200ePython היא שפת תכנות", False),
        ("١٢ + ٣", False),
    ],
)
def test_latin_first_words_do_not_decide_the_direction(text, expected):
    assert runs_right_to_left(text) == expected


THAI = "คุณครู พา นักเรียน ไป ทัศนศึกษา ที่ พิพิธภัณฑ์ วิทยาศาสตร์ และ กลับ ถึง โรงเรียน ก่อน เวลา อาหาร กลาง วัน"


@pytest.mark.parametrize("spaced", [THAI, "ຂ້ອຍ ໄປ ໂຮງຮຽນ ທຸກ ມື້ " * 4], ids=["Thai", "Lao"])
def test_scripts_without_spaces_break_between_words(spaced):
    assert THAI.replace(" ", "") == case("Thai broken inside a word")
    ends = set(itertools.accumulate(map(len, spaced.split())))
    for width in range(160, 500, 23):
        lines = [word.text for word in draw(spaced.replace(" ", ""), width=width).words]
        assert len(lines) > 1 and set(itertools.accumulate(map(len, lines))) <= ends
