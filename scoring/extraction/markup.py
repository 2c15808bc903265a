"""A piece of a reply without its Markdown and its LaTeX wrappers."""

import re

_WRAPPER = re.compile(r"\\(?:text(?:bf|it|rm)?|math(?:rm|bf|it|sf)|boxed|fbox|mbox|operatorname) ?\{([^{}]*)\}")
_BOLD = re.compile(r"(?<![A-Za-z\d)}])\*\*(?=\S)((?:[^*]|\*\*(?=\d)|(?<!\*)\*(?!\*)){1,600}?)(?<=\S)\*\*(?!\d)")
_POWER = (
    r"(?:(?<=[\d)}])|(?<=(?<![A-Za-z])[A-Za-z])|(?<=pi)|(?<=[ck]m))(?:\*\*| \*\* )(?=-?\d|[({]|-?[a-z](?![A-Za-z]))"
)
_STARS = re.compile(rf"({_POWER})|\*\*+")
_SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻ⁿ", "0123456789-n")
_TYPOGRAPHY = str.maketrans("’‘“”−–（）\u00a0\u202f\u2009", "''\"\"--()   ")


def plain(piece: str) -> str:
    """Without Markdown emphasis, LaTeX wrappers and typographic variants."""
    for _ in range(3):
        piece = _WRAPPER.sub(r"\1", piece)
    piece = without_bold(piece)
    piece = re.sub(r"(?<!\w)__|__(?!\w)|`+|(?<!\\)\\[()\[\]]|</?(?:b|strong|em)>|\\(?=_)", "", piece)
    return re.sub(r"^> (?!\d)", "", piece.translate(_TYPOGRAPHY).strip(" \t\n*:"))


def bold_parts(piece: str) -> list[str]:
    return _BOLD.findall(piece)


def without_bold(piece: str) -> str:
    """The stars of 2**3 stay."""
    return _STARS.sub(r"\1", _BOLD.sub(r"\1", piece)) if "**" in piece else piece


def with_plain_powers(piece: str) -> str:
    """With 2**3 as 2^3, and 2³ as 2^{3}."""
    piece = re.sub(r"[⁰¹²³⁴-⁹⁻ⁿ]+", lambda raised: f"^{{{raised[0].translate(_SUPERSCRIPTS)}}}", piece)
    return re.sub(r" ?\*\* ?", "^", piece)
