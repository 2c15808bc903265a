import multiprocessing
import pickle

import pytest

from pixelworld import PixelWorldError, RenderError, RenderTransform, Style, render_table, render_text
from pixelworld.renderers.fonts.faces import CODE_FACES, TEXT_FACES
from support.transforms import look, serve_looks

TEXTS = ["What is 2*x*y?", "def f():\n    return 1", "Café"]


def looks(rows):
    return [look(row["images"]) for row in rows]


def test_a_look_depends_on_the_row_the_seed_and_the_epoch_alone():
    draw = RenderTransform()
    single = looks(draw({"text": text}) for text in TEXTS)
    assert list(map(look, draw({"text": TEXTS[::-1]})["images"])) == single[::-1]
    assert looks([RenderTransform(seed=1)({"text": TEXTS[0]})]) != single[:1]
    draw.set_epoch(1)
    assert set(looks(draw({"text": text}) for text in TEXTS)).isdisjoint(single)
    draw.set_epoch(0)
    assert looks(draw({"text": text}) for text in TEXTS) == single


def test_ids_tell_equal_texts_apart_and_other_columns_pass_through():
    batch = {"q": ["same", "same"], "n": [0, 1]}
    drawn = RenderTransform("q", output="pages", id_column="n")(batch)
    assert look(drawn["pages"][0]) != look(drawn["pages"][1])
    assert drawn["n"] == [0, 1] and "pages" not in batch


def test_both_kinds_of_dataset_follow_the_epoch_through_shuffle_and_select():
    import datasets

    draw, rows = RenderTransform(), datasets.Dataset.from_dict({"text": TEXTS})
    indexed = rows.with_transform(draw).select([2, 1, 0]).shuffle(seed=0)
    streams = [rows.to_iterable_dataset().map(draw, batched=batched).shuffle(seed=0) for batched in (False, True)]
    for epoch in (0, 1):
        draw.set_epoch(epoch)
        expected = {text: look(draw({"text": text})["images"]) for text in TEXTS}
        for data in (indexed, *streams):
            assert {row["text"]: look(row["images"]) for row in data} == expected


def test_a_pickle_is_a_snapshot():
    draw = RenderTransform(style="clean")
    first = pickle.dumps(draw)
    draw.set_epoch(3)
    assert pickle.dumps(draw) != first  # or `Dataset.map` would reuse its cache
    twin = pickle.loads(pickle.dumps(draw))
    assert looks([twin({"text": "a"})]) == looks([draw({"text": "a"})])
    draw.set_epoch(4)
    assert twin.epoch == 3


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize(
    "method", [name for name in ("fork", "spawn") if name in multiprocessing.get_all_start_methods()]
)
def test_the_epoch_reaches_a_running_worker(method):
    draw, context = RenderTransform(), multiprocessing.get_context(method)
    ours, theirs = context.Pipe()
    worker = context.Process(target=serve_looks, args=(draw, theirs), daemon=True)
    worker.start()
    theirs.close()
    for epoch in (0, 5):
        draw.set_epoch(epoch)
        ours.send("a")
        assert ours.recv() == look(draw({"text": "a"})["images"])
    ours.send(None)
    worker.join()


def test_faults():
    with pytest.raises(PixelWorldError, match="no column 'text', only question"):
        RenderTransform()({"question": "a"})
    with pytest.raises(PixelWorldError, match="holds None"):
        RenderTransform()({"text": ["a", None]})
    with pytest.raises(PixelWorldError, match="column 'text' holds a table of 1 columns"):
        RenderTransform()({"text": {"columns": ["a"], "data": [[1, 2]]}})
    with pytest.raises(RenderError):
        RenderTransform(strict=True)({"text": "\x07"})


def test_code_and_tables_are_drawn_as_such():
    style = Style(fonts=TEXT_FACES[:1], code_fonts=CODE_FACES[:1], font_size=18, width=600, padding=9, noises=())
    code = RenderTransform(style=style, language="python")({"text": TEXTS[1]})
    assert look(code["images"]) == look(render_text(TEXTS[1], style=style, language="python").pages)
    table, expected = {"columns": ["a", "b"], "data": [[1, None]]}, render_table(["a", "b"], [[1, None]], style=style)
    draw = RenderTransform(style=style)
    assert look(draw({"text": table})["images"]) == look(draw({"text": [table]})["images"][0]) == look(expected.pages)


def test_a_table_goes_above_its_question_and_boxes_hold_all_the_ink():
    rows = {"text": ["Which one?"] * 3, "table": ['[["a", "b"], [1, 2]]', [{"a": 1, "b": 2}], None]}
    drawn = RenderTransform(table_column="table", boxes="words", style="clean")(rows)
    assert [" ".join(word["text"] for word in words) for words in drawn["words"]] == [
        *["a b 1 2 Which one?"] * 2,
        "Which one?",
    ]
    [page], words = drawn["images"][2], drawn["words"][2]
    scaled = RenderTransform(boxes="words", style="clean", model="qwen3-vl")({"text": "Which one?"})["words"]
    assert scaled[1]["box"][2] == round(words[1]["box"][2] * 1000 / page.width)
    page = page.convert("L")
    for word in words:
        page.paste(255, word["box"])
    assert page.getextrema() == (255, 255)
