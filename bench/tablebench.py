"""How many pages and image tokens TableBench's rows take in the `paper` style."""

from pixelworld import Style, image_tokens
from pixelworld.renderers.document import render
from pixelworld.tasks import reading
from pixelworld.tasks.registry import TASKS

from .data import real_rows
from .printing import print_table


def main() -> None:
    pages, tokens = [], 0
    for subset in dict.fromkeys(part.subset for part in TASKS["tablebench"].parts):
        rows = real_rows("tablebench", subset)
        for entry in rows.entries(0, reading.count(*rows)):
            rendering = render(entry.example.view("peap").blocks, Style(), seed=0, key=entry.id)
            pages.append(len(rendering.sizes))
            tokens += image_tokens(rendering, "qwen2.5-vl")
    figures = [len(pages), f"{pages.count(1) / len(pages):.1%}", max(pages), f"{tokens / len(pages):,.0f}"]
    print_table("TableBench pages", ["Rows", "On one page", "Most pages", "Qwen2.5-VL tokens a row"], [figures])


if __name__ == "__main__":
    main()
