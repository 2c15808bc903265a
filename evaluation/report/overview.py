"""The report's first screen: a few plain sentences, and one table."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from ...release.manifest import counted
from ...tables import LATEX_ROWS, NOTHING, Table
from .comparisons import Difference
from .labels import MEANINGS, between, explained, in_paper, points
from .lines import SummaryLine, line, line_name, lines
from .results import UNCHECKED
from .summary import Summary

_MOST_NAMED = 3  # gaps in one sentence
_LONGEST_MARK = 24  # characters of a caveat in a cell; a longer one becomes a footnote


def sentences(summary: Summary) -> list[str]:
    """Return what the runs show, in words."""
    found = lines(summary)
    gaps = [(one, one.difference) for one in found if one.difference]
    said = [*_on_gaps(gaps, found)] if gaps else ["No rows were scored both as text and as pixels, so there is no gap."]
    for reason, count in Counter(gap.withheld for _, gap in gaps if gap.withheld).items():
        said.append(f"{counted(count, 'gap')} {'gets' if count == 1 else 'get'} no interval and no p-value: {reason}.")
    for one, reading in [(one, one.reading) for one in found if one.reading][:_MOST_NAMED]:
        said.append(
            f"Of the gap of {one.result.model} on {line_name(one, found)}, {points(reading.gap_misread, '+')} points "
            f"lie on pages that it misread, and {points(reading.gap_rest, '+')} on pages that it read exactly."
        )
    results = [*summary.results, *(reading.result for reading in summary.readings)]
    if unfinished := dict.fromkeys(one.model for one in results if one.answered < one.planned):
        said.append(f"Some rows have no reply from {', '.join(unfinished)} yet, and the scores leave them out.")
    if unchecked := dict.fromkeys(one.model for one in results if UNCHECKED in one.caveats):
        said.append(f"The server of {', '.join(unchecked)} gave no usable token counts, so {UNCHECKED}.")
    return said


def table(summary: Summary) -> Table:
    """Return text against pixels for every model and task. The report of a single task shows its subsets too."""
    found = lines(summary)
    marks = _Marks(found)
    names = {
        "Model": [one.result.model for one in found],
        "Prompt": [one.result.prompt for one in found],
        "Shown as": [one.result.shown_as for one in found],
    }
    # A name that every line has stands in the title.
    constant = {column: own[0] for column, own in names.items() if len(set(own)) == 1}
    if len({(one.result.model, one.task) for one in found}) == 1:
        found = [own for one in found for own in (one, *_subset_lines(summary, one))]
    cells = [{name: cell for name, cell in _cells(one, marks).items() if name not in constant} for one in found]
    title = f"Text against pixels ({', '.join(constant.values())})".removesuffix(" ()")
    opening = "Scores are out of 100, a pair of them is text / pixels, and the gap is pixels minus text."
    if not all(one.difference for one in found):
        opening += " Without a gap, the interval is the score's."
    return explained(Table.of(cells, title, words=[*names, "Task", "Holds", "Note"]), opening, marks.legend())


def grouped(whole: Table) -> Table:
    """Return the table with each model as a heading of its lines, which makes it narrower."""
    if "Model" not in whole.header:
        return whole
    rows = []
    for model, own in groupby(whole.rows, key=lambda row: row[0]):
        rows += [[model, *[""] * (len(whole.header) - 2)], *([f"  {task}", *cells] for _, task, *cells in own)]
    words = tuple(column - 1 for column in whole.words if column)
    return replace(whole, header=whole.header[1:], rows=rows, words=words)


def paper_table(summary: Summary) -> Table:
    """Return the table for one page of a paper. If its lines are too many, each model gets a column."""
    narrow = grouped(table(summary))
    fits = len(narrow.rows) <= LATEX_ROWS or len(summary.models) == 1
    return narrow if fits else _models_side_by_side(summary, narrow.title)


def _models_side_by_side(summary: Summary, title: str) -> Table:
    found = lines(summary)
    marks = _Marks(found)
    places: dict[tuple[str, str, str], dict[str, dict[str, str]]] = {}
    for one in found:
        places.setdefault((one.task, one.result.prompt, one.result.shown_as), {})[one.result.model] = _cells(one, marks)
    rows = []
    for (task, *setting), by_model in places.items():
        cells = [by_model.get(model) for model in summary.models]
        scores = (f"{own['Text']} / {own['Pixels']} {own['Note']}" if own else NOTHING for own in cells)
        gaps = (f"{own['Gap']} ({own['95% interval']}){'*' * (own['Holds'] == 'yes')}" if own else "" for own in cells)
        rows += [[f"{task} ({', '.join(setting)})", *scores], [" gap", *gaps]]
    legend = f"Text / pixels out of 100, and below them the gap with its 95% interval. *: {MEANINGS['Holds']}."
    return Table(["Task", *summary.models], rows, title, " ".join([legend, *marks.legend()]))


class _Marks:
    """The caveats of a table. Those of every line are said once, and long ones get a number."""

    def __init__(self, found: Sequence[SummaryLine]) -> None:
        holders = Counter(caveat for one in found for caveat in _caveats(one))
        self._of_all = [caveat for caveat, count in holders.items() if count == len(found)]
        self._numbered: list[str] = []

    def of(self, one: SummaryLine) -> str:
        own = [caveat for caveat in _caveats(one) if caveat not in self._of_all]
        self._numbered += (caveat for caveat in own if len(caveat) > _LONGEST_MARK and caveat not in self._numbered)
        return ", ".join(f"[{self._numbered.index(mark) + 1}]" if mark in self._numbered else mark for mark in own)

    def legend(self) -> Iterator[str]:
        if self._of_all:
            yield f"Every line: {'; '.join(self._of_all)}."
        yield from (f"[{number}] {caveat}." for number, caveat in enumerate(self._numbered, 1))


def _caveats(one: SummaryLine) -> list[str]:
    withheld = one.difference and one.difference.withheld
    return list(dict.fromkeys([*one.caveats, *([withheld] if withheld else [])]))


def _subset_lines(summary: Summary, one: SummaryLine) -> list[SummaryLine]:
    return [line(summary, one.result, name) for name in one.result.subsets if len(one.result.subsets) > 1]


def _cells(one: SummaryLine, marks: _Marks) -> dict[str, str]:
    gap, (text, pixels) = one.difference, (one.text, one.pixels)
    interval = between(gap.interval, "+") if gap else between(one.whole.interval)
    return {
        "Model": "" if one.subset else one.result.model,
        "Task": f"  {one.subset}" if one.subset else one.task,
        "Prompt": "" if one.subset else one.result.prompt,
        "Shown as": "" if one.subset else one.result.shown_as,
        "Rows": f"{one.rows:,}",
        "Chance": points(one.whole.chance),
        "Abstain": points(one.whole.abstain),
        "Text": points(text.score),
        "Pixels": points(pixels.score),
        "Gap": points(gap.gap if gap else None, "+"),
        "95% interval": "withheld" if gap and gap.withheld else interval,
        "Holds": {True: "yes", False: "no", None: ""}[gap.holds if gap else None],
        "Official": _pair(points(text.official), points(pixels.official)),
        "Paper": _pair(in_paper(text.published), in_paper(pixels.published)),
        "Note": marks.of(one),
    }


def _pair(text: str, pixels: str) -> str:
    return NOTHING if text == pixels == NOTHING else f"{text} / {pixels}"


def _on_gaps(gaps: Sequence[tuple[SummaryLine, Difference]], found: Sequence[SummaryLine]) -> Iterator[str]:
    models, tasks = {one.result.model for one, _ in gaps}, {one.task for one, _ in gaps}
    who = f"{len(models)} models were" if len(models) > 1 else f"{min(models)} was"
    yield f"{who} scored on {counted(len(tasks), 'task') if len(tasks) > 1 else min(tasks)} as text and as pixels."
    tested = [(one, gap) for one, gap in gaps if gap.p is not None]
    holding = sorted(((one, gap) for one, gap in tested if gap.holds), key=lambda pair: -abs(pair[1].gap))
    if len(tested) == 1:
        yield "The gap holds (p < 0.05)." if holding else "The gap could be chance: these rows do not show it."
    elif tested:
        verb = "holds" if len(holding) < 2 else "hold"
        yield f"Of {len(tested)} gaps, {len(holding) or 'none'} {verb} after correcting for the number of comparisons."
    for one, gap in holding[:_MOST_NAMED]:
        change = f"{points(abs(gap.gap))} points {'lower' if gap.gap < 0 else 'higher'}"
        interval = between(gap.interval, "+")
        yield f"On {line_name(one, found)}, {one.result.model} scores {change} as pixels ({interval})."
    if len(holding) > _MOST_NAMED:
        yield "Those are the largest, and the table marks the others."
    if len(tested) > 1 and len(holding) < len(tested):
        yield "A gap that does not hold could be chance, or too small for so few rows to show."
