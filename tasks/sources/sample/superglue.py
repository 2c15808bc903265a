"""Questions in SuperGLUE's schema. In each list, the last two rows are train and the rest are validation."""

import re
from collections.abc import Sequence

from ...base import Record
from . import SampleFiles

_OTTERS = (
    "Sea otters have no blubber. They keep warm with very dense fur, and open shellfish by hitting them on stones."
)
_VENUS = "Venus is the second planet from the Sun. It has no moon, and its thick air makes it hotter than Mercury."
_TEA = "Green tea and black tea are made from the same plant. Black tea is left to oxidise, which darkens its leaves."

# False is 0 and True is 1 wherever a label is a truth value.
BOOLQ = [
    ("do sea otters use tools", _OTTERS, 1),
    ("do sea otters keep warm with blubber", _OTTERS, 0),
    ("is venus hotter than mercury", _VENUS, 1),
    ("does venus have a moon", _VENUS, 0),
    ("do green and black tea come from one plant", _TEA, 1),
    ("does oxidising make tea leaves paler", _TEA, 0),
]

# entailment, contradiction, neutral
CB = [
    ("The porter looked up. He had not noticed that the train had left.", "the train had left", 0),
    ("A: Will it snow tonight? B: It is far too warm. I don't think it will.", "it will snow tonight", 1),
    ("The door was ajar. Perhaps the cook thought someone was inside.", "someone was inside", 2),
    ("She smiled. Did he know that she had already paid the bill?", "she had already paid the bill", 0),
    ("He was sorry that the shop had closed.", "the shop had closed", 0),
    ("A: Is it a fair price? B: No, I don't believe it is.", "it is a fair price", 1),
]

COPA = [
    ("The pavement was wet.", "It had rained.", "The sun had come out.", "cause", 0),
    ("The boy let go of the balloon.", "It turned blue.", "It floated away.", "effect", 1),
    ("The woman put on her glasses.", "She was thirsty.", "She wanted to read.", "cause", 1),
    ("I left the ice cream on the table.", "It melted.", "It grew harder.", "effect", 0),
    ("The car would not start.", "Its battery was flat.", "Its seats were clean.", "cause", 0),
    ("The baker forgot the yeast.", "The oven broke.", "The bread stayed flat.", "effect", 1),
]

# A paragraph, and for each of its questions the candidates with their labels.
MULTIRC = [
    (
        "The keeper climbed the lighthouse at dusk. She cleaned the lens and filled the lamp with oil. "
        "At midnight a fog came in, so she sounded the horn until dawn. ",
        {
            "What did the keeper do before midnight?": {"Cleaned the lens": 1, "Filled the lamp": 1, "Went fishing": 0},
            "Why did she sound the horn?": {"Because of the fog": 1, "Because the oil ran out": 0},
        },
    ),
    (
        "A seed needs water and warmth to sprout. It needs light only once its first leaves open. ",
        {"What does a seed need in order to sprout?": {"Water": 1, "Light": 0}},
    ),
]

# The passage, the query, the entities and the answers.
RECORD = [
    (
        "The Danube rises in Germany and passes Vienna and Budapest on its way to the Black Sea. This week its barges "
        "stood still in Hungary.\n@highlight\nLow water stops shipping at Budapest\n@highlight\nVienna is unaffected",
        "Captains stranded in the Hungarian capital, @placeholder, are waiting for rain.",
        ["Black Sea", "Budapest", "Danube", "Germany", "Hungary", "Vienna"],
        ["Budapest"],
    ),
    (
        "Mount Everest stands on the border of Nepal and China. Most climbers fly to Kathmandu and walk to its foot."
        "\n@highlight\nThe Everest season opens in April",
        "No summit on Earth is higher than that of @placeholder.",
        ["China", "Everest", "Kathmandu", "Mount Everest", "Nepal"],
        ["Everest", "Mount Everest"],
    ),
    (
        "Voyager 2, launched by NASA, flew past Jupiter and Saturn before reaching Uranus and, last of all, Neptune."
        "\n@highlight\nThe probe is still sending data",
        "The final planet that the probe visited was @placeholder.",
        ["Jupiter", "NASA", "Neptune", "Saturn", "Uranus", "Voyager 2"],
        ["Neptune"],
    ),
    (
        "The Panama Canal lets ships pass between the Atlantic and the Pacific.\n@highlight\nShips avoid Cape Horn",
        "Before it opened, ships had to sail around @placeholder.",
        ["Atlantic", "Cape Horn", "Pacific", "Panama Canal"],
        ["Cape Horn"],
    ),
    (
        "Sydney is larger than Canberra, the capital of Australia.\n@highlight\nParliament meets in the capital",
        "Members of parliament therefore travel to @placeholder to vote.",
        ["Australia", "Canberra", "Sydney"],
        ["Canberra"],
    ),
]

