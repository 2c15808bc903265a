"""Wiki-SS as the paper has it: Natural Questions with screenshots of the Wikipedia pages that answer them."""

import re

from ..base import Context, Example, Record, Task, Upstream
from ..multimodal import paper_release

CITATION = """@inproceedings{ma2024dse,
  title={Unifying Multimodal Retrieval via Document Screenshot Embedding},
  author={Ma, Xueguang and Lin, Sheng-Chieh and Li, Minghan and Chen, Wenhu and Lin, Jimmy},
  booktitle={EMNLP},
  year={2024}
}"""


# A comma beside a space is part of an answer.
_COMMA = re.compile(r"(?<=\S),+(?=\S)")
_THOUSANDS = re.compile(r"(?<![\w.])[1-9]\d{0,2}(?:,\d{3}(?!\d))+")


def split_answers(joined: str, pages: str = "") -> list[str]:
    """The answers that bare commas join. `pages`, the text that holds them, tells 165,180 from 165 and 180."""
    numbers = list(_THOUSANDS.finditer(joined))
    inside = {place for number in numbers for place in range(*number.span())}
    doubtful = {number.start() + place for number in numbers for place in _joints(number[0], pages)}
    # A number that may be a list is accepted both ways.
    answers = (answer.strip(",") for kept in (inside, inside - doubtful) for answer in _split(joined, kept))
    return list(dict.fromkeys(answer for answer in answers if any(map(str.isalnum, answer))))


def _split(joined: str, kept: set[int]) -> list[str]:
    cuts = [comma.start() for comma in _COMMA.finditer(joined) if comma.start() not in kept]
    return [joined[start:stop] for start, stop in zip([0, *cuts], [*cuts, None], strict=True)]


def _joints(number: str, pages: str) -> list[int]:
    """The commas of this number that may join answers: all if a group returns, else one beside a page's number."""
    groups = number.split(",")
    commas = [place for place, character in enumerate(number) if character == "," and number[place + 1] != "0"]
    if len(groups[0]) < 3 or _holds(pages, number):
        return []
    if groups[0] in groups[1:] or any(_holds(pages, group) for group in groups if len(commas) == len(groups) - 1):
        return commas
    return [place for place in commas if _holds(pages, number[:place]) or _holds(pages, number[place + 1 :])]


def _holds(text: str, number: str) -> bool:
    return bool(re.search(rf"(?<!\d)(?<!\d[,.]){number.replace(',', ',?')}(?![,.]?\d)", text))


def convert(record: Record, context: Context) -> Example | None:
    stored = record["Answer"]
    joined = paper_release.stored_answer(record)
    alternatives = stored if isinstance(stored, list) else split_answers(joined, record["Text_Prompt"])
    return paper_release.example(record, "page", context.prompt, alternatives)


TASK = Task(
    name="wiki_ss",
    title="Wiki-SS",
    upstream=Upstream(
        repo=paper_release.REPO, revision=paper_release.REVISION, citation=CITATION, redistributable=False
    ),
    parts=[paper_release.part("WikiSS_QADataset", expected=3000)],
    convert=convert,
    version=2,
    modalities=("text", "peap", "semi"),
    notes=f"{paper_release.NOTES} The paper scores against all accepted answers joined by commas, which is `answer`; "
    "we take the best of that string and of each answer in it.",
    shard_rows=100,
    row_bytes=2_400_000,
)
