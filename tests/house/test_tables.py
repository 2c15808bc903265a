from pixelworld.tables import Table, csv_file

TABLE = Table(["Task", "Gap", "Cut"], [["a|b_", "-1.50", "-"], ["  007\x1b", "10", "-"]], "Gaps").without_empty(["Cut"])


def test_cells_stay_as_given_and_numbers_align_right():
    assert str(TABLE).splitlines() == ["Gaps", "  Task      Gap", "  a|b_    -1.50", "    007?     10"]


def test_text_stays_text_in_every_format():
    assert r"a\|b\_" in TABLE.markdown() and "&emsp;007?" in TABLE.markdown()
    assert r"a\textbar{}b\_ & $-$1.50 \\" in TABLE.latex()
    assert csv_file([{"name": "=1+1", "gap": -0.5}]) == "name,gap\n'=1+1,-0.5\n"