# entailment, not_entailment
RTE = [
    ("The orchestra, founded in 1921, toured Japan last year.", "The orchestra has been to Japan.", 0),
    ("Engineers hope to finish the tunnel by winter.", "The tunnel is finished.", 1),
    ("The vaccine was approved after three years of trials.", "The vaccine was tested.", 0),
    ("The harbour handles more fish than timber.", "The harbour handles no timber.", 1),
    ("The old theatre burned down on Friday.", "There was a fire at the theatre.", 0),
    ("The zoo is expecting a panda.", "The zoo has sold a panda.", 1),
]

WIC = [
    ("bank", "We sat on the bank of the river.", "The bank refused the loan.", 0),
    ("boil", "Please boil the water.", "She boiled the potatoes.", 1),
    ("light", "The suitcase is light.", "He chose a light shade of green.", 0),
    ("key", "I lost the key to the shed.", "This key opens the front door.", 1),
    ("bat", "A bat flew out of the cave.", "He swung the bat at the ball.", 0),
    ("climb", "They climb the hill daily.", "We climbed the stairs.", 1),
]

# The text, the noun phrase, and the pronoun, which is its last occurrence in the text.
WSC = [
    ("The vase fell off the shelf because it was wobbly and badly nailed up.", "the shelf", "it", 1),
    ("The fox chased the hens until they flew onto the roof.", "The fox", "they", 0),
    ("The nurse gave the patient a blanket because he was shivering.", "the patient", "he", 1),
    ("I poured tea from the pot into the cup until it overflowed.", "the pot", "it", 0),
    ("The coat would not fit in the bag because it was too bulky.", "The coat", "it", 1),
    ("The farmers netted the cherries because they were ripening.", "The farmers", "they", 0),
]


def _numbered(columns: str, rows: Sequence[Sequence[object]]) -> list[Record]:
    return [{**dict(zip(columns.split(), row, strict=True)), "idx": idx} for idx, row in enumerate(rows)]


def _multirc() -> list[Record]:
    records: list[Record] = []
    questions = [(number, text, *item) for number, (text, items) in enumerate(MULTIRC) for item in items.items()]
    for question_number, (paragraph_number, paragraph, question, candidates) in enumerate(questions):
        for answer, label in candidates.items():
            idx = {"paragraph": paragraph_number, "question": question_number, "answer": len(records)}
            records.append({"paragraph": paragraph, "question": question, "answer": answer, "idx": idx, "label": label})
    return records


def _record() -> list[Record]:
    records = _numbered("passage query entities answers", RECORD)
    for record in records:
        spans = [match for entity in record["entities"] for match in re.finditer(re.escape(entity), record["passage"])]
        record["entity_spans"] = {
            "text": [span[0] for span in spans],
            "start": [span.start() for span in spans],
            "end": [span.end() for span in spans],
        }
        record["idx"] = {"passage": record["idx"], "query": record["idx"]}
    return records


def _wic() -> list[Record]:
    records = _numbered("word sentence1 sentence2 label", WIC)
    for record in records:
        for side in "12":
            span = next(re.finditer(rf"\b{record['word']}\w*", record[f"sentence{side}"])).span()
            record[f"start{side}"], record[f"end{side}"] = span
    return records


def _wsc() -> list[Record]:
    records = _numbered("text span1_text span2_text label", WSC)
    for record in records:
        text = record["text"]
        record["span1_index"] = text.count(" ", 0, text.index(record["span1_text"]))
        record["span2_index"] = text.count(" ", 0, text.rindex(f" {record['span2_text']} ") + 1)
    return records


def files() -> SampleFiles:
    configs = {
        "boolq": _numbered("question passage label", BOOLQ),
        "cb": _numbered("premise hypothesis label", CB),
        "copa": _numbered("premise choice1 choice2 question label", COPA),
        "multirc": _multirc(),
        "record": _record(),
        "rte": _numbered("premise hypothesis label", RTE),
        "wic": _wic(),
        "wsc.fixed": _wsc(),
    }
    return {
        f"{config}/{split}-00000-of-00001.parquet": rows
        for config, records in configs.items()
        for split, rows in (("validation", records[:-2]), ("train", records[-2:]))
    }
