"""Wiki-SS as the paper has it: Natural Questions with screenshots of the Wikipedia pages that answer them."""

from ..base import Context, Example, Record, Task, Upstream
from ..multimodal import paper_release
from ..multimodal.joined_answers import split_answers

CITATION = """@inproceedings{ma2024dse,
  title={Unifying Multimodal Retrieval via Document Screenshot Embedding},
  author={Ma, Xueguang and Lin, Sheng-Chieh and Li, Minghan and Chen, Wenhu and Lin, Jimmy},
  booktitle={EMNLP},
  year={2024}
}"""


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
