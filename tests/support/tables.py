"""What both table engines must do."""

from support.pages import without_spaces


def assert_every_cell_is_drawn(rendering, columns, rows):
    """Each page opens with the header, and what follows the headers spells every cell, in order."""
    header, pages = without_spaces("".join(columns)), {}
    for word in rendering.words:
        pages[word.page] = pages.get(word.page, "") + word.text
    assert all(page.startswith(header) for page in pages.values())
    cells = "".join("null" if cell is None else str(cell) for row in rows for cell in row)
    assert "".join(page[len(header) :] for page in pages.values()) == without_spaces(cells)
