"""The option that a reply chooses: by its letter, or by its text."""

import re
from collections.abc import Callable, Sequence
from string import ascii_uppercase

from .languages import AND, ARTICLE, CLOSING_VERB, NOT_AFTER, NOT_BEFORE, OPTION, OR, RIGHT, UNSPACED, WRONG
from .numbers import with_digits
from .rules import Extraction, Reader, extract
from .statements import Statement
from .wording import PIECE, declines, plain, sentences

_PREAMBLE = re.compile(
    rf"(?:[-\s$\"'*_,:{{：「【«→⇒]|=>|(?:(?:{ARTICLE}) ?)?(?:{OPTION})(?![a-z])"
    rf"|(?:{ARTICLE}) (?=(?-i:[A-Z])\b)"
    r"|(?:therefore|thus|then|most likely|likely|probably|clearly|indeed|the|choice|letter|answer)\b)*",
    re.I,
)
_ALONE = rf"(?![^\W{UNSPACED}]|\^|'(?!d[ıi]r)\w)"  # Turkish says "C'dir"
_LETTER = re.compile(rf"(?P<open>[(\[<] ?)?(?P<letter>[A-Za-z]){_ALONE}(?P<close> ?[)\]>】」])?[$\"'*_}}]*")
_JOINER = re.compile(
    rf"(?:\s*(?:[,;&/]|{AND}|{OR}))+\s*(?:(?i:{OPTION}) ?)?\$?|\s+(?=\(?[A-Z]\)?(?:\s[A-Z])*$)|(?i: and | or )"
)
_AFTER_LETTER = re.compile(
    r"\s*(?:$|[\n,;/&(\[]|[.:](?![A-Z]\.)|[-—] |[^\x00-\u036f\u2000-\u2bff]|d[ıi]r\b)"
    rf"|\s+(?:{AND}|{OR}|(?:because|since|as|which|is)\b)"
)
_MARKED = re.compile(
    rf"(?<![A-Za-z\d)}}])\(([A-Z])\)|(?<![A-Za-z])(?i:{OPTION}|choice)\W{{0,4}}(?<![A-Za-z])([A-Z]){_ALONE}"
    r"|\*\*([A-Z])(?:\*\*|[.):] )"
)
_LONE = re.compile(rf"(?<![^\W{UNSPACED}])(?!^[AEI] [a-z])[A-Z]{_ALONE}")
_DENIED = re.compile(rf"{NOT_BEFORE}|{NOT_AFTER}|{WRONG}", re.I)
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
_CLOSING = re.compile(
    r"(?:\b(?i:so|thus|hence|therefore|(?:based on|according to) [^,]*),?|"
    r"(?:^|[,;] )(?P<clause>[^,;]*)\b[Ii]t(?:'s| is| must be| would be))"
    r" (?P<letter>[A-Z])[.!]?$"
)
_APPROVAL = re.compile(r"\b(?:right|correct) (?:answer|option|choice)\b")  # names no option "right"
_CALLED_WRONG = re.compile(
    r" (?:is (?:wrong|incorrect|tempting)|(?:is not|isn't|cannot be|can't be) (?:correct|right|the answer))\b"
)
_REJECTED = re.compile(
    rf"\b(?:incorrect|wrong|false|eliminat\w+|rule[sd]? out|neither|whether|if)\b|{_DENIED.pattern}", re.I
)
_LISTED = re.compile(r"(?:[-*•+\s]|\d{1,2}\. ){0,8}(?:Option )?\(?([A-Z])[.):]")
_TICKED = re.compile(r"[✓✔✅☑]|(?:[-–—:(←.] ?|\bis (?:the )?)\**(?:correct|right answer)\b(?! [a-z]+ )", re.I)
_HEADING = re.compile(r"\W*(?:the )?(?:answer )?(?:options|choices)(?: are)?\W*", re.I)


