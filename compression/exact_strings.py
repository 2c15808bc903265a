"""Finds the strings that a model cannot guess from their context, and so must not read from small type.

A model that misreads a word of prose mends it by the sense. One that misreads a hash does not notice. The rules lean
towards taking too much, since a needless string costs only its tokens.
"""

from collections import Counter
from collections.abc import Iterable

import regex

from ..renderers.text.colors import without_ansi

# What a page would take for a label or for the heading of a message.
RESERVED = r"«\s*(?i:\d+|message\b[^«»\n]{0,40})\s*»"

_COLOR = r"\x1b\[[0-9:;]*[mK]"
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_SIGN = r"[\-./\\:@~+%$#]"
_LETTER = rf"[\w--[{_UNSPACED}]]"
# Whatever matches is one string, which is taken whole or not at all. Only a `run` must be looked into.
_CANDIDATE = regex.compile(
    rf"""
      \x1b(?:\[[0-?]*[\ -/]*[@-~]|[()][0-9A-Z])  # a terminal's code, passed over
    | (?P<exact>{RESERVED}
        | (?:\b[A-Za-z][A-Za-z0-9+]{{0,20}}://|\bwww\.)[^\s<>"'`\x00-\x1f\u3000-\u303f\uff00-\uff20]+
        | (?<=(?P<quote>["'`]))(?:~?/|[A-Za-z]:\\)\w[^\x00-\x1f"'`]{{0,300}}(?=(?P=quote))  # a quoted path
        | \b[A-Za-z]:\\++(?:[\w\ .()\-]{{1,60}}\\++)*[\w.\-]*  # folders may hold spaces
        | (?<![\w/<])(?:~|\.{{1,2}})?/[\w.](?:\w|{_SIGN}|{_COLOR}|[=*]|\[[\w.\-]+\]|\([\w.\-]+\))++
        | \b[A-Z]{{2}}\d\d(?:\ [A-Z\d]{{4}}){{2,7}}(?:\ \d{{1,3}})?\b  # a bank account
        | (?<![\w.,:\-])(?:\+\d{{1,3}}\ )?(?:\(\d{{2,4}}\)|\d{{1,4}})  # digits in groups
          [\ \u00a0\u202f]\d{{3,4}}(?:[\ \u00a0\u202f\-]\d{{3,4}}){{1,7}}(?![\w\-])
      )
    | (?<=(?i:pass(?:word|wd|phrase)|pwd|secret|token|(?:api\ ?|[_\-])key)["']?\ ?[=:]\ ?["']?|Bearer\ )
      (?P<exact>[^\s"'`,;]{{6,}})
    | [A-Za-z_]*[g-zG-Z_]:(?=[\w/])  # a field's name is no part of its value
    | (?P<run>(?:{_LETTER}|{_SIGN}|(?<=\d)[,'\u00a0\u202f](?=\d{{3}})|(?:{_COLOR})++(?=\w))++
        (?:={{1,2}}(?!=|["']?[\w/]))?)  # the padding of base64
    """,
    regex.VERBOSE | regex.V1,
)
_EXTENSIONS = (
    "bak bat bin c cfg conf cpp cs css [ct]sv dat db dll docx? exe gif go gz h hpp html? ini ipynb jar java jpe?g "
    "jsonl? jsx? kt lock log md mp[34] parquet pdf pem php pkl png pptx? py rb rs safetensors sh so sql svg swift tar "
    "tmp toml tsx? txt vue wav whl xlsx? xml xz ya?ml zip "
    "ai cloud cn com corp de dev edu eu fr gov internal io jp lan local net org uk"  # and the ends of hosts' names
)
_UNGUESSABLE = regex.compile(
    rf"""
      ^(?:\D*+\d){{5}}  # numbers, times, dates and most identifiers
    | \d\.\d+\.\d | ::[0-9a-f] .* \d | \d::  # versions and addresses
    | \d\p{{L}}+\d | \p{{L}}\d+\p{{L}}  # letters and digits, mixed
    | \b0x[0-9a-fA-F]{{3}} | (?<![^\W_])(?:(?=[a-f]*\d)[0-9a-f]{{6,}}|[a-f]{{8,}}|[A-F]{{8,}})(?![^\W_])
    | \b[A-Z]{{2,}}-?\d{{3}} | ^\#\d{{3}} | ^(?:[A-Z\d]{{3,}}-){{2}}[A-Z\d]{{3}}  # tickets and licence keys
    | \w@\w+[.\-] | \w/[\w.\-]+/\w | \w\\+[\w.\-]+\\+\w | [\d_.\-]\w*/\p{{L}} | \p{{L}}/[\w.]*[_.\-]\w
    | \w\.(?:{_EXTENSIONS.replace(" ", "|")})(?:$|[:/\#])
    | ^(?:sk|pk|gh[pous]|xox[a-z]|hf|glpat)[_\-]\w{{6}} | ^AKIA
    | [A-Z]{{16}} | [a-z]{{24}} | (?i:[b-df-hj-np-tv-xz]{{6}}|\w-[b-df-hj-np-tv-xz]{{5}})  # no word
    | \p{{Latin}}[\p{{Cyrillic}}\p{{Greek}}] | \p{{Cyrillic}}\p{{Latin}}  # a letter in disguise
    """,
    regex.VERBOSE | regex.V1,
)
_HUMP = regex.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+")
_BRACKETS = {")": "(", "]": "[", "}": "{"}

Span = tuple[int, int]


def exact_spans(text: str) -> list[Span]:
    """Return the start and the end of each exact string, in order."""
    spans = []
    for found in _CANDIDATE.finditer(text):
        if found["exact"] or (found["run"] and len(found[0]) > 3):
            string = _without_punctuation(found[0])
            if string and (found["exact"] or _is_unguessable(without_ansi(string)[:500])):
                spans.append((found.start(), found.start() + len(string)))
    return spans


def is_mostly_exact(text: str, spans: Iterable[Span]) -> bool:
    """Return whether exact strings make up over half of the text, so that pages would hold little of it."""
    return 2 * sum(end - start for start, end in spans) > sum(map(len, text.split()))


def _is_unguessable(string: str) -> bool:
    # Words joined in camel case are some letters long, and random letters of both cases make humps of two or three.
    humps = _HUMP.findall(string) if string not in (string.lower(), string.upper()) else []
    return (len(humps) >= 5 and sum(map(len, humps)) < 3.3 * len(humps)) or bool(_UNGUESSABLE.search(string))


def _without_punctuation(string: str) -> str:
    """Return the string without the end of the sentence, or the brackets, that it stands in."""
    end = len(string.rstrip(".,:;!?)]}"))
    unclosed = Counter({right: string.count(left) - string.count(right, 0, end) for right, left in _BRACKETS.items()})
    while unclosed[string[end : end + 1]] > 0:
        unclosed[string[end]] -= 1
        end += 1
    return string[:end]
