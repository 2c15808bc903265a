"""What a text costs as tokens, estimated without a tokenizer, so that it is the same on every machine."""

import regex

_SIGN = r"!-/:-@\[-`{-~"
# The pieces that byte-pair tokenizers start from, cut where a vocabulary seldom holds a longer one.
_PIECE = regex.compile(
    rf"[ {_SIGN}]?(?:[A-Z]?[\p{{Ll}}&&\p{{Latin}}]{{1,10}}|\p{{Latin}}{{1,5}})| (?=[0-9])|[0-9]"
    rf"|[-=*#_]{{4,32}}| ?[{_SIGN}]{{1,3}}[\r\n]{{0,8}}"
    r"|\s{0,32}[\r\n]|[ \t]{1,32}(?=[ \t][^ \t])|[ \t]{8,32}|[\x00-\x1f]",
    regex.V1,
)
# Hundredths of a token for each match, fitted to Qwen2.5's tokenizer.
_PRICES = (
    (_PIECE, 105),
    (regex.compile(r"[\p{Cyrillic}\p{Arabic}\p{Hebrew}]"), 42),
    (regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}]"), 66),
    (
        regex.compile(r"[^\x00-\x7f\p{Latin}\p{Cyrillic}\p{Arabic}\p{Hebrew}\p{Han}\p{Hira}\p{Kana}\p{Hang}\p{Thai}]"),
        110,
    ),
)


def estimate_text_tokens(text: str) -> int:
    return round(sum(pattern.subn("", text)[1] * price for pattern, price in _PRICES) / 100)
