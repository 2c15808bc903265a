"""The benchmarks' own rules with their faults, so that published tables can be matched. None is our main score."""

import re
import string
import unicodedata
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from decimal import Decimal
from typing import Any

import regex
from rapidfuzz.distance import LCSseq, Levenshtein

from ..errors import UsageError

Options = Mapping[str, Any]

_ANLS_THRESHOLD = 0.5
_SECONDS_FOR_A_PATTERN = 5  # a release may come from anyone
_MATCH_OPTIONS = {"regexes_to_ignore", "ignore_case", "ignore_punctuation", "ignore_numbers"}


def normalise(text: str) -> str:
    """Normalise as SQuAD's evaluate-v1.1.py does. Punctuation is deleted, so "10.6" equals "106"."""
    return " ".join(re.sub(r"\b(?:a|an|the)\b", " ", _without(text.lower(), string.punctuation)).split())


def squad_f1(answer: str, gold: str) -> float:
    """Return the F1 of SQuAD, which XQuAD in every language, ReCoRD and LongBench's English questions use too."""
    said, wanted = normalise(answer).split(), normalise(gold).split()
    shared = (Counter(said) & Counter(wanted)).total()
    return 2 * shared / (len(said) + len(wanted)) if shared else 0.0


def rouge_l(answer: str, gold: str) -> float:
    """Return ROUGE-L as TableBench and the PixelWorld paper do, over ASCII letters and digits alone."""
    said, wanted = (re.findall(r"[a-z0-9]+", normalise(text)) for text in (answer, gold))
    return 2 * LCSseq.similarity(said, wanted) / (len(said) + len(wanted)) if said and wanted else 0.0


def tablebench_match(answer: str, gold: str, margin: float) -> float:
    """Match as TableBench's leaderboard does. It deletes punctuation first, so its numbers are whole and unsigned."""
    said, wanted = normalise(answer), normalise(gold)
    if said.isdecimal() and wanted.isdecimal():
        return float(abs(Decimal(said[:1000]) - Decimal(wanted)) <= Decimal(wanted) * Decimal(str(margin)))
    return float(said == wanted)


def anls(answer: str, gold: str) -> float:
    """Return ANLS as the DocVQA challenge defines it, which measures the lengths before it trims."""
    length = max(len(answer.upper()), len(gold.upper()), 1)
    similarity = 1 - Levenshtein.distance(" ".join(answer.lower().split()), " ".join(gold.lower().split())) / length
    return similarity if similarity >= _ANLS_THRESHOLD else 0.0


def recipe_figures(answer: str | None, gold: str) -> dict[str, float]:
    """Return the two figures of the Pixel Reasoner recipe: a percentage, and a similarity of raw strings."""
    return {
        "recipe_acc": 100.0 * ((answer or "").strip().lower() == gold.strip().lower()),
        "recipe_anls": Levenshtein.normalized_similarity(answer or "", gold),
    }


def declared_score(rule: Options, reply: str, gold: str) -> float:
    """Score a whole reply by the rule that a row declares in meta["official"]."""
    if fault := unsupported(rule):
        raise UsageError(f"the row's official score needs {fault}, which this PixelWorld lacks. Upgrade it.")
    if rule["rule"] == "longbench_number":
        numbers = re.findall(r"\d+", reply)
        return numbers.count("".join(re.findall(r"\d+", gold)[:1])) / len(numbers) if numbers else 0.0
    for stop in filter(None, rule.get("until") or ()):
        reply = reply.partition(stop)[0]
    targets = rule.get("target", gold)
    try:
        for step in rule.get("filters") or ():
            reply = _FILTERS[step["function"]](reply, {"choices": rule.get("choices", ()), **step})
        options = rule.get("options") or {}
        wanted = [_ignoring(str(one), options) for one in (targets if isinstance(targets, list) else [targets])]
        return float(_ignoring(reply, options) in wanted)
    except (regex.error, TimeoutError) as error:
        raise UsageError(f"a pattern of the row's official score cannot be used ({error}). Mend its task.") from error


def unsupported(rule: Options) -> str | None:
    """Name the part of a declared rule that cannot be reproduced, if there is one."""
    unknown = (
        *(f"the rule {name}" for name in {rule.get("rule")} - {"exact_match", "longbench_number"}),
        *(f"the filter {step['function']}" for step in rule.get("filters") or () if step["function"] not in _FILTERS),
        *(f"the option {name}" for name in sorted(set(rule.get("options") or ()) - _MATCH_OPTIONS)),
    )
    return next(iter(unknown), None)


def _without(text: str, characters: str) -> str:
    return text.translate(str.maketrans("", "", characters))


def _ignoring(text: str, options: Options, punctuation: str = string.punctuation) -> str:
    """Drop what lm-evaluation-harness's exact_match is told to ignore."""
    for pattern in options.get("regexes_to_ignore") or ():
        text = regex.sub(pattern, "", text, timeout=_SECONDS_FOR_A_PATTERN)
    text = text.lower() if options.get("ignore_case") else text
    text = _without(text, punctuation) if options.get("ignore_punctuation") else text
    return _without(text, string.digits) if options.get("ignore_numbers") else text


def _selected(pattern: str, text: str, step: Options) -> str | None:
    """Return the match that a filter selects: its first group that is not empty."""
    matches, place = regex.findall(pattern, text, timeout=_SECONDS_FOR_A_PATTERN), step.get("group_select", 0)
    if not -len(matches) <= place < len(matches):
        return None
    found = next(filter(None, matches[place]), None) if isinstance(matches[place], tuple) else matches[place]
    return None if found is None else str(found).strip()


def _by_pattern(reply: str, step: Options) -> str:
    found = _selected(step.get("regex_pattern", r"#### (\-?[0-9\.\,]+)"), reply, step)
    return step.get("fallback", "[invalid]") if found is None else found


def _by_pattern_or_choice(reply: str, step: Options) -> str:
    """Try the pattern, then an option's text, then a letter after a colon."""
    choices: Sequence[str] = step["choices"]
    marks = "".join(sign for sign in {*reply, *"".join(choices)} if unicodedata.category(sign).startswith("P"))
    letters = string.ascii_uppercase[: len(choices)]
    by_text = {_ignoring(text.strip(), step, marks): letter for text, letter in zip(choices, letters, strict=False)}
    texts = "|".join(sorted(map(re.escape, by_text), key=len, reverse=True))
    letter = by_text.get(_selected(texts, _ignoring(reply, step, marks), step) or "")
    letter = letter or _selected(rf":\s*({'|'.join(letters)})", reply, step)
    return _by_pattern(reply, {**step, "fallback": ""}) or (f"({letter})" if letter else _by_pattern("", step))


# The filters of lm-evaluation-harness 0.4.13, for one reply.
_FILTERS: dict[str, Callable[[str, Options], str]] = {
    "regex": _by_pattern,
    "multi_choice_regex": _by_pattern_or_choice,
    "take_first": lambda reply, _: reply,
    "remove_whitespace": lambda reply, _: reply.strip(),
    "lowercase": lambda reply, _: reply.lower(),
    "uppercase": lambda reply, _: reply.upper(),
    "map": lambda reply, step: str((step.get("mapping_dict") or {}).get(reply, step.get("default_value"))),
}
