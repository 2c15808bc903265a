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

# Accepted answers were joined by bare commas. A comma beside a space, or between thousands, is part of an answer.
_JOINT = re.compile(r"(?<=\S),(?=\S)(?!(?<=\d,)\d{3}(?!\d))")


def convert(record: Record, context: Context) -> Example | None:
    stored = record["Answer"]
    alternatives = stored if isinstance(stored, list) else _JOINT.split(paper_release.stored_answer(record))
    return paper_release.example(record, "page", context.prompt, alternatives)


TASK = Task(
    name="wiki_ss",
    title="Wiki-SS",
    upstream=Upstream(repo=paper_release.REPO, citation=CITATION, redistributable=False),
    parts=[paper_release.part("WikiSS_QADataset", expected=3000)],
    convert=convert,
    modalities=("text", "peap", "semi"),
    notes=f"{paper_release.NOTES} The paper scores against all accepted answers joined by commas, which is `answer`; "
    "we take the best of that string and of each answer in it.",
    shard_rows=100,
    row_bytes=2_400_000,
)
