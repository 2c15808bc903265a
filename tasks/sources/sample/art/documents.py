"""Slides, encyclopedia pages and infographics. Each comes with its lines of text, as an OCR would list them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from . import figures
from .canvas import Canvas


@dataclass(frozen=True)
class Document:
    picture: bytes
    lines: Sequence[str]


def _chart_lines(values: Mapping[str, int], unit: str) -> list[str]:
    return [f"{name} {value}{unit}" for name, value in values.items()]


def slide(title: str, content: Sequence[str] | Mapping[str, int]) -> Document:
    """A title over bullet points or a bar chart."""
    canvas = Canvas(768, 432)
    canvas.box(0, 0, 768, 80, "#17365d")
    canvas.text(36, 40, title, 28, "white", bold=True, anchor="lm")
    if isinstance(content, Mapping):
        canvas.paste(figures.bars(content, 640, 310, "orange"), 64, 100)
        return Document(canvas.jpeg(), [title, *_chart_lines(content, "")])
    for place, point in enumerate(content):
        canvas.disc(52, 145 + 68 * place, 6, "orange")
        canvas.text(74, 145 + 68 * place, point, 24, anchor="lm")
    return Document(canvas.jpeg(), [title, *content])


def web_page(title: str, article: str, facts: Mapping[str, str]) -> Document:
    """An article with a box of facts beside it."""
    canvas = Canvas(760, 420)
    canvas.box(0, 0, 760, 44, "#eef0f3")
    canvas.text(20, 22, "Sample Encyclopedia", 16, bold=True, anchor="lm")
    canvas.box(440, 9, 740, 35, "white")
    canvas.text(450, 22, "Search", 16, "grey", anchor="lm")
    canvas.text(20, 84, title, 28, anchor="lm")
    canvas.line([(20, 108), (740, 108)], "grey", 1)
    canvas.paragraph(20, 124, article, 16, 460)
    canvas.box(505, 124, 740, 134 + 54 * len(facts), "#eef0f3")
    for place, (name, value) in enumerate(facts.items()):
        canvas.text(517, 145 + 54 * place, name, 16, bold=True, anchor="lm")
        canvas.text(517, 167 + 54 * place, value, 16, "blue", anchor="lm")
    return Document(canvas.jpeg(), [article, *(f"{name}: {value}" for name, value in facts.items())])


def infographic(
    title: str, colour: str, figures_shown: Mapping[str, str], chart: str, shares: Mapping[str, int], footnote: str
) -> Document:
    """A tall poster: headline figures, a chart of percentages, and small print."""
    canvas, lines = Canvas(640, 1100, "#f7f3ea"), [title]
    canvas.box(0, 0, 640, 130, colour)
    canvas.text(320, 65, title, 36, "white", bold=True)
    for place, (figure, caption) in enumerate(figures_shown.items()):
        y = 215 + 135 * place
        canvas.disc(110, y, 58, colour)
        canvas.text(110, y, figure, 28, "white", bold=True)
        canvas.text(190, y, caption, 24, anchor="lm")
        lines += [figure, caption]
    canvas.text(320, 610, chart, 24, bold=True)
    canvas.paste(figures.bars(shares, 560, 370, colour, "%"), 40, 650)
    canvas.text(320, 1064, footnote, 12)
    return Document(canvas.jpeg(), [*lines, chart, *_chart_lines(shares, "%"), footnote])
