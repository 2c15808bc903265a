"""The option that a reply chooses: by its letter, or by its text."""

import re
from collections.abc import Callable, Sequence
from itertools import pairwise
from string import ascii_uppercase

from .languages import AND, ARTICLE, CLOSING_VERB, NOT_AFTER, NOT_BEFORE, OPTION, OR, RIGHT, UNSPACED, WRONG
from .numerals import words_as_digits
from .rules import AnswerParser, Extraction, extract
from .statements import Statement
from .wording import PIECE, declines, plain, sentences

_PREAMBLE = re.compile(
    rf"(?:[-\s$\"'*_,:{{：「【→⇒]|=>|(?:(?:{ARTICLE}) ?)?(?:{OPTION})(?![a-z])"
    rf"|(?:{ARTICLE}) (?=(?-i:[A-Z])\b)"
    r"|(?:therefore|thus|then|most likely|likely|probably|clearly|indeed|the|choice|letter|answer)\b)*",
    re.I,
)
_ALONE = rf"(?![^\W{UNSPACED}]|\^|'(?!d[ıi]r)\w)"  # Turkish says "C'dir"
# `_ChoiceParser.lettered` writes the text of option C as «C».
_LETTER = re.compile(rf"[(\[<«]? ?(?P<letter>[A-Za-z]){_ALONE}(?P<close> ?[)\]>】」»])?[$\"'*_}}]*")
_JOINER = re.compile(
    rf"(?:[\s\"'-]*(?:[,;&/|]|vs\b\.?|{AND}|(?:\.\.\.|…)? ?(?:{OR})))+\s*(?:(?i:{OPTION}) ?)?[$\"']?"
    r"|\s+(?:[-•] )?(?=(?:\W*[A-Z]\b)+\W*$)"
)
_ENDS_A_MENTION = re.compile(rf"\s*(?:$|[\n.,;/&)\]。]|{AND}|{OR}|are\b|[A-Z]\b|{CLOSING_VERB})")
_AFTER_LETTER = re.compile(
    r"\s*(?:$|[\n,;/|&(\[]|[.:](?![A-Z]\.)|[-—] |[^\x00-\u036f\u2000-\u2bff]|d[ıi]r\b)"
    rf"|\s+(?:{AND}|{OR}|(?:because|since|as|which|is)\b)"
    r"| [B-Z]\b|(?<![AI]) +[\w$\"\\«]"  # "A" and "I" are words, and "B = 3" is algebra
)
_MARKED = re.compile(
    rf"(?<![A-Za-z\d)}}])\(([A-Z])\)|(?<![A-Za-z])(?i:{OPTION}|choice)\W{{0,4}}(?<![A-Za-z«])([A-Z]){_ALONE}"
    r"|\b(?i:so|thus|hence|therefore|(?:based on|according to) [^,]*|it(?:'s| is| must be| would be)),? ([A-Z])[.!]?$"
)
_LONE = re.compile(rf"(?<![^\W{UNSPACED}])(?!^[AEI] [a-z])([A-Z]){_ALONE}")
_BY_TEXT = re.compile("«([A-Z])»")
_DENIED = rf"{NOT_BEFORE}|{NOT_AFTER}|{WRONG}"
# Letters of other alphabets that look like the options' own, and wide ones.
_LOOKALIKES = str.maketrans("АВСЕΑΒΕＡＢＣＤＥＦＧＨＩＪ", "ABCEABEABCDEFGHIJ")
_LOOKALIKE = re.compile(r"[Ａ-Ｊ]|(?<!\w)[АВСЕΑΒΕ](?=[.)*]|[ \t]*$)", re.M)
_BEST = (
    r"(?:correct|right|best|closest|nearest|final|only correct"
    r"|mo(?:st|re) (?:likely|appropriate|accurate|plausible))"
)
_PICK = re.compile(
    rf"\b(?:{_BEST} (?:\w{{1,12}} )?"
    r"(?:option|choice|letter|answer|match|one|statement|response|alternative|cause|effect)"
    r"(?: [^.:\n]{1,120}?)??(?: is| would be|:)|my (?:choice|pick) is|the closest is"
    r"|(?:I|I'd|I'll|we)(?: would| will)? "
    r"(?:choose|pick|select|go with)|(?:which leaves|we are left with)(?=[^.\n]{1,12}\.?\s*$)"
    r"|(?:corresponds to|matches)(?= \W{0,3}(?:option|choice))):?"
    rf"|(?=(?:\b(?:option|choice) \W{{0,3}}|\(|\b)(?-i:[A-Z])\W{{0,3}} is (?:the )?(?:{_BEST}|answer)\b)",
    re.I,
)
_CALLED_WRONG = re.compile(
    r" (?:is (?:wrong|incorrect|tempting)|(?:is not|isn't|cannot be|can't be) (?:correct|right|the answer))\b"
)
_REJECTED = re.compile(
    rf"\b(?:incorrect|wrong|false|eliminat\w+|rule[sd]? out|neither|whether|if|assume)\b|^ or |{_DENIED}", re.I
)
_REASON = re.compile(r"\b(?:because|since)\b")
_LISTED = re.compile(r"(?:[-*•+\s]|\d{1,2}\. ){0,8}(?:Option )?\(?([A-Z](?=[.):])|[a-j](?=\)))")
_LISTED_IN_A_LINE = re.compile(r"(?:[\w ]{0,20} are)?\W*A[.):].*\s\(?B[.):].*\s\(?C[.):]")
_WHY_NOT = re.compile(r".{0,30}\b(?:why|others?|incorrect)\b.{0,40}:\W*$", re.I)
_TICKED = re.compile(r"[✓✔✅☑]|.(?:[-–—:(←.] ?|\bis (?:the )?)\**(?:correct|right answer)\b(?! [a-z]+ )", re.I)


