from pixelworld import render_text
from pixelworld.tasks import reading
from pixelworld.tasks.registry import select
from pixelworld.tasks.sources.fetching import open_source


def test_no_real_test_row_lacks_a_glyph(shared_data):
    source, words, rows = open_source(shared_data / "hub"), set(), 0
    for task in select(["glue", "superglue", "mmlu_pro", "arc", "gsm8k", "mbpp", "tablebench"]):
        for part in (part for part in task.parts if part.split == "test"):
            files = source.fetch(task, part, None)
            for entry in reading.entries(task, part, files, task.default_prompt, 0, reading.count(task, part, files)):
                words.update(word for word in entry.example.text.split() if not word.isascii())
                rows += 1
    found = render_text(" ".join(sorted(words)), style="clean").record()["substitutions"]
    assert rows > 87_000 and len(words) > 1000
    assert [item for item in found if item["reason"] == "no_glyph"] == []
