"""What GLUE and SuperGLUE share: a question about a few labelled fields, answered with upstream's label name."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ..renderers.blocks import Text
from ..scoring.names import Measure
from . import prompts
from .base import Example, Part, PromptKind, Record

UNLABELLED = -1


@dataclass(frozen=True)
class Classification:
    instruction: str
    fields: Mapping[str, str]  # column -> the caption that it is shown under
    labels: Sequence[str]  # upstream's names in upstream's order, which differs between subsets
    measure: Measure = "mean"
    context: Sequence[str] = ()  # the columns that `semi` draws; all if empty

    @property
    def columns(self) -> list[str]:
        return [*self.fields, "label", "idx"]

    def shown(self, record: Record, columns: Sequence[str] = ()) -> str:
        return "\n".join(f"{self.fields[column]}: {record[column].strip()}" for column in columns or self.fields)

    def subject(self, record: Record) -> tuple[str, list[Text]]:
        """The question and its material, without captions. Where `semi` draws every field, all are the question."""
        asked = (record[column].strip() for column in self.fields if column not in self.context)
        return "\n".join(asked), [Text(record[column].strip()) for column in self.context]

    def example(self, record: Record, prompt: PromptKind) -> Example | None:
        label = label_index(record, len(self.labels))
        if label is None:
            return None
        shown, (question, material) = self.shown(record), self.subject(record)
        two_class_measure = self.measure != "mean" and len(self.labels) == 2
        return Example(
            blocks=[Text(f"{self.instruction}\n{shown}\n{prompts.closing(prompts.one_of(self.labels), prompt)}")],
            answer=self.labels[label],
            choices=self.labels,
            metric="label",
            measure=self.measure,
            meta={"positive": self.labels[1]} if two_class_measure else {},
            source_id=source_id(record),
            question=question,
            about=material,
            context=[Text(self.shown(record, self.context))],
        )


def label_index(record: Record, labels: int) -> int | None:
    label: int | None = record["label"]
    if label is None or label == UNLABELLED:
        return None
    if label not in range(labels):
        raise ValueError(f"the label {label!r} is not a number from 0 to {labels - 1}")
    return label


def source_id(record: Record) -> str:
    """Upstream's `idx`; its numbers joined by hyphens, outermost first, where it is a struct."""
    idx = record["idx"]
    if not isinstance(idx, dict):
        return str(idx)
    return "-".join(
        str(idx[level]) for level in ("paragraph", "passage", "question", "query", "answer") if level in idx
    )


def parts(
    subset: str, columns: Sequence[str], rows: tuple[int, int], *, config: str = "", validation: str = "validation"
) -> list[Part]:
    """`rows` counts validation and train. Test labels are private, so validation is what gets scored."""
    return [
        Part(
            files=[f"{config or subset}/{source_split}-*.parquet"],
            subset=subset,
            split=split,
            source_split=source_split,
            columns=columns,
            expected=expected,
        )
        for split, source_split, expected in (("test", validation, rows[0]), ("train", "train", rows[1]))
    ]