def letters(answer: str) -> str:
    """Return one or several letters, in the form that they are compared in."""
    return ", ".join(sorted(set(re.findall(r"\b[A-Z]\b", answer.upper())))) or answer


def read_choice(
    text: str, options: Sequence[str], question: str = "", equivalent: Callable[[str, str], bool] | None = None
) -> Extraction:
    """Extract the letter, or letters as "A, C". `equivalent` tells whether an answer is an option in another form."""
    offered = "".join(options)
    text = _LOOKALIKE.sub(lambda letter: letter[0] if letter[0] in offered else letter[0].translate(_LOOKALIKES), text)
    return extract(text, _ChoiceParser(options, question, equivalent))


class _ChoiceParser(AnswerParser):
    kind = "choice"

    def __init__(self, options: Sequence[str], question: str, equivalent: Callable[[str, str], bool] | None) -> None:
        super().__init__(question)
        self.options = dict(zip(ascii_uppercase, options, strict=False))
        self.texts = {letter: _bare(option) for letter, option in self.options.items()}
        self.valid = set(self.options or ascii_uppercase[:10])
        self.equivalent = equivalent

    def prose(self, text: str) -> str:
        """Drop the lines that go through the options in order, but for one that is ticked or set apart at the end."""
        lines = [line for line in text.strip().split("\n") if not _LISTED_IN_A_LINE.match(line[:PIECE])]
        listed = [(place, found[1]) for place, line in enumerate(lines) if (found := _LISTED.match(line))]
        steps = [
            (i, j)
            for (i, a), (j, b) in pairwise(listed)
            if a < b and (j - i <= 2 or j + 1 < len(lines)) and not any(map(_WHY_NOT.match, lines[i + 1 : j]))
        ]
        gone_through = {place for step in steps for place in step if not _TICKED.search(lines[place][:PIECE])}
        start = next((place for place, _ in listed if gone_through and place > max(gone_through)), 0)
        return "\n".join(line for place, line in enumerate(lines) if place >= start and place not in gone_through)

    def stated(self, statement: Statement) -> str | None:
        piece = self.prose(statement.plain) if statement.plain.count("\n") > 1 else statement.plain
        found = self.opening(piece)
        if found is None and not declines(piece) and not (first := (sentences(piece) or ["?"])[0]).endswith("?"):
            return self.named_in(first)
        return found

    def whole(self, text: str) -> str | None:
        """Read a few options on a line each, unless they are the start of the list of all."""
        lines = [line.strip("() ") for line in self.lettered(text).split("\n")] if text.count("\n") < 3 else []
        is_set = len(lines) > 1 and lines == sorted(set(lines) & self.valid) and lines[:2] != ["A", "B"]
        return ", ".join(lines) if is_set else None

    def announced(self, text: str) -> str | None:
        for pick in list(_PICK.finditer(text))[:-20:-1]:
            before = re.split(r"[.,;\n]", text[max(0, pick.start() - 60) : pick.start()])[-1]
            piece = plain(text[pick.end() : pick.end() + PIECE])
            if len(self.options) > 2 and re.match(r"[^.\n]*\bmore \w+ than\b", piece):
                continue  # the better of two need not be the best of all
            if not _REJECTED.search(before) and (found := self.opening(piece)):
                return found
        return None

    def alone(self, line: str) -> str | None:
        is_sentence = re.match(
            r"\W*(?:(?:Option|Choice) \(?[A-Z]\)? |[A-Z],? (?!because|since|and\b|or\b))[a-z]"
            r"|\W*[A-Z]\W+(?:is )?(?:not|incorrect|wrong)\b",
            self.lettered(line),
        )
        return None if is_sentence else self.opening(plain(line))

    def within(self, sentence: str) -> str | None:
        return self.named_in(sentence) or self.by_value(sentence)

    def by_value(self, piece: str) -> str | None:
        same = [letter for letter, option in self.options.items() if self.equivalent and self.equivalent(piece, option)]
        return same[0] if len(same) == 1 else None

    def lettered(self, piece: str) -> str:
        """Return the piece with "C. Paris" as "(C)", and with "Paris" as "«C»"."""
        piece, texts = _bare(piece), self.texts.values()
        piece = words_as_digits(piece) if all(map(str.isdigit, texts)) else piece
        # Options such as "RR" and "Rr" differ in case alone.
        flags = re.I if len(set(map(str.lower, texts))) == len(set(texts)) else re.NOFLAG
        for letter, text in sorted(self.texts.items(), key=lambda option: -len(option[1])):  # "dark red" before "red"
            if text and text.lower() in piece.lower():
                whole = rf"(?<![\w.,/^-]){re.escape(text)}(?![\w/^]|[.,]\d| (?:answer|option|choice)\b)"
                piece = re.sub(rf"\(?\b(?-i:{letter})[.):]* (?:- )?{whole}", f"({letter})", piece, flags=flags)
                piece = piece if text.upper() in self.valid else re.sub(whole, f"«{letter}»", piece, flags=flags)
        return piece

    def opening(self, piece: str) -> str | None:
        """Return the options that a piece starts with, or "" where it wavers between several."""
        bare = _PREAMBLE.sub("", self.lettered(piece), 1).strip("[]'")
        if re.fullmatch(r"[A-Z]{2,3}", bare) and list(bare) == sorted(set(bare) & self.valid):
            return letters(" ".join(bare))
        first = _LETTER.match(bare)
        if not first or not self.is_choice(first, rest := bare[first.end() :]):
            return self.by_value(piece)
        chosen = first["letter"]
        while (joiner := _JOINER.match(rest)) and (other := _LETTER.match(rest, joiner.end())):
            rest, is_alternative = rest[other.end() :], re.search(rf"{OR}|[/|]|vs", joiner[0])
            if other["letter"] not in self.valid or not (is_alternative or _ENDS_A_MENTION.match(rest)):
                break
            if is_alternative and other["letter"] != chosen:
                return ""
            chosen += f" {other['letter']}"
        adds_another = re.search(r"\b(?:or|and) (?:option )?\([A-Z]\)", _REASON.split(rest.split(". ")[0])[0])
        return "" if adds_another and not _REJECTED.search(rest) else letters(chosen)

    def is_choice(self, mention: re.Match[str], rest: str) -> bool:
        """Return whether a letter that opens a piece chooses its option."""
        clause = re.split(r"[,.;:(\n，。而]", rest)[0][:14]
        denied = re.search(WRONG if clause.isascii() else _DENIED, clause)
        called_wrong = _CALLED_WRONG.match(rest) and not self.asks_for_wrong()
        if denied or called_wrong or mention["letter"].upper() not in self.valid:
            return False
        if mention["close"] == "»":  # an option's text may be the start of a sentence or a formula
            return bool(re.match(rf"\s*(?:$|[\n,;&]|{AND}|{OR})", rest))
        if mention["letter"].islower():
            return bool(mention["close"] or re.match(r"$|[.:]\s|\s*\n", rest))
        return bool(mention["close"] or _AFTER_LETTER.match(mention.string, mention.end()))

    def named_in(self, sentence: str) -> str | None:
        """Return the one option that a sentence names and does not reject. A letter outranks a text."""
        piece = self.lettered(re.sub(r"\*\*([A-Z])(?:\*\*|[.):](?= ))", r"(\1)", sentence))
        for pattern in (_MARKED, _LONE, _BY_TEXT) if re.search(RIGHT, piece, re.I) else (_MARKED, _BY_TEXT):
            if mentions := [found for found in pattern.finditer(piece) if found[found.lastindex or 0] in self.valid]:
                named = {found[found.lastindex or 0] for found in mentions}
                clause = re.split("[,;]", piece[: mentions[0].start()])[-1] + piece[mentions[0].start() :]
                is_rejected = _REJECTED.search(_REASON.split(clause)[0])
                return named.pop() if len(named) == 1 and not is_rejected else None
        return None


def _bare(text: str) -> str:
    return re.sub(r"[ \t]+", " ", re.sub(r"[$\"«»]", "", plain(text[:PIECE]))).strip().rstrip(" .")
