"""Questions about an invented bakery's slides, in the schema of the paper's release."""

from . import SampleFiles
from .art.documents import Document, slide
from .pictures import stored_row

# Each with its evidence slides, counted from 1.
QUESTIONS = [
    ("In which year was the bakery founded?", "2009", [1]),
    ("Which product sold the most in 2023?", "Rye bread", [2]),
    ("How many more shops were there in 2023 than in 2020?", "9", [3]),
    ("In which month will a shop open in the town where the bakery was founded?", "September", [1, 4]),
]


def deck() -> list[Document]:
    return [
        slide("Millstone Bakery at a glance", ["Founded in 2009 in Eastwick", "140 employees", "Open every day"]),
        slide("Sales in 2023 (thousands)", {"Rye bread": 420, "Rolls": 310, "Cakes": 150, "Pies": 95}),
        slide("Number of shops", {"2020": 8, "2021": 11, "2022": 12, "2023": 17}),
        slide("Next year's openings", ["March: Northgate", "June: Fernhill", "September: Eastwick"]),
    ]


def files() -> SampleFiles:
    slides, rows = deck(), []
    for number, (question, answer, evidence) in enumerate(QUESTIONS):
        shown = [slides[page - 1] for page in evidence]
        references = "\n" + "".join(f"{place}. " + "\n".join(page.lines) + "\n" for place, page in enumerate(shown))
        pictures = [page.picture for page in shown]
        rows.append(stored_row("SlidesVQADataset", number, question, answer, references, pictures))
    return {"data/SlidesVQADataset-00000-of-00001.parquet": rows}
