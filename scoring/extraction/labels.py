"""The label that a reply gives, among the words that its prompt offers."""

import re
from collections.abc import Sequence

from .rules import AnswerParser
from .statements import Statement
from .wording import corrects, declines, plain, sentences

# For each kind of two-way question: the words that affirm it, and those that deny it without a "not".
_POLES = (
    (r"entail(?:ment|s|ed)?|impl(?:y|ies|ied)|contains? the answer|follows?", r"contradict(?:ion|s|ory|ed)?|neutral"),
    (
        r"acceptable|grammatical(?:ly (?:correct|acceptable))?|well formed",
        r"(?:grammatically )?unacceptable|ungrammatical|grammatically incorrect|ill formed",
    ),
    (
        r"equivalent|paraphrases?|duplicates?|(?:the )?same (?:meaning|thing|question|sense)|means? the same",
        r"inequivalent|different (?:meanings?|senses?)|different(?=\W*$)",
    ),
)
_TRUTH = (r"true|correct(?= answer to|\W*$)", r"false|untrue|incorrect(?= answer to|\W*$)")
_YES_NO = tuple(rf"{word}(?= ?(?:$|[^\w\s]|\n| (?:or|and|because|since|as|it|they|the)\b))" for word in ("yes", "no"))
_SYNONYMS = {
    "entailment": r"entail(?:ment|s|ed)?",
    "contradiction": r"contradict(?:ion|s|ory|ed)?",
    "neutral": r"neutral|neither(?: entail\w* nor contradict\w*| contradict\w* nor entail\w*|(?=\W*$))",
}
_NEGATION = re.compile(r"(?:\b(?:not|no|non|never|neither|nor|cannot|hardly|without)|n't)(?: (?!only\b)\w+){0,3} \W?$")
_SUPPOSED = re.compile(r"\b(?:whether|if|either)\b[^,;:]*$")
_ASIDE = re.compile(r"\b(?:because|since|although|though|despite|rather than|instead of|even if)\b[^,;]*|\([^()]*\)")


def _words(text: str) -> str:
    text = re.sub(r"\bNot(?=[A-Z])", "not ", plain(text)).casefold()
    return re.sub(r"[ \t_]+|(?<=\w)-(?=\w)", " ", text).strip()


class LabelParser(AnswerParser):
    kind = "label"

    def __init__(self, labels: Sequence[str], question: str, reply: str) -> None:
        super().__init__(question)
        instruction = question.strip().split("\n")[0]
        self.labels = self.verbatim = labels
        self.exact = {_words(label): label for label in labels}
        self.opens_with_label = _words(re.split(r"[.\n]", reply.lstrip())[0]) in self.exact and not corrects(reply)
        patterns = {label: [re.escape(word)] for word, label in self.exact.items()}
        if sides := _sides(self.exact):
            # Under "yes" and "no", only the instruction tells what words such as "paraphrase" would mean.
            topic = _words(sides[0]) + (f" {_words(instruction)}" if _words(sides[0]) in ("yes", "true") else "")
            poles = [pole for pole in _POLES if re.search(rf"\b(?:{pole[0]})\b", topic)]
            for side, label in enumerate(sides):
                patterns[label] = [] if _words(label) in ("yes", "no") else patterns[label]
                patterns[label] += [pole[side] for pole in (*poles, _TRUTH, _YES_NO)]
        else:
            for word, label in self.exact.items():
                patterns[label] += [_SYNONYMS[word]] if word in _SYNONYMS else []
        # The longest label first, so that "very good" is not read as "very".
        self.order = sorted(patterns, key=len, reverse=True)
        groups = (f"({'|'.join(patterns[label])})" for label in self.order)
        self.pattern = re.compile(rf"(?<!\w)(?:{'|'.join(groups)})(?!\w)")

    def stated(self, statement: Statement) -> str | None:
        said = _words(statement.plain)
        if statement.in_prose and self.opens_with_label and not any(one in said for one in self.exact):
            return None  # in "False. The correct answer is Yes.", the prose is about the passage's own question
        found = self.alone(statement.plain)
        return self.within((sentences(statement.plain) or [""])[0]) if found is None else found

    def whole(self, text: str) -> str | None:
        """Find a reply that only lists the labels."""
        first = {_words(sentence).strip("-. ") for sentence in sentences(text)[:2]}
        return "" if len(first) > 1 and first <= self.exact.keys() else None

    def verdict(self, sentence: str, text: str) -> str | None:
        return self.within(sentence)

    def mentions(self, words: str) -> list[str]:
        """Return the labels that the words assert, with negations resolved."""
        found, start = [], 0
        for match in self.pattern.finditer(words):
            label = self.order[(match.lastindex or 1) - 1]
            negated = _NEGATION.search(words[start : match.start()])
            start = match.end()
            if _SUPPOSED.search(words[: match.start()]):
                continue
            if not negated:
                found.append(label)
            elif len(self.labels) == 2 and not re.search(r"\b(?:neither|nor)\b", negated[0]):
                found.append(self.labels[label == self.labels[0]])
        return found

    def alone(self, line: str) -> str | None:
        """Return a label that stands by itself at the start, or "" where others are offered with it."""
        words = _words(line)
        if words in self.exact:
            return self.exact[words]
        words = words.lstrip("\"'[(<{$ ")
        match = self.pattern.match(words)
        if not match:
            return None
        label, rest = self.order[(match.lastindex or 1) - 1], words[match.end() :]
        offer = re.match(r"[\"']?(?: ?[,/|] ?(?:or )?| or | and )[\"']?", rest)
        other = self.pattern.match(rest, offer.end()) if offer else None
        if other and self.order[(other.lastindex or 1) - 1] != label:
            return ""
        return label if re.match(r" ?(?:$|[^\w\s?]|\n)| (?:because|since|as)\b", rest) else None

    def within(self, sentence: str) -> str | None:
        if sentence.endswith("?") or declines(sentence):
            return None
        words = _words(sentence)
        main = _ASIDE.sub("", words)
        for part in (main, re.split(r"\b(?:but|so|therefore)\b", main)[-1]):
            if len(said := set(self.mentions(part))) == 1:
                return said.pop()
        return None


def _sides(labels: dict[str, str]) -> tuple[str, str] | None:
    """Return the affirming and the denying label, where there are just these two."""
    denials = [word for word in labels if re.match(r"no$|false$|no[nt]? |un(?:acceptable|grammatical)$", word)]
    if len(labels) != 2 or len(denials) != 1:
        return None
    return next(label for word, label in labels.items() if word != denials[0]), labels[denials[0]]
