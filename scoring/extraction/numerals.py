"""One number as it is written: in any script's digits, with any language's separators and scale words, or in words."""

import re
import unicodedata
from decimal import Context
from fractions import Fraction

_SMALL = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_WORDS = {word: value for value, word in enumerate(f"{_SMALL} seventeen eighteen nineteen".split())}
_WORDS |= {word: 10 * value for value, word in enumerate(_TENS.split(), 2)}
_HAN_DIGITS = dict(zip("零〇一二两兩三四五六七八九", (0, 0, 1, 2, 2, 2, 3, 4, 5, 6, 7, 8, 9), strict=True))
# Words that multiply the number before them, by their power of ten. 千克 and 千米 are the kilogram and the kilometre.
_SCALES = {
    1: "十|십",
    2: r"hundred\b|百(?!分)|백|ร้อย",
    3: r"(?:thousand|tausend|mille|mila|ribu|elfu|nghìn|ngàn|тысяч[аи]?|тыс|ألف|آلاف|mil)\b|k\b|千(?![克米瓦卡焦])"
    "|천|พัน|हज़ार|हजार|হাজার|వేలు?",
    4: "[万萬]|만(?![큼이을의])|หมื่น",
    5: r"(?:lakh|lac)s?\b|लाख|লাখ|লক্ষ|లక్షలు?|แสน",
    6: r"(?:million(?:s|en)?|mill[oó]n(?:es)?|milh(?:ão|ões)|milion[ei]?|miljoen|milyon|mio|juta|triệu|миллион(?:а|ов)?"
    r"|млн|مليون|ملايين|(?-i:(?<=\d)M))\b|ล้าน",  # only a capital M: the small one is metres
    7: r"crores?\b|करोड़|কোটি|కోట్లు",
    8: "[亿億]|억",
    9: r"(?:billion|bn|(?-i:(?<=\d)B)|milliard(?:s|en?)?|mrd|миллиард(?:а|ов)?|млрд|مليار)\b",
    12: r"trillion\b|兆(?![瓦字赫])",
}
SCALE = "|".join(_SCALES.values()).replace(r"|k\b", r"|(?<=\d)k\b")
_WORD = "|".join(sorted(_WORDS, key=len, reverse=True))
_ENGLISH_SCALE = "hundred|thousand|million|billion|trillion"
_DIGITS = r"(?:\d{1,3}(?:[ ']\d{3})+(?!\d)(?:[.,]\d+)?|\d+(?:[.,]\d+)*|\.\d+)"
_HAN = "".join(_HAN_DIGITS)
NUMERAL = re.compile(
    r"(?:(?<![A-Za-z\d)%}])(?P<minus>-|\b(?:minus|negative|минус) |^(?:menos|moins|meno) |[负負]|マイナス)[$€£¥₹]?"
    r"|(?<![A-Za-z\d])(?<!\d\.)(?<![A-Za-z]\^))(?<![A-Za-z]\^-)"
    r"(?:(?P<whole>\d{1,9})(?: | and )(?P<top>\d{1,15}) ?/ ?(?P<bottom>[1-9]\d{0,14})(?![.,]?\d)"
    rf"|(?P<digits>{_DIGITS}(?:e[-+]?\d\d?\b|(?: ?(?:{SCALE}))+(?: ?零?{_DIGITS}(?: ?(?:{SCALE}))+)*"
    rf"(?:(?<=[^\x00-\u2fff]) ?零?\d+)?)?)"
    r"|(?<!the )(?<!this )(?<!that )(?<!each )(?<!which )(?<!no )"
    rf"\b(?P<words>(?:{_WORD}|a(?= (?:{_ENGLISH_SCALE})))"
    rf"(?:[ -](?:{_WORD})|[ -](?:{_ENGLISH_SCALE})(?: and(?= (?:{_WORD})))?)*)\b(?!-[a-z])"
    rf"|(?<![第统唯同每这那])(?!一[共些起样定般直下步切致緒]|十分|千万|[百千][^\W{_HAN}十万円元个個人])"
    rf"(?P<han>[{_HAN}十百千](?:[{_HAN}十万萬亿億]|百|千(?![克米]))*))"
    r"|(?P<none>^\W*(?:none(?! of)|nobody|no one)\b|\b(?:there (?:is|are|were)|I (?:can )?(?:see|count)) (?:no|none)\b"
    r"|\bthere (?:are|is)(?:n't| not) any\b)|(?P<single>\ba single\b)",
    re.I,
)
_PART = re.compile(rf"(?P<digits>{_DIGITS})|(?P<word>\b(?:{_WORD}|a)\b|[{_HAN}])|(?P<scale>{SCALE})", re.I)

