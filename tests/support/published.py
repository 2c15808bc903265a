"""Published replies of real models, as rows that `grade` takes."""

import gzip
import json
import re
from string import ascii_uppercase

from pixelworld.tasks.reading import count, entries


def row(metric, answer, choices=(), answers=(), text="", id="row", subset="main", **meta):
    return {
        "id": id,
        "subset": subset,
        "text": text,
        "choices": list(choices),
        "answer": answer,
        "answers": list(answers) or [answer],
        "meta": json.dumps({"metric": metric, "measure": "mean", **meta}),
    }


def published(shared_data, name):
    """Each record with its row."""
    (path,) = (shared_data / "responses").glob(f"{name}.jsonl*")
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as lines:
        return [(record, _row(name, record)) for record in map(json.loads, lines)]


def official(record):
    return float(record["official_correct"] if "official_correct" in record else record["official_score"])


def states_several_answers(record):
    return len(set(re.findall(r"answer is \(?([A-J])\b", record["response"]))) > 1


def _row(name, record):
    gold, extra, text = record["gold"], record.get("extra", {}), record.get("question", "")
    if name == "cruxeval":
        return row("python_output", gold)
    if name == "squad_v2":
        golds = [one for one in gold if one] or ["unanswerable"]
        return row("span", golds[0], answers=golds, abstain="unanswerable")
    if name == "mbpp":
        return row("python", "", tests=gold, imports=extra["test_imports"])
    if name == "docvqa":
        return row("anls", gold[0], answers=gold)
    if "chart_type" in extra:
        return row("chart", gold, table=extra["table"], chart_type=extra["chart_type"])
    if name == "mathvista":
        options = extra["options"] or ()
        return row("math", ascii_uppercase[options.index(gold)] if options else gold, options, text=text)
    metric = {"gsm8k": "number", "tablebench": "rouge_l"}.get(name, "choice")
    options = extra.get("options", [""])
    return row(metric, gold, options[0] if isinstance(options[0], list) else options, text=text)


def source_rows(source, task, prompt):
    """The test rows of a task, with their targets, straight from its source and without images."""
    for part in task.parts:
        if part.split != "test":
            continue
        files = source.fetch(task, part)
        for entry in filter(None, entries(task, part, files, prompt, 0, count(task, part, files))):
            one = entry.example
            meta = {**one.meta, "measure": one.measure}
            made = row(one.metric, one.answer, one.choices, one.answers, one.text, entry.id, entry.subset, **meta)
            yield {**made, "target": one.target or f"Answer: {one.answer}"}
