"""Replies that go through the options, in which a letter at the start of a line chooses nothing."""

import re
from collections.abc import Callable, Sequence

from .statements import PIECE

LISTED = re.compile(r"(?:[-*•+\s]|\d{1,2}\. ){0,8}(?:Option )?\(?([A-Z])[.):]")
_RIGHT = re.compile(r"[✓✔✅☑]|(?:[-–—:(←.] ?|\bis (?:the )?)\**(?:correct|right answer)\b(?! [a-z]+ )", re.I)
_HEADING = re.compile(r"\W*(?:the )?(?:answer )?(?:options|choices)(?: are)?\W*", re.I)


def is_listing(lines: Sequence[str]) -> bool:
    """Whether the lines open by going through the options."""
    listed = [match[1] for line in lines[:40] if (match := LISTED.match(line))]
    if re.match(r"\W*A[.):].*\sB[.):].*\sC[.):]|\W*\(A\).*\s\(B\).*\s\(C\)", lines[0][:PIECE]):
        return True
    return bool(LISTED.match(lines[0])) and listed[:2] == ["A", "B"]


def without_options(text: str, named_by: Callable[[str], str | None]) -> str:
    """Without the first run of lines that only repeat the options in order."""
    lines = text.split("\n")
    run: list[int] = []
    last = ""
    for place, line in enumerate(lines[:200]):
        letter = named_by(line) if LISTED.match(line) else None
        if letter and run and letter > last and not (len(run) > 1 and place - run[-1] > run[1] - run[0]):
            run.append(place)
        elif len(run) > 1 and line.strip():
            break
        elif line.strip():
            run = [place] if letter else []
        last = letter or last
    if len(run) < 2:
        return text
    start = run[0] - (run[0] > 0 and bool(_HEADING.fullmatch(lines[run[0] - 1][:PIECE])))
    return "\n".join(lines[:start] + lines[run[-1] + 1 :])


def last_is_chosen(lines: Sequence[str]) -> bool:
    """Whether the last line goes back to an option, where a listing would go on to the next."""
    listed = [match[1] for line in lines[-40:] if (match := LISTED.match(line))]
    return len(listed) > 2 and listed[-1] in listed[:-1] and listed[-3] < listed[-2] >= listed[-1]


def marked_right(lines: Sequence[str]) -> str | None:
    """The one option of a listing that is ticked or called correct."""
    listed = [(match[1], line[match.end() :]) for line in lines[-40:] if (match := LISTED.match(line))]
    right = {letter for letter, rest in listed if _RIGHT.search(rest)}
    return right.pop() if len(right) == 1 and len(listed) > 1 else None


def singled_out(lines: Sequence[str], named_by: Callable[[str], str | None]) -> str | None:
    """The one option that gets a line to itself after it has been gone through with the others."""
    lines = lines[-40:]
    named = [(place, letter) for place, line in enumerate(lines) if LISTED.match(line) and (letter := named_by(line))]
    if len(named) != 1:
        return None
    ((place, letter),) = named
    earlier = set(re.findall(r"(?<!\w)([A-Z])[.):]", "\n".join(lines[:place])))
    return letter if letter in earlier and len(earlier) > 1 else None
