import json

import matplotlib.figure
import numpy as np
import pytest

from pixelworld import render_table
from support.pages import fixed, ink_outside_boxes
from support.tables import assert_every_cell_is_drawn

STYLE = fixed(table_engine="dataframe_image")
pytestmark = pytest.mark.filterwarnings("error:Glyph")


@pytest.fixture
def drawn_texts(monkeypatch):
    """The strings of the figure that the library saves."""
    texts, save = [], matplotlib.figure.Figure.savefig

    def spy(figure, *args, **kwargs):
        texts[:] = [text.get_text() for text in figure.texts]
        return save(figure, *args, **kwargs)

    monkeypatch.setattr(matplotlib.figure.Figure, "savefig", spy)
    return texts


def test_cells_reach_the_figure_as_written(drawn_texts, caplog):
    long = "word " * 40 + "END"
    rows = [["007", "1.50", None], ["$\\frac$", "<br> &amp;", "中文"], [long, "x\ny", "\x07"]]
    rendering = render_table(["a", "a", "b"], rows, style=STYLE)
    assert drawn_texts[:9] == ["a", "a", "b", "007", "1.50", "null", "$\\frac$", "<br> &amp;", "中文"]
    assert drawn_texts[9].split() == long.split() and drawn_texts[10:] == ["x\ny", "⟨U+0007⟩"]
    assert rendering.record()["substitutions"] == [{"code_point": "U+0007", "reason": "control", "count": 1}]
    assert "findfont" not in caplog.text


@pytest.mark.parametrize(("height", "width"), [(105, 1), (2, 32)])
def test_large_tables_keep_their_last_row_and_column(height, width):
    columns, rows = [f"c{n}" for n in range(width)], [[f"g{y}"] * width for y in range(height)]
    rendering = render_table(columns, rows, style=STYLE)
    assert_every_cell_is_drawn(rendering, columns, rows)
    ink_outside_boxes(rendering)
    for word in rendering.words:
        cell = np.asarray(rendering.pages[word.page].crop(word.box))[:-5]
        assert cell.min() < 60 and min(cell[:3].min(), cell[:, 0].min()) > 200
    assert all(page.height <= 768 for page in rendering.pages)


def test_the_hosts_matplotlib_settings_change_nothing():
    before = render_table(["a"], [["b"]], style=STYLE).record()
    with matplotlib.rc_context({"font.family": "serif", "savefig.dpi": 50, "figure.facecolor": "red"}):
        assert render_table(["a"], [["b"]], style=STYLE).record() == before


def test_tablebench_tables_with_unusual_cells(shared_data, drawn_texts):
    path = shared_data / "hub/Multilingual-Multimodal-NLP/TableBench/TableBench.jsonl"
    tables = [json.loads(line)["table"] for line in path.read_bytes().splitlines()]
    unusual = [table for table in tables if max(json.dumps(table, ensure_ascii=False)) > "\u3000"]
    assert unusual
    for table in unusual[:6]:
        rendering = render_table(table["columns"], table["data"], style=STYLE, strict=True)
        assert_every_cell_is_drawn(rendering, table["columns"], table["data"])
        assert len(drawn_texts) == len(table["columns"]) * (len(table["data"]) + 1)
