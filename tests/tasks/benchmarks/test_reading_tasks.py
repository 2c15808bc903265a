import re
from collections import Counter

import pytest

import pixelworld
from pixelworld.release.reader import Release
from pixelworld.tasks import reading
from pixelworld.tasks.registry import TASKS
from pixelworld.tasks.sources.fetching import open_source


@pytest.fixture
def generate(tmp_path):
    """From a source that holds nothing."""

    def entries(name, subset, stop, start=0, split="test", seed=0):
        task = TASKS[name]
        (part,) = [part for part in task.parts if (part.subset, part.split) == (subset, split)]
        files = open_source(tmp_path).fetch(task, part, seed=seed)
        return list(reading.entries(task, part, files, "direct", start, stop))

    return entries


@pytest.mark.parametrize(("subset", "shape"), [("small", (5, 3)), ("large", (20, 8))])
def test_the_answer_is_the_one_cell_that_the_question_names(generate, subset, shape):
    places = set()
    for entry in generate("lookup", subset, 200):
        table, asked = entry.example.blocks
        header, *rows = table.cells()
        assert (len(rows), len(header)) == shape
        name, item = re.search(r"the (\w+) of the (\w+)\?", asked.text).groups()
        (row,) = [row for row in rows if row[0] == item]
        column = [other[header.index(name)] for other in rows]
        assert entry.example.answer == row[header.index(name)]
        assert column.count(entry.example.answer) == 1
        assert entry.example.view("semi").prompt == asked.text
        places.add(rows.index(row))
    assert places == set(range(shape[0]))


def test_a_seed_gives_the_same_rows_for_good(generate):
    assert generate("lookup", "small", 1)[0].example.choices == ["Denver", "Prague", "Sydney", "Lisbon", "Bangkok"]
    assert generate("needle", "500", 3)[2].example.answer == "ca32daf801f1"


@pytest.mark.parametrize(("name", "subset"), [("lookup", "small"), ("needle", "500")])
def test_rows_depend_on_the_seed_and_the_split_but_not_on_the_slice(generate, name, subset):
    rows = generate(name, subset, 20)
    assert generate(name, subset, 20, start=17) == rows[17:]
    others = generate(name, subset, 20, seed=1) + generate(name, subset, 20, split="train")
    assert len({entry.example.text for entry in rows + others}) == len({entry.id for entry in rows + others}) == 60


@pytest.mark.parametrize(("subset", "characters", "rows"), [("500", 500, 15), ("8k", 8000, 15), ("128k", 128_000, 2)])
def test_a_needle_stands_once_at_its_depth_in_a_text_of_its_length(generate, subset, characters, rows):
    examples = [entry.example for entry in generate("needle", subset, rows)]
    for example in examples:
        (passage,) = example.context
        kind, city = re.match(r"What is the secret (\w+) of (\w+)\?", example.view("semi").prompt).groups()
        (needle,) = re.finditer(rf"The secret {kind} of {city} is (\w+)\.", passage.text)
        assert needle[1] == example.answer
        assert passage.text.count(example.answer) == 1
        assert characters - 80 < len(passage.text) == example.meta["characters"] <= characters
        depth = needle.start() / (len(passage.text) - len(needle[0]))
        assert depth == pytest.approx(example.meta["depth"], abs=max(0.01, 80 / characters))
    assert set(Counter((example.meta["kind"], example.meta["depth"]) for example in examples).values()) == {1}


def test_another_seed_rebuilds_the_text_config_too(tmp_path):
    def texts(seed):
        pixelworld.render("lookup_small", source=tmp_path, out=tmp_path / "out", limit=2, seed=seed, style="clean")
        release = Release.open(tmp_path / "out")
        found = [release.rows(f"lookup_small_{name}", "test", ["text"]) for name in ("text", "clean_semi")]
        as_text, as_semi = ([row["text"] for row in rows] for rows in found)
        assert as_text == as_semi
        return as_text

    assert texts(0) != texts(1)
