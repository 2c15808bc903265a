"""Where a reply states its answer, whatever kind of answer that is.

Patterns that see a whole reply have bounded repeats, and all others see bounded pieces, so that time stays linear.
"""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise

from .cues import corrects, dangles, opens_narrative, opens_steps, replacement
from .languages import ANSWER_IS, ANSWER_LABEL, CHECK, EXPLANATION, IF, RESULT
from .markup import plain

PIECE = 600  # characters of a statement or sentence that a short answer is looked for in
_LAST_STATEMENTS = 40

_MARKUP = r"[*_`\"'} \t]{0,8}"
_MARKER = re.compile(
    r"(?P<braces>\\(?:boxed|fbox) ?\{)"
    r"|(?P<tag><(?:final_)?answer>|<\|begin_of_box\|>)"
    r"|(?P<field>[\"'](?:final[_ ]?)?(?:answer|label|prediction)[\"']\s{0,4}:\s{0,12})"
    rf"|(?P<label>(?:(?<![a-z])(?:answers?(?:\(s\))?|ans)|{ANSWER_LABEL}){_MARKUP}[\u00a0\u202f]?[:：=]|【答案】"
    rf"|^[#*_ \t]{{0,10}}(?:(?:(?:final|correct) )?answer|{ANSWER_LABEL}){_MARKUP}(?:$|[-–—] )"
    r"|^#### ?(?=[-$]{0,2}\d[\d,.]{0,30} ?$))"
    r"|(?P<prose>\banswers?(?: (?:to|for) (?:the|this|your) (?:question|problem)(?: \"[^\"\n]{1,200}\")?"
    r"| here| choice| option| letter|, (?:therefore|then),)?"
    rf"{_MARKUP} (?:is|are|(?:would|should|must|will|seems to|appears to) be)\b{_MARKUP}:?"
    rf"|(?:{ANSWER_IS})(?: ?[:：])?)",
    re.I | re.M,
)
_RESULT = re.compile(
    rf"^[#*_ ]{{0,10}}(?:final )?(?:{RESULT})(?: final)?{_MARKUP}[:：][*_ ]{{0,6}}"
    r"(?P<value>(?-i:[A-Z])|(?!1\.\s)[-$€]{0,2}\d[\d.,/]{0,30}(?: ?[^\s\d:=*]{1,20})?)[*_. ]{0,6}$",
    re.I | re.M,
)
_EXPLAINS = re.compile(rf"\W{{0,12}}(?:{CHECK}|{EXPLANATION}){_MARKUP}[:：\n]", re.I)
_CLOSING_TAG = re.compile(r"</(?:final_)?answer>|<\|end_of_box\|>", re.I)
_BRACE = re.compile(r"\\.|[{}]")
_FILLER_LINE = re.compile(r"(?:[\s*_:$#>\"'-]|\\[\[\]()]|`{1,3}\w{0,12}$)*+")
_SUPPOSED = re.compile(
    r"(?:\b(?:if|whether|unless|suppose|assum\w+|(?:might|may|could) (?:think|say|argue)|(?:not|n't) (?:think|mean))\b"
    rf"|{IF})[^.,:;!?\n，。、]*$",
    re.I,
)
_DISOWNED = re.compile(
    r"\b(?:wrong|incorrect|tempting|previous|earlier|initial|falsche|mauvaise|не(?:верный|правильный)) $|错误的?$"
    r"|\b(?:check|verify|confirm)(?:ing)? (?:our|the|my|this) $",
    re.I,
)
_PLACEHOLDER = re.compile(
    r"[\[<({$]{0,2}(?:(?:insert |put )?(?:your|the) )?(?:(?:final|correct|chosen|short|single|option|option's) )?"
    r"(?:answer|letter|number|label|option|choice|value|entity|score)(?: (?:goes )?here)?[\]>)}]{0,2}\W{0,4}"
    r"|<[^<>]*\b(?:letter|number|answer|label)\b[^<>:]*>\W*|(?:\[your [^\]]*\]|\$LETTER|AnswerName1).*"
    r"|[.…_\\?\s]*",
    re.I | re.S,
)
_REFUSAL = re.compile(
    r"\b(?:I|we)(?:'m| am| are)? (?:really |simply )?(?:can ?not|can't|unable to|not able to|won't|couldn't|could not)"
    r" (?:\w+ly )?(?:help|assist|answer|provide|comply|determine|tell|say|read|view|solve|give|count|decide|identify)"
    r"|\bI (?:do not|don't) know\b|\bI(?:'m| am) not sure\b",
    re.I,
)
_ABSTENTION = re.compile(
    r"^\W*(?:n/a|unknown|unclear|unsure|undetermined|no answer|none of (?:the|these))\b"
    r"|\b(?:(?:can ?not|can't) be|(?:impossible|not possible|unable|no way) to) (?:determine|answer|tell|say|count)"
    r"|\b(?:not (?:\w+ )?enough|insufficient) (?:information|data)|\bno (?:correct|valid) (?:answer|option)"
    r"|\bnone of (?:the|these) (?:\w+ )?(?:options|choices|answers)",
    re.I,
)
_SENTENCE_END = re.compile(
    r"(?<=[.!?])[ \t]+(?=[A-ZÀ-ÞА-ЯΑ-Ω가-힣*¿])(?<!\b[A-Z]\. )(?<!\b(?:Mr|Dr|Ms|St|vs)\. )(?<!Mrs\. )"
    r"|(?<=[。！？।])(?![*”」])|\n"
)
_PLEASANTRY = re.compile(
    r"\W*(?:I hope|hope th|let me know|please let|feel free|is there any|would you like|if you (?:have|need|want))",
    re.I,
)
CONCLUDING = re.compile(r"\W*(?:so|thus|hence|therefore|overall|in (?:total|all|conclusion|summary))\b", re.I)
_GAP = r"(?:[ $]|\\[() ,]|\\q?quad)*+"
_BETWEEN_BOXES = re.compile(rf"{_GAP}(?:,?{_GAP}(?:\\text\{{ ?)?(and|or) ?\}}?|,){_GAP}(?:\w ?= ?)?")


