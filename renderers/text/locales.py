"""What a language decides: the direction of its text, and the forms of its Han characters."""

import regex

from .characters import beyond_ascii

_RIGHT_TO_LEFT = {"ar", "ary", "arz", "ckb", "dv", "fa", "he", "iw", "prs", "ps", "sd", "ug", "ur", "yi"}
_CHINESE = {"zh", "zho", "cmn", "yue"}
_HAN, _KANA, _HANGUL = (regex.compile(each) for each in (r"\p{Han}", r"[\p{Hiragana}\p{Katakana}]", r"\p{Hangul}"))
# Each country's own character set holds the characters that are written there.
_CHARSETS = {"zh-Hans": "gb2312", "zh-Hant": "big5", "ja": "euc_jp", "ko": "euc_kr"}


def is_right_to_left(locale: str) -> bool:
    language, *others = locale.lower().split("-")
    scripts = {tag for tag in others if len(tag) == 4}
    return bool(scripts & {"arab", "hebr"}) if scripts else language in _RIGHT_TO_LEFT


def han_forms(text: str, locale: str = "", around: str = "") -> str:
    """Return the language whose forms the text's Han characters take, or "" if it has none.

    The locale decides as far as it tells. Otherwise kana or Hangul do, then the forms of the text `around` this one
    if they suit it, then the character set that holds most of its characters.
    """
    if text.isascii():
        return ""
    if not (han := "".join(_HAN.findall(beyond_ascii(text)))):
        return around
    language, *others = locale.lower().split("-")
    if named := _named_forms(language, set(others)):
        return named
    lacking = {
        forms: len(han) - len(han.encode(charset, "ignore").decode(charset)) for forms, charset in _CHARSETS.items()
    }
    if language in _CHINESE:
        return around or min(("zh-Hans", "zh-Hant"), key=lacking.__getitem__)
    for forms, own in (("ja", _KANA), ("ko", _HANGUL)):
        # A Chinese text may quote a few words.
        if len(own.findall(text)) > 3 * lacking[forms] + len(han) // 10:
            return forms
    return min((around or "zh-Hans", "zh-Hans", "zh-Hant", "ja"), key=lacking.__getitem__)


def _named_forms(language: str, others: set[str]) -> str:
    if language not in _CHINESE:
        return {"ja": "ja", "jpn": "ja", "ko": "ko", "kor": "ko"}.get(language, "")
    if "hans" in others:
        return "zh-Hans"
    if others & {"hk", "mo"} or language == "yue":
        return "zh-HK"
    if others & {"hant", "tw"}:
        return "zh-Hant"
    return "zh-Hans" if others & {"cn", "sg", "my"} else ""
