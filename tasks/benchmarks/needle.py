"""Needle: one value hidden at a known depth of a long random text, among others of its kind."""

from ...renderers.blocks import Text
from .. import prompts
from ..base import Context, Example, Part, Record, Task, Upstream
from ..generated import ANIMALS, CITIES, DEEDS, PLACES, QUALITIES, THINGS, TIMES, WORKERS, Dice, SeedReader

# The characters of each subset's texts, and its test rows. Train has four times as many.
SUBSETS = {"500": (500, 300), "2k": (2000, 300), "8k": (8000, 150), "32k": (32_000, 60), "128k": (128_000, 30)}
SAMPLE_CHARACTERS = 500
FORMS = {"number": "the number", "word": "the word", "identifier": "the identifier"}
DEPTHS = (0.0, 0.25, 0.5, 0.75, 1.0)
NEEDLES = 4  # so that finding the only odd line is not enough


def convert(record: Record, context: Context) -> Example:
    dice, index = record["dice"], record["index"]
    # Three kinds and five depths: any 15 rows in a row hold every pair once.
    kind, depth = list(FORMS)[index % len(FORMS)], DEPTHS[index % len(DEPTHS)]
    keys, values = dice.several(CITIES, NEEDLES), _values(dice, kind)
    asked, *decoys = (f"The secret {kind} of {key} is {value}." for key, value in zip(keys, values, strict=True))
    characters = SAMPLE_CHARACTERS if record["sample"] else SUBSETS[context.subset][0]
    sentences = _filler(dice, characters - len(" ".join([asked, *decoys])))
    for decoy in decoys:
        sentences.insert(dice.below(len(sentences) + 1), decoy)
    sentences.insert(round(depth * len(sentences)), asked)
    passage, question = Text(" ".join(sentences)), f"What is the secret {kind} of {keys[0]}?"
    return Example(
        blocks=[passage, Text(f"{question}\n{prompts.closing(FORMS[kind], context.prompt)}")],
        context=[passage],
        answer=values[0],
        choices=sorted(values),
        meta={"kind": kind, "depth": depth, "characters": len(passage.text), "chance": 1 / NEEDLES},
        question=question,
    )


def _values(dice: Dice, kind: str) -> list[str]:
    if kind == "word":
        return dice.several(ANIMALS, NEEDLES)
    if kind == "number":
        return [str(number) for number in dice.several(range(10**6, 10**7), NEEDLES)]
    return [f"{number:x}" for number in dice.several(range(0xA << 44, 1 << 48), NEEDLES)]  # each starts with a letter


def _filler(dice: Dice, characters: int) -> list[str]:
    """As many whole sentences as fit, each with the space before it."""
    sentences: list[str] = []
    lists = (
        WORKERS,
        DEEDS,
        QUALITIES,
        THINGS,
        PLACES,
        TIMES,
    )
    while True:
        sentence = "The {} {} the {} {} near the {} {}.".format(*map(dice.one, lists))
        if (characters := characters - len(sentence) - 1) < 0:
            return sentences
        sentences.append(sentence)


TASK = Task(
    name="needle",
    title="Needle in a text",
    upstream=Upstream(generated=True, licence="MIT"),
    parts=[
        Part(files=[], subset=subset, split=split, source_split=split, expected=rows * times, prompt_length=characters)
        for subset, (characters, rows) in SUBSETS.items()
        for split, times in {"test": 1, "train": 4}.items()
    ],
    convert=convert,
    reader=SeedReader(),
    modalities=("text", "peap", "semi"),
    average="subsets",
    notes="The texts are generated from the seed. `meta` gives each needle's kind and depth. `choices` holds the four "
    "hidden values, and is not shown as options; chance is a guess among them.",
)
