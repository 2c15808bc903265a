"""Which of a task's records become rows: the sample of a limit, and the test questions that train leaves out."""

import functools
from array import array
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..release.manifest import Config
from ..release.questions import Question, QuestionSet
from ..release.sampling import hash_sample, unit_name
from ..tasks import reading
from ..tasks.base import DamagedError, Entry, Files, Part
from ..tasks.sources.fetching import Source
from .plan import TaskPlan, widest_limit
from .settings import Options


class Chosen(NamedTuple):
    """Some of the records in a part's fetched files."""

    part: Part
    files: Files
    records: int  # in `files`
    indices: Sequence[int]  # ascending


class _Scan(NamedTuple):
    """What one pass over a test part found."""

    units: list[tuple[str, int]]  # each labelled record's index, after the name by which a sample ranks it
    questions: QuestionSet


class TaskRecords:
    """A planned task's records. Each part is fetched and read only when it is needed, and then only once."""

    def __init__(self, plan: TaskPlan, source: Source, options: Options) -> None:
        self.plan, self.task, self._source, self._seed = plan, plan.task, source, options.seed
        self.wording = options.wording_for(plan.task)
        self.test_parts = [part for part in plan.parts if part.split == "test"]
        self.foreign_questions = QuestionSet()  # those of other tasks that this one's train split leaves out
        # Its examples come from decoding video or from OCR, so none is made that does not become a row.
        self.costly = bool(plan.task.extras and plan.task.row_bytes)
        self._fetched: dict[tuple[int, int | None], Chosen] = {}
        self._scans: dict[tuple[int, int], _Scan] = {}
        self._chosen: dict[tuple[str, str, int | None], list[Chosen]] = {}

    def fetch(self, part: Part, limit: int | None = None) -> Chosen:
        """Return all of a part's records in the files that a limit needs."""
        key = (id(part), limit)
        if key not in self._fetched:
            files = self._source.fetch(self.task, part, limit, self._seed)
            records = reading.count(self.task, part, files)
            self._fetched[key] = Chosen(part, files, records, range(records))
        return self._fetched[key]

    def choose(self, subset: str, split: str, limit: int | None) -> list[Chosen]:
        """Return the records of each of a subset's parts, which share its limit."""
        key = (subset, split, limit)
        if key not in self._chosen:
            parts = [part for part in self.plan.parts if (part.subset, part.split) == (subset, split)]
            whole = [self.fetch(part, limit) for part in parts]
            too_large = self.costly or any(one.files.heavy or one.files.further for one in whole)
            if limit is None or limit >= sum(one.records for one in whole):
                self._chosen[key] = whole
            elif split == "test" and not too_large:
                self._chosen[key] = self._sample_by_id(whole, limit)
            else:
                self._chosen[key] = self._sample_by_index(whole, limit)
        return self._chosen[key]

    def outcomes(self, chosen: Chosen) -> Iterator[tuple[int, Entry | DamagedError | None]]:
        """Yield each chosen record's index, with its entry, its damage, or None if it is unlabelled."""
        outcomes = reading.outcomes_at(self.task, chosen.part, chosen.files, self.wording, chosen.indices)
        return zip(chosen.indices, outcomes, strict=False)  # a shard reports a source that has shrunk

    def fetched_questions(self, subset: str) -> QuestionSet:
        """Return a subset's test questions in all the files that this build fetches."""
        limit = None if self.plan.has_train else widest_limit(self.plan.limits, (subset, "test"))
        parts = (part for part in self.test_parts if part.subset == subset and not self.costly)
        return QuestionSet.union(self._scan(self.fetch(part, limit)).questions for part in parts)

    def unbuilt_questions(self, configs: Sequence[Config]) -> dict[str, str]:
        """Return, for the manifest, the test questions of each subset that these configs do not hold whole."""
        sections = [section for config in configs for section in config.sections if section.split == "test"]
        whole = {section.subset for section in sections} - {section.subset for section in sections if section.limit}
        subsets = {part.subset for part in self.test_parts} - whole
        return {subset: keys for subset in subsets if (keys := self.fetched_questions(subset).encode())}

    @functools.cached_property
    def test_questions(self) -> QuestionSet:
        """What the train split leaves out: every test question of the task, and the foreign ones."""
        own = (self._scan(self.fetch(part)).questions for part in self.test_parts)
        return QuestionSet.union([*own, self.foreign_questions])

    def foreign_matches(self, chosen: Chosen) -> list[int]:
        """Return the training records that foreign questions leave out, so that only those can cause a rebuild."""
        if not self.foreign_questions:
            return []
        entries = ((index, entry) for index, entry in self.outcomes(chosen) if isinstance(entry, Entry))
        return [index for index, entry in entries if self.foreign_questions.holds_example(entry.example)]

    def _scan(self, whole: Chosen) -> _Scan:
        key = (id(whole.part), whole.records)
        if key not in self._scans:
            units, questions = [], []
            for index, entry in self.outcomes(whole):
                if isinstance(entry, Entry):
                    units.append((unit_name(entry.id, entry.subset, entry.example.meta), index))
                    questions.append(Question.of_example(entry.example))
                elif entry:  # a damaged record can be drawn into the sample, and is then counted
                    units.append((f"{whole.part.subset}/{index}", index))
            self._scans[key] = _Scan(units, QuestionSet(questions))
        return self._scans[key]

    def _sample_by_id(self, whole: Sequence[Chosen], limit: int) -> list[Chosen]:
        """Take the very rows that `evaluate` would take from the whole subset."""
        named = [(name, (place, index)) for place, one in enumerate(whole) for name, index in self._scan(one).units]
        if len(taken := sorted(hash_sample(named, limit, self._seed))) == len(named):
            return list(whole)
        return [
            one._replace(indices=array("q", (index for owner, index in taken if owner == place)))
            for place, one in enumerate(whole)
        ]

    def _sample_by_index(self, whole: Sequence[Chosen], limit: int) -> list[Chosen]:
        """Read no more records than the sample needs. In train, those that give no row are made up for."""
        chosen, rows = [], 0
        for one in whole:
            order = reading.sample_order(self.task, one.part, one.files, self._seed)
            # Further files were fetched for the first `limit` records of that order alone.
            makes_up = one.part.split == "train" and not one.files.further and not self.costly
            taken = 0
            while rows < limit and taken < len(order):
                # At least as many as have been read, so that a part with few rows to give is not read over and over.
                batch = order[taken : taken + max(limit - rows, taken)]
                usable = self._usable(one._replace(indices=sorted(batch))) if makes_up else set(batch)
                for index in batch:
                    if rows < limit:
                        taken, rows = taken + 1, rows + (index in usable)
            chosen.append(one._replace(indices=array("q", sorted(order[:taken]))))
        return chosen

    def _usable(self, chosen: Chosen) -> set[int]:
        """Return those of the training records that give a row."""
        entries = ((index, entry) for index, entry in self.outcomes(chosen) if isinstance(entry, Entry))
        return {index for index, entry in entries if not self.test_questions.holds_example(entry.example)}
