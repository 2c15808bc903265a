"""Sentences and pairs in GLUE's schema. A row is its fields in upstream's order, then its label."""

from collections.abc import Sequence

import pyarrow as pa

from ...benchmarks.glue import SUBSETS
from . import SampleFiles, parquet

Row = tuple[object, ...]

VALIDATION: dict[str, list[Row]] = {
    "cola": [
        ("The children built a raft from old barrels.", "acceptable"),
        ("The letter were wrote by she yesterday.", "unacceptable"),
        ("Whoever finds the key may keep it.", "acceptable"),
        ("What did the baker sell bread and?", "unacceptable"),
    ],
    "sst2": [
        ("a warm , funny film that earns every one of its tears ", "positive"),
        ("two dull hours in search of a plot ", "negative"),
        ("the cast is a delight from the first scene to the last ", "positive"),
        ("not even the fine score can save this muddle ", "negative"),
    ],
    "mrpc": [
        ("The bridge will reopen on Monday .", "Traffic returns to the bridge on Monday .", "equivalent"),
        ("Profits rose 4 percent in the spring .", "The firm hired 400 people in the spring .", "not_equivalent"),
        ("The storm cut power to 900 homes .", "Some 900 homes lost power in the storm .", "equivalent"),
        ("The council approved the new library .", "The council put off its vote on the library .", "not_equivalent"),
    ],
    "qqp": [
        ("How do I keep bread fresh for longer?", "How can I stop bread from going stale?", "duplicate"),
        ("How far away is the Moon?", "How old is the Moon?", "not_duplicate"),
        ("What does 猫 mean in English?", "What is the English word for 猫?", "duplicate"),
        ("How do I learn to swim?", "Where can I buy a swimsuit?", "not_duplicate"),
    ],
    "stsb": [
        ("A man is slicing an onion.", "A man is cutting up an onion.", 4.8),
        ("A dog runs along the beach.", "A dog is sleeping on the beach.", 2.4),
        ("A girl plays the violin.", "The price of copper fell sharply.", 0.0),
        ("Two boys are kicking a ball.", "Some children are playing football.", 3.6),
    ],
    "mnli": [
        ("The museum is closed every Monday.", "There is a day when the museum is shut.", "entailment"),
        ("She bought a ticket for the night train.", "She was going to visit her brother.", "neutral"),
        ("Nobody in the village owns a car.", "The village doctor owns two cars.", "contradiction"),
        ("All three of the lamps were broken.", "At least one lamp was broken.", "entailment"),
    ],
    "qnli": [
        ("What do bees collect from flowers?", "Bees visit flowers to gather nectar and pollen.", "entailment"),
        ("When was the lighthouse built?", "The lighthouse is painted red and white.", "not_entailment"),
        ("Which river flows through Cairo?", "Cairo lies on both banks of the Nile.", "entailment"),
        ("How tall can bamboo grow?", "Bamboo is used for scaffolding in many cities.", "not_entailment"),
    ],
    "rte": [
        ("The ferry, which sank in 1950, was raised last May.", "A ferry sank in 1950.", "entailment"),
        ("The mayor said she might open a new school.", "A new school has opened.", "not_entailment"),
        ("Both of the town's mills closed after the flood.", "The town had two mills.", "entailment"),
        ("The team lost the final by a single point.", "The team won the final.", "not_entailment"),
    ],
    "wnli": [
        ("The ladder did not reach the roof because it was too short.", "The ladder was too short.", "entailment"),
        ("The ladder did not reach the roof because it was too high.", "The ladder was too high.", "not_entailment"),
        ("The cat ignored the milk because it was sour.", "The milk was sour.", "entailment"),
        ("The cat ignored the milk because it was asleep.", "The milk was asleep.", "not_entailment"),
    ],
}

TRAIN: dict[str, list[Row]] = {
    "cola": [("The soup tastes of ginger.", "acceptable"), ("Him seem that is tired.", "unacceptable")],
    "sst2": [("a small gem of a comedy ", "positive"), ("clumsy and far too long ", "negative")],
    "mrpc": [
        ("The shop shuts at six .", "Closing time at the shop is six .", "equivalent"),
        ("The flight left on time .", "The flight was nearly empty .", "not_equivalent"),
    ],
    "qqp": [
        ("Why is the sky blue?", "What makes the sky look blue?", "duplicate"),
        ("How do I boil an egg?", "How long do hens live?", "not_duplicate"),
    ],
    "stsb": [("A woman rides a horse.", "A woman is riding a horse.", 5.0), ("A bird sings.", "A man is typing.", 0.2)],
    "mnli": [
        ("The road was covered in ice.", "The road was free of ice.", "contradiction"),
        ("He planted a pear tree.", "He likes pears more than plums.", "neutral"),
    ],
    "qnli": [
        ("What is glass made from?", "Most glass is made by melting sand.", "entailment"),
        ("Who designed the tower?", "The tower has 300 steps.", "not_entailment"),
    ],
    "rte": [
        ("Thieves took three paintings from the gallery.", "Paintings were stolen.", "entailment"),
        ("The farm grows wheat and barley.", "The farm raises sheep.", "not_entailment"),
    ],
    "wnli": [
        ("The ice melted in the pan because it was hot.", "The pan was hot.", "entailment"),
        ("The nail bent against the wall because it was hard.", "The nail was hard.", "not_entailment"),
    ],
}


def _table(name: str, rows: Sequence[Row]) -> bytes:
    subset = SUBSETS[name]
    records = [
        {
            **dict(zip(subset.fields, fields, strict=True)),
            "label": subset.labels.index(label) if subset.labels else label,
            "idx": idx,
        }
        for idx, (*fields, label) in enumerate(rows)
    ]
    return parquet(records, {"idx": pa.int32(), "label": pa.int64() if subset.labels else pa.float32()})


def files() -> SampleFiles:
    found = {}
    for name in SUBSETS:
        validation = "validation_matched" if name == "mnli" else "validation"
        found[f"{name}/{validation}-00000-of-00001.parquet"] = _table(name, VALIDATION[name])
        found[f"{name}/train-00000-of-00001.parquet"] = _table(name, TRAIN[name])
    return found