MIXED = "mul"  # BCP 47's tag for several languages
_DECIMAL_COMMA = re.compile(
    "af|az|be|bg|bs|ca|cs|da|de|el|es|et|eu|fi|fr|gl|hr|hu|hy|id|is|it|ka|kk|lt|lv|mk|nb|nl|nn|no|pl|pt|ro|ru|sk|sl|sq"
    "|sr|sv|tr|uk|uz|vi"
)
_DECIMAL_POINT_REGIONS = frozenset({"ch", "li", "mx", "us", "419", "gt", "hn", "ni", "pa", "pr", "sv", "do", "pe"})


def written(value: Fraction | None) -> str:
    """Return the value as a plain decimal, in the one form that numbers are compared in."""
    if value is None:
        return ""
    exactly = Context(prec=max(28, value.numerator.bit_length() // 3 + 1))
    return format(exactly.normalize(exactly.divide(value.numerator, value.denominator)), "f")


def ascii_digits(text: str) -> str:
    if text.isascii():
        return text
    text = re.sub(r"\d", lambda digit: str(unicodedata.decimal(digit[0])), text)
    text = re.sub(r"(?<=\d)(?:٬|，(?=\d{3}(?!\d)))", ",", text)
    return re.sub(r"(?<=\d)[٫．](?=\d)", ".", text)


def words_as_digits(text: str) -> str:
    """Return the text with "three" as "3". In "one of them" it is no count."""
    return re.sub(rf"(?i)\b(?:{_WORD})(?:[ -](?:{_WORD}))?\b(?! of\b)", lambda n: str(_sum_of_parts(n[0], "")), text)


def size_of(match: re.Match[str], language: str = "") -> Fraction | None:
    """Return the value of a match of NUMERAL without its sign. None if the digits make no number, as in "1.2.3"."""
    if match["top"]:
        return int(match["whole"]) + Fraction(int(match["top"]), int(match["bottom"]))
    spelt = match["digits"] or match["words"] or match["han"]
    if not spelt:
        return Fraction(bool(match["single"]))
    if power := re.fullmatch(r"(.*\d)e([-+]?\d+)", spelt, re.I):
        digits = decimal_of(power[1], language)
        return None if digits is None else digits * Fraction(10) ** int(power[2])
    if re.search(f"[{_HAN}](?<![零〇])[{_HAN}]", spelt):  # 三四 is "three or four"
        return None
    return _sum_of_parts(spelt, language)


def _sum_of_parts(spelt: str, language: str) -> Fraction | None:
    """Add up the parts. A scale word multiplies all that is smaller before it: "two hundred five thousand"."""
    terms: list[Fraction] = []
    parts = list(_PART.finditer(spelt))
    scale = 1
    for part in parts[:30]:
        if part["scale"]:
            scale = 10 ** next(
                power for power, names in _SCALES.items() if re.compile(names, re.I).match(spelt, part.start())
            )
            smaller = [term for term in terms[:-1] if term < scale] + terms[-1:]
            if scale == 10 and terms[-1:] >= [Fraction(100)]:  # 百十 has no digit before its ten
                smaller = []
            terms = [*terms[: len(terms) - len(smaller)], (sum(smaller) if smaller else Fraction(1)) * scale]
        elif part["word"]:
            terms.append(Fraction((_WORDS | _HAN_DIGITS).get(part["word"].lower(), 1)))
        elif (digits := decimal_of(part["digits"], language)) is None:
            return None
        else:
            terms.append(digits)
    # Chinese leaves out the last scale word: 一万二 is 12,000.
    if re.search(rf"[百千万萬亿][{_HAN}1-9]$", spelt) and not re.search("[零〇]$", spelt):
        terms[-1] *= scale // 10
    return sum(terms, Fraction())


def decimal_of(digits: str, language: str) -> Fraction | None:
    digits = re.sub(r"[ ']", "", digits)
    marks = re.sub(r"\d", "", digits)
    groups = re.split(r"[.,]", digits)
    if len(digits) > 1000:
        return None
    if len(marks) == 1 and re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", digits):
        has_decimals = marks == decimal_mark(language) and not digits.endswith(",000")
    else:
        has_decimals = bool(marks) and marks.count(marks[-1]) == 1
    whole, decimals = (groups[:-1], groups[-1]) if has_decimals else (groups, "0")
    # India groups by two above the thousands.
    grouped = re.fullmatch(r"\d*|[1-9]\d{0,2}(?: \d{3})+|[1-9]\d?(?: \d\d)+ \d{3}", " ".join(whole))
    return Fraction(f"0{''.join(whole)}.{decimals}") if grouped and len(set(marks[: len(whole) - 1])) < 2 else None


def decimal_mark(language: str) -> str:
    """Return the mark that three decimals may follow. Where languages are mixed, either mark groups thousands."""
    if language == MIXED:
        return ""
    primary, *others = language.lower().replace("_", "-").split("-")
    return "," if _DECIMAL_COMMA.fullmatch(primary) and not _DECIMAL_POINT_REGIONS.intersection(others) else "."