@dataclass(frozen=True)
class Statement:
    """What follows one "Answer:", or stands in one box, answer tag or JSON field."""

    text: str
    in_prose: bool = False  # "the answer is ...", which need not be followed by an answer
    below: bool = False  # it starts on a later line than its marker
    heading: bool = False  # "Answer:" as the heading of a worked solution


def without_echo(text: str, question: str) -> str:
    """Without runs of the question's lines, which small models copy from the page, nor its form, as "<a number>"."""
    asked = [line.strip() for line in question.split("\n") if line.strip()]
    pairs = set(pairwise(asked))
    lines = text.split("\n")
    filled = [(place, line.strip()) for place, line in enumerate(lines) if line.strip()]
    copied = {place for (i, a), (j, b) in pairwise(filled) if (a, b) in pairs for place in (i, j)}
    text = "\n".join(line for place, line in enumerate(lines) if place not in copied)
    if form := re.search(r"Answer: (<[^<>]+>)\s*$", question[-PIECE:]):
        text = re.sub(rf"(?:Answer: ?)?{re.escape(form[1])}(?= ?(?:$|\n))", "", text).replace(form[1], "")
    return text


def statements(text: str) -> list[Statement]:
    """The last first, except that an explicit one outranks the prose after it, unless that corrects it."""
    ranked: list[Statement] = []
    explicit_end = None
    for marker, found in _marked(text):
        if found.in_prose and explicit_end is not None and not corrects(text[explicit_end : marker.end()]):
            ranked.insert(1, found)
            continue
        ranked.insert(0, found)
        working = found.heading or (marker["label"] and opens_narrative(text[marker.end() : marker.end() + PIECE]))
        explicit_end = None if found.in_prose or working else marker.end()
    return ranked


@lru_cache(maxsize=8)  # one reply is looked through several times
def _markers(text: str) -> tuple[re.Match[str], ...]:
    return tuple(_MARKER.finditer(text))[-_LAST_STATEMENTS:]


def _marked(text: str) -> Iterator[tuple[re.Match[str], Statement]]:
    """In the order of the text, without suppositions and echoes of the answer template."""
    box, box_end = "", 0
    for marker in _markers(text):
        before, rest = text[max(0, marker.start() - 80) : marker.start()], text[marker.end() :]
        if marker["braces"]:
            inside = _braced(rest)
            own = " ".join(inside.split())
            # Boxes side by side are one answer: "\boxed{1} or \boxed{2}".
            joined = box and _BETWEEN_BOXES.fullmatch(text, box_end, marker.start())
            box = f"{box}{f' {joined[1]}' if joined[1] else ','} {own}" if joined and own != box else own
            found, box_end = Statement(box), marker.end() + len(inside) + 1
        elif marker["tag"]:
            found = Statement(_CLOSING_TAG.split(rest, 1)[0].strip())
        elif marker["field"]:
            found = Statement(_field(rest))
        elif _DISOWNED.search(before) or (marker["prose"] and _SUPPOSED.search(before)):
            continue
        else:
            found = _line(rest, in_prose=bool(marker["prose"]))
            heading = opens_steps(rest[:PIECE]) or (found.below and len(sentences(found.text)) > 3)
            found = replace(found, heading=heading)
        if len(found.text) > PIECE or not _PLACEHOLDER.fullmatch(plain(found.text)):
            yield marker, found


