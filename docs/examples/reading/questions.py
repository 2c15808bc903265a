"""Write train.jsonl and test.jsonl: two facts and a question about one, which only reading can answer."""

import json
import random
import sys
from pathlib import Path

NAMES = "Anna Ben Carl Dora Emma Fred Gina Hugo Ivan Jack Kate Lena Mia Nick Omar Paul Rosa Sam Tom Vera"
THINGS = "apples bags books boxes cakes cards coins cups eggs hats keys kites maps pears pens rings shells toys"
ROWS = {"test": 200, "train": 400}


def question(rng):
    names, counts, goods = rng.sample(NAMES.split(), 2), rng.sample(range(10, 100), 2), rng.sample(THINGS.split(), 2)
    facts = {"{} has {} {}.".format(*parts): parts for parts in zip(names, counts, goods, strict=True)}
    fact, (name, count, things) = rng.choice(list(facts.items()))
    return {"question": f"{' '.join(facts)} How many {things} does {name} have?", "answer": count, "reply": fact}


def main(folder):
    folder.mkdir(parents=True, exist_ok=True)
    for split, rows in ROWS.items():
        rng = random.Random(split)
        (folder / f"{split}.jsonl").write_text("".join(json.dumps(question(rng)) + "\n" for _ in range(rows)))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
