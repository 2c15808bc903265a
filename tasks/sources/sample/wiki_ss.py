"""Questions about drawn encyclopedia pages, in the schema of the paper's release."""

from . import SampleFiles
from .art.documents import web_page
from .pictures import stored_row

PAGES = {
    "Danube": (
        "The Danube is the second-longest river in Europe, after the Volga. It rises in the Black Forest and flows "
        "south-east through ten countries to the Black Sea.\n\nFour capitals stand on its banks: Vienna, Bratislava, "
        "Budapest and Belgrade.",
        {"Length": "2,850 km", "Source": "Black Forest", "Mouth": "Black Sea"},
    ),
    "Budapest": (
        "Budapest is the capital and the largest city of Hungary. It was formed in 1873, when Buda, Óbuda and Pest "
        "were united.\n\nThe Danube divides the hills of Buda from the plain of Pest.",
        {"Country": "Hungary", "River": "Danube"},
    ),
    "Tungsten": (
        "Tungsten, also called wolfram, is a chemical element. It is a hard, dense metal, and has the highest melting "
        "point of all metals.\n\nIt was long used for the filaments of light bulbs.",
        {"Symbol": "W", "Atomic number": "74", "Melting point": "3,422 °C"},
    ),
}

QUESTIONS = [
    ("which sea does the river that runs through budapest flow into", "Black Sea", ["Budapest", "Danube"]),
    ("which metal has the highest melting point", "Tungsten,wolfram", ["Tungsten"]),
    ("when were buda and pest joined into one city", "1873", ["Budapest"]),
    ("how long is the danube", "2,850 km", ["Danube"]),
]


def files() -> SampleFiles:
    pages, rows = {title: web_page(title, *content) for title, content in PAGES.items()}, []
    for number, (question, answer, titles) in enumerate(QUESTIONS):
        references = repr(["\n".join(pages[title].lines) for title in titles])
        pictures = [pages[title].picture for title in titles]
        rows.append(stored_row("WikiSS_QADataset", number, question, answer, references, pictures))
    return {"data/WikiSS_QADataset-00000-of-00001.parquet": rows}