def stated(text: str, read: Callable[[Statement], str | None], otherwise: Callable[[str], str | None]) -> str | None:
    """The foremost statement that `read` understands, unless it is withdrawn. With none, `otherwise` decides."""
    corrected = [Statement(value)] if (value := replacement(text)) else []
    for statement in (*corrected, *statements(text), *_results(text)):
        piece = replace(statement, text=plain(statement.text[:PIECE]))
        if (answer := read(piece)) is not None:
            return answer
        if declines(piece.text):
            return None
    return otherwise(text)


def _results(text: str) -> Iterator[Statement]:
    """The last "Result: 72", if it is no step: it comes before all working, or only an explanation follows it."""
    for last in list(_RESULT.finditer(text))[-1:]:
        rest = text[last.end() :]
        is_used = re.search(rf"\b{re.escape(last['value'].split()[0])} ?[-+*/×x÷] ?\d", rest)
        is_final = not (text[: last.start()].strip() or is_used) or not rest.strip() or _EXPLAINS.match(rest)
        if is_final and not corrects(rest) and not any(map(CONCLUDING.match, sentences(rest)[-1:])):
            yield Statement(last["value"])


def tail(text: str) -> str:
    """What follows the last statement's marker, or the end of a text that has none."""
    ends = [marker.end() for marker, _ in _marked(text)]
    return text[ends[-1] :] if ends else text[-PIECE:]


def refuses(text: str) -> bool:
    return bool(_REFUSAL.search(text[:PIECE].replace("’", "'")))


def declines(text: str) -> bool:
    return refuses(text) or bool(_ABSTENTION.search(text[:PIECE]))


def sentences(text: str, question: str = "") -> list[str]:
    """Without closing pleasantries, lines of mere markup, and sentences that only repeat the question."""
    pieces = (piece.strip() for piece in _SENTENCE_END.split(text))
    found = [piece[-PIECE:] for piece in pieces if not _FILLER_LINE.fullmatch(piece)]
    if len(found) > 200:
        found = found[:100] + found[-100:]
    asked = " ".join(question.split())
    return [piece for piece in found if not _PLEASANTRY.match(piece) and not (piece.count(" ") > 4 and piece in asked)]


def is_cut_off(found: list[str]) -> bool:
    """Whether reasoning stops in the middle of a sentence."""
    if dangles(found[-1]):
        return True
    return len(found) > 2 and bool(re.search(r"(?:[-+=×/,:(]|\b[a-z]+ [a-z]+ [a-z]+|\b(?:the|a|of|is|to))$", found[-1]))


def _braced(rest: str) -> str:
    depth = 1
    for brace in _BRACE.finditer(rest, 0, 4 * PIECE):
        depth += {"{": 1, "}": -1}.get(brace[0], 0)
        if depth == 0:
            return rest[: brace.start()]
    return ""


def _field(rest: str) -> str:
    try:
        value = json.JSONDecoder(strict=False, parse_float=str, parse_int=str).raw_decode(rest[: 10 * PIECE])[0]
    except (ValueError, RecursionError):
        quoted = re.match(r"([\"'])(.*?)\1\s?(?:[,}\n]|$)", rest[:PIECE])
        return quoted[2] if quoted else re.split(r"[}\n]", rest[:PIECE])[0].strip(" ,")
    return ", ".join(map(str, value)) if isinstance(value, list) else "" if value is None else str(value)


def _line(rest: str, in_prose: bool) -> Statement:
    """The rest of the line; if that is empty, the next paragraph."""
    lines = rest.split("\n", 60)[:60]
    if not _FILLER_LINE.fullmatch(lines[0]) or lines[0].strip() == "-":
        return Statement(_CLOSING_TAG.split(lines[0], 1)[0].strip(), in_prose)
    paragraph: list[str] = []
    for line in lines[1:]:
        if not _FILLER_LINE.fullmatch(line):
            paragraph.append(line.strip())
        elif paragraph:
            break
    return Statement("\n".join(paragraph), in_prose, below=True)