def letters(answer: str) -> str:
    """Return one or several letters, in the form that they are compared in."""
    return ", ".join(sorted(set(re.findall(r"\b[A-Z]\b", answer.upper())))) or answer


def read_choice(
    text: str, options: Sequence[str], question: str = "", equivalent: Callable[[str, str], bool] | None = None
) -> Extraction:
    """Extract the letter, or letters as "A, C". `equivalent` tells whether an answer is an option in another form."""
    text = _LOOKALIKE.sub(
        lambda letter: letter[0] if letter[0] in "".join(options) else letter[0].translate(_LOOKALIKES), text
    )
    return extract(text, _ChoiceReader(options, question, equivalent))


class _ChoiceReader(Reader):
    kind = "choice"

    def __init__(self, options: Sequence[str], question: str, equivalent: Callable[[str, str], bool] | None) -> None:
        super().__init__(question)
        self.options = dict(zip(ascii_uppercase, options, strict=False))
        self.keys = {letter: _key(option) for letter, option in self.options.items()}
        self.valid = set(self.options or ascii_uppercase[:10])
        self.equivalent = equivalent

    def prose(self, text: str) -> str:
        """Drop the first run of lines that only repeat the options in order."""
        if re.search(r"^\(?a\) .*\n+\(?b\) ", text, re.M):
            text = re.sub(r"(?m)^\(?[a-j]\) ", lambda letter: letter[0].upper(), text)
        lines = text.split("\n")
        run: list[int] = []
        last = ""
        for place, line in enumerate(lines[:200]):
            letter = self.named_by(line) if _LISTED.match(line) else None
            if letter and run and letter > last and not (len(run) > 1 and place - run[-1] > run[1] - run[0]):
                run.append(place)
            elif len(run) > 1 and line.strip():
                break
            elif line.strip():
                run = [place] if letter else []
            last = letter or last
        if len(run) < 2:
            # A line before a listing keeps its first option from being read as the answer.
            return f"Options:\n{text}" if _is_listing(text.strip().split("\n")) else text
        start = run[0] - (run[0] > 0 and bool(_HEADING.fullmatch(lines[run[0] - 1][:PIECE])))
        return "\n".join(lines[:start] + lines[run[-1] + 1 :])

    def stated(self, statement: Statement) -> str | None:
        piece = statement.plain
        if _is_listing(piece.split("\n")) and piece.count("\n") > 1:
            return None
        found = self.opening(piece)
        if found is None and not declines(piece) and not (first := (sentences(piece) or ["?"])[0]).endswith("?"):
            return self.named_in(first)
        return found

    def whole(self, text: str) -> str | None:
        lines = [line.strip()[:PIECE] for line in text.split("\n") if line.strip()]
        in_order = 1 < len(lines) <= 3 and lines == sorted(lines) and not _is_listing(lines)
        return self.several("\n".join(lines)) if in_order or set(lines) <= self.valid else None

    def announced(self, text: str) -> str | None:
        for pick in list(_PICK.finditer(text))[:-20:-1]:
            before = re.split(r"[.,;\n]", text[max(0, pick.start() - 60) : pick.start()])[-1]
            piece = plain(text[pick.end() : pick.end() + PIECE])
            if len(self.options) > 2 and re.match(r"[^.\n]*\bmore \w+ than\b", piece):
                continue  # the better of two need not be the best of all
            if not _REJECTED.search(before) and not _is_listing(piece.split("\n")) and (got := self.opening(piece)):
                return got
        return None

    def listed(self, lines: Sequence[str]) -> str | None:
        """Return the one option that is ticked, or the one that gets a line to itself after all were gone through."""
        listed = [(found[1], line) for line in lines[-40:] if (found := _LISTED.match(line))]
        order = [letter for letter, _ in listed]
        ends_in_list = len(listed) > 1 and listed[-1][1] == lines[-1] and any(map(_LISTED.match, lines[-8:-1]))
        goes_back = len(order) > 2 and order[-1] in order[:-1] and order[-3] < order[-2] >= order[-1]
        singled_out = len(order) == 1 and f"({order[0]})" in lines[0]  # after a list within one line
        if (goes_back and ends_in_list) or ((goes_back or singled_out) and self.named_by(listed[-1][1])):
            return order[-1]
        ticked = _only(list({letter for letter, line in listed if _TICKED.search(line, 2)}))
        return ticked or "" if ends_in_list or _is_listing(lines[-1:]) else None

    def alone(self, line: str) -> str | None:
        piece = plain(line)
        is_sentence = re.match(
            r"\W*(?:(?:Option|Choice) \(?[A-Z]\)? |[A-Z],? (?!because|since|and\b|or\b))[a-z]", piece
        )
        is_denied = re.match(r"\W*[A-Z]\W+(?:is )?(?:not|incorrect|wrong)\b", piece)
        if (is_sentence or is_denied) and not {_key(piece), _key(piece[2:])} & set(self.keys.values()):
            return None
        return self.opening(piece)

    def within(self, sentence: str) -> str | None:
        if (named := self.named_in(sentence)) or not self.equivalent:
            return named
        return _only([letter for letter, option in self.options.items() if self.equivalent(sentence, option)])

    def opening(self, piece: str) -> str | None:
        """Return the option that a piece starts with, or "" where it wavers between several."""
        bare = piece[_PREAMBLE.match(piece).end() :]  # type: ignore[union-attr]
        first = _LETTER.match(bare)
        if first and first["letter"].upper() in self.valid and not bare[first.end() :].strip(" ."):
            return first["letter"].upper()
        whole = {_key(piece), _key(piece).strip("[]()'"), _key(piece.split("\n")[0])}
        if named := [letter for letter, key in self.keys.items() if key and key in whole]:
            # Options such as "RR" and "Rr" differ in case alone.
            return _only(named) or _only([a for a in named if self.options[a].strip() == piece.rstrip(".")]) or ""
        if several := self.several(piece):
            return several
        if first and self.is_letter(first, bare[first.end() :]):
            return self.with_others(first["letter"].upper(), bare[first.end() :])
        if re.fullmatch(r"[A-Z]{2,3}\.?", bare) and set(run := bare.rstrip(".")) <= self.valid:
            return letters(" ".join(run)) if list(run) == sorted(set(run)) else None
        if self.equivalent:
            return _only([letter for letter, option in self.options.items() if self.equivalent(piece, option)])
        return None

    def several(self, piece: str) -> str | None:
        """Read a list of options, as "A C", "copper and tin" or "A. copper, D. tin"."""
        alone = re.sub(r"(?m)^[-•] |[\"'\[\],]", " ", piece).split()
        if len(alone) > 1 and set(alone) <= self.valid:
            return letters(" ".join(alone))
        parts = [part for part in re.split(r"[,;\n&]|\band\b", piece) if part.strip()]
        if not 1 < len(parts) <= len(self.keys):
            return None
        named = [self.named_by(part) for part in parts]
        return letters(" ".join(filter(None, named))) if all(named) else None

    def named_by(self, line: str) -> str | None:
        """Return the option of which this is the text, with or without its letter, and nothing more."""
        listed = _LISTED.match(line)
        if listed and _key(line[listed.end() :]) == self.keys.get(listed[1]):
            return listed[1]
        return _only([letter for letter, key in self.keys.items() if key and key == _key(line).lstrip("- ")])

    def is_letter(self, match: re.Match[str], rest: str) -> bool:
        letter = match["letter"]
        if letter.upper() not in self.valid:
            return False
        clause = re.split(r"[,.;:(\n，。而]", rest)[0][:14]
        denied = re.search(WRONG, clause) or (_DENIED.search(clause) and not clause.isascii())
        if denied and _key(clause) != self.keys.get(letter):  # "falsch" may be the option's text
            return False
        if _CALLED_WRONG.match(rest) and not self.asks_for_wrong():
            return False
        if match["close"]:
            return True
        if letter.islower():
            return bool(re.match(r"[.:]\s|\s*\n", rest))
        if _AFTER_LETTER.match(rest) or (self.keys.get(letter) and _key(rest).startswith(self.keys[letter])):
            return True
        # "A" and "I" are words, and "B = 3" is algebra.
        return letter not in "AI" and bool(re.match(r" +[\w$\"\\]", rest))

    def with_others(self, letter: str, rest: str) -> str:
        """Return the letter with those that "and" adds to it, or "" where "or" offers another."""
        chosen = {letter}
        own = self.keys.get(letter, "")
        if own and _key(rest).lstrip(".:,- ") == own:
            return letter
        if own and (repeated := re.match(rf"[.:,)\- ]*{re.escape(own)}\b", rest, re.I)):
            rest = rest[repeated.end() :] if re.match(rf",? (?:{OR})", rest[repeated.end() :]) else rest
        while (joiner := _JOINER.match(rest)) and (other := _LETTER.match(rest, joiner.end())):
            rest = rest[other.end() :]
            ends = re.match(rf"\s*(?:$|[\n.,;/&)\]。]|{AND}|{OR}|are\b|[A-Z]\b|{CLOSING_VERB})", rest)
            if other["letter"] not in self.valid or not (ends or re.search(OR, joiner[0])):
                break
            if re.search(rf"{OR}|/", joiner[0], re.I):
                return ""
            chosen.add(other["letter"])
        also = re.search(r"\b(or|and) (?:option )?\(([A-Z])\)", rest.split(". ")[0])
        if also and also[2] in self.valid and also[0].casefold() not in own and not _REJECTED.search(rest):
            return "" if also[1] == "or" else letters(" ".join({*chosen, also[2]}))
        return letters(" ".join(chosen))

    def named_in(self, sentence: str) -> str | None:
        """Return the one option that a sentence names and does not reject."""
        marked = {"".join(groups) for groups in _MARKED.findall(sentence)} & self.valid
        if not marked and re.search(RIGHT, sentence, re.I):
            marked = set(_LONE.findall(sentence)) & self.valid
        closing = _CLOSING.search(plain(sentence))
        if closing and closing["letter"] in self.valid and not marked:
            clause = closing["clause"] or ""
            if not _REJECTED.search(clause) and not re.search(r"\bor\b", clause, re.I):
                return closing["letter"]
        key = _key(sentence)
        if not marked:
            key = _APPROVAL.sub("answer", key) if {"right", "correct"} & set(self.keys.values()) else key
            if all(map(str.isdigit, self.keys.values())) and not re.search(r"\d", key):
                key = with_digits(key)
            named = {
                letter: option
                for letter, option in self.keys.items()
                if len(option) > (not option.isdigit())
                and option in key
                and re.search(rf"(?<![\w.,/^-]){re.escape(option)}(?![\w/^]|[.,]\d)", key)
            }
            # "red" inside "dark red" names nothing.
            marked = {a for a in named if not any(named[a] in named[b] and a != b for b in named)}
        if (letter := _only(list(marked))) is None:
            return None
        around = key.replace(self.keys.get(letter) or "\0", "")
        return None if _REJECTED.search(re.split(r"\b(?:because|since)\b", around)[0]) else letter


def _is_listing(lines: Sequence[str]) -> bool:
    """Return whether the lines open by going through the options."""
    listed = [match[1] for line in lines[:40] if (match := _LISTED.match(line))]
    if re.match(r"\W*A[.):].*\sB[.):].*\sC[.):]|\W*\(A\).*\s\(B\).*\s\(C\)", lines[0][:PIECE]):
        return True
    return bool(_LISTED.match(lines[0])) and listed[:2] == ["A", "B"]


def _key(text: str) -> str:
    return " ".join(re.sub(r"[$\"]", "", plain(text[:PIECE])).casefold().split()).strip(" .")


def _only(found: Sequence[str]) -> str | None:
    return found[0] if len(found) == 1 else None
