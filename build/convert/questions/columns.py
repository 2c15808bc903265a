"""Which of a file's columns plays which part."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from ....errors import UsageError
from ..records import Records, folded, listed
from .template import Template

# Taken in this order where the user names no column.
USUAL_TEXT = ("question", "prompt", "text")
USUAL_ANSWER = ("answer", "answers")
USUAL_CHOICES = ("choices", "options")


@dataclass(frozen=True, kw_only=True)
class Columns:
    """None leaves the choice to the usual names; "" says that there is no such column."""

    text: str | None = None
    template: Template | None = None
    answer: str | None = None
    choices: Sequence[str] | None = None
    target: str | None = None
    id: str | None = None
    table: str | None = None
    image: str | None = None

    @property
    def names(self) -> list[str]:
        names = [self.text, *(self.template.names if self.template else ()), *(self.choices or ())]
        names += [self.answer, self.target, self.id, self.table, self.image]
        return list(dict.fromkeys(filter(None, names)))

    @property
    def _needs_usual_text(self) -> bool:
        return self.text is None and not (self.template or self.table or self.image)

    def fits(self, found: Iterable[str]) -> bool:
        have = set(map(folded, found))
        if self._needs_usual_text and have.isdisjoint(USUAL_TEXT):
            return False
        return bool(self.names or self._needs_usual_text) and have.issuperset(map(folded, self.names))

    def settled(self, records: Records, origin: str) -> tuple["Columns", dict[str, str]]:
        """These with the usual names filled in, and the file's own spelling of each name."""
        have = {folded(name): name for name in records.columns}

        def usual(given: str | None, names: Sequence[str]) -> str:
            return next((have[name] for name in names if name in have), "") if given is None else given

        # A template that shows a column has put it to use already.
        shown = set(map(folded, self.template.names if self.template else ()))
        choices = [usual(None, [name for name in USUAL_CHOICES if name not in shown])]
        settled = replace(
            self,
            text="" if self.template else usual(self.text, USUAL_TEXT),
            answer=usual(self.answer, [name for name in USUAL_ANSWER if name not in shown]),
            choices=list(filter(None, choices if self.choices is None else self.choices)),
        )
        if records.pictures:
            settled = replace(settled, id=self.id or "id", image="image")
        where = f"{origin}, {records.header}" if records.header else origin
        found = f"Columns found: {listed(records.columns)}."
        if not (settled.text or settled.template or settled.table or settled.image):
            raise UsageError(
                f"{where}: no column is named {' or '.join(USUAL_TEXT)}. {found} "
                "Say what to show with --text-column or --template; a table needs a header row."
            )
        return settled, {name: _spelling(name, records.columns, where, found) for name in settled.names}


def _spelling(name: str, columns: Sequence[str], where: str, found: str) -> str:
    matches = [column for column in columns if column == name]
    matches = matches or [column for column in columns if folded(column) == folded(name)]
    if not matches:
        raise UsageError(f"{where}: there is no column {name!r}. {found}")
    if len(matches) > 1:
        raise UsageError(f"{where}: {len(matches)} columns are named {name!r}. Rename all but one. {found}")
    return matches[0]
