"""How many pages and image tokens TableBench's rows take in the `paper` style."""

from pixelworld import Style, image_tokens
from pixelworld.renderers.rendering import render
from pixelworld.tables import Table
from pixelworld.tasks import reading
from pixelworld.tasks.registry import TASKS

from .data import real_rows


def main() -> None:
    pages, tokens = [], 0
    for subset in dict.fromkeys(part.subset for part in TASKS["tablebench"].parts):
        rows = real_rows("tablebench", subset)
        for entry in rows.entries(0, reading.count(*rows)):
            rendering = render(entry.example.view("peap").blocks, Style(), seed=0, key=entry.id)
            pages.append(len(rendering.sizes))
            tokens += image_tokens(rendering, "qwen2.5-vl")
    figures = [str(len(pages)), f"{pages.count(1) / len(pages):.1%}", str(max(pages)), f"{tokens / len(pages):,.0f}"]
    header = ["Rows", "On one page", "Most pages", "Qwen2.5-VL tokens a row"]
    print(Table(header, [figures], "TableBench pages").markdown())


if __name__ == "__main__":
    main()
