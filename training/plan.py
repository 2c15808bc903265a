"""Chooses a training set's rows, and their order, before any image is read.

No question is in both a test split of the release and the training set, or in both its train and validation splits.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations

from ..errors import UsageError
from ..release.manifest import Config
from ..release.questions import QuestionSet, row_questions
from ..release.reader import Release
from ..release.schema import Row
from ..tasks.reading import sample_rank
from .distillation import RunTargets
from .locating import locate
from .objectives import LeftOut, TrainingExample, imitate, refuse_thoughtless_target, solve, transcribe
from .settings import TrainingSettings
from .sources import SourceRow, read_rows
from .spool import Pick, Spool

VALIDATION = "validation"


def examples_of(row: Row, release: Release, settings: TrainingSettings) -> list[TrainingExample]:
    """Return what a row teaches under the settings' objective, as their trainer takes it."""
    trainer = settings.trainer
    if settings.objective == "locate" and settings.model:
        examples = locate(row, release, settings.model, settings.seed, trainer.reserved)
    elif settings.objective == "transcribe":
        examples = transcribe(row)
    else:
        examples = solve(row) if trainer.rewarded else imitate(row)
    for example in examples:
        if found := trainer.reserved_text(example):
            if settings.skip_reserved:
                raise LeftOut("with text that the trainer or a chat template reserves")
            raise UsageError(
                f"row {example.id} holds the text {found!r:.60}, which would be taken for a placeholder or a chat "
                f"template's token in --format {settings.format}, and cannot be escaped. Pass --skip-reserved to "
                "leave out such rows."
            )
    return [part for example in examples for part in trainer.divide(example)]


class Plan:
    """Puts each split's rows into the spool. `left_out` counts those that it passed over, by config and reason."""

    def __init__(self, settings: TrainingSettings, spool: Spool) -> None:
        self.settings, self.spool, self.release = settings, spool, Release.open(settings.release).checked()
        self.configs = {name: self.release.config(name) for name in settings.config}
        _check_configs(list(self.configs.values()), settings)
        self.splits = [settings.split, VALIDATION] if settings.validation else [settings.split]
        self.left_out: dict[str, Counter[str]] = {name: Counter() for name in self.configs}
        self._first_left_out: dict[str, tuple[str, str]] = {}  # a row's id and the remedy, by reason
        self._weighted = any(settings.config.values())
        tasks = dict.fromkeys(config.task for config in self.configs.values())
        self._targets = RunTargets(settings.targets_from, tasks, settings) if settings.targets_from else None

        self._read_candidates()
        self._held_units: set[str] = set()
        self._held_questions = QuestionSet()
        if settings.validation:
            self._choose(VALIDATION, settings.validation, exact=True)
            self._hold_out()
        wanted = min(filter(None, (settings.rows, settings.limit)), default=None)
        self._choose(settings.split, wanted, exact=bool(settings.rows))

    def total_left_out(self) -> dict[str, int]:
        return dict(sum(self.left_out.values(), Counter[str]()))

    def notes(self) -> list[str]:
        """Return a sentence for each reason to leave rows out, and one if the rows are samples."""
        notes = []
        for reason, count in self.total_left_out().items():
            row_id, remedy = self._first_left_out[reason]
            notes.append(f"Left out {count:,} row(s) {reason}, such as {row_id}. {remedy}".strip())
        parts = (part for config in self.configs.values() for part in config.sections_of(self.settings.split))
        sections = {part.content: part for part in parts}  # once, in however many modalities
        if before := sum(shard.test_questions for section in sections.values() for shard in section.shards):
            notes.append(f"The build had already left out {before:,} row(s) with a question that is in the test split.")
        return notes + ["These are sample rows, not the benchmark."] * self.release.sample

    def _read_candidates(self) -> None:
        settings = self.settings
        test = QuestionSet.of_release(self.release) if settings.split == "train" else QuestionSet()
        for name, config in self.configs.items():
            for source in read_rows(self.release, config, settings.split, settings.text_share, settings.seed):
                row = source.columns
                if test and test.holds_row(row):
                    self._leave_out(name, row, LeftOut("with a question that is in the test split"))
                else:
                    self.spool.add_candidate(name, source)

    def _choose(self, split: str, wanted: int | None, exact: bool) -> None:
        """Take rows from the configs in turn, each time from the one that is furthest behind its share."""
        settings, taken = self.settings, Counter[str]()
        weights = {
            name: (settings.config[name] or 1) if self._weighted else max(1, config.count(settings.split))
            for name, config in self.configs.items()
        }
        offers = {name: self._offer(name, split) for name in self.configs}
        shuffled = len(self.configs) > 1 or settings.rows
        while offers and taken.total() != wanted:
            name = min(offers, key=lambda name: (taken[name] + 0.5) / weights[name])
            if pick := next(offers[name], None):
                taken[name] += 1
                place = sample_rank(f"{pick.position}/{pick.number}", settings.seed) if shuffled else pick.position
                self.spool.add_pick(split, place, pick)
            elif not taken[name] or (exact and self._weighted):
                share = max(taken[name] + 1, round((wanted or 0) * weights[name] / sum(weights.values())))
                raise self._too_few(split, {name: taken[name]}, share if exact else None)
            elif self._weighted:
                return  # the largest set that keeps the proportions
            else:
                del offers[name]
        if exact and taken.total() != wanted:
            raise self._too_few(split, taken, wanted)

    def _offer(self, name: str, split: str) -> Iterator[Pick]:
        """Yield the config's examples in the order in which they are taken. A row is offered to one split only."""
        # Configs of one task share their validation questions, which costs the fewest rows. They train on others.
        tasks = [config.task for config in self.configs.values()]
        earlier = 0 if split == VALIDATION else tasks[: list(self.configs).index(name)].count(self.configs[name].task)
        for position, source in self.spool.candidates(name, self.settings.seed + earlier):
            if split == VALIDATION:
                self.spool.remove_candidate(position)
            try:
                if self._is_held_out(source):
                    raise LeftOut("with a question that is in the validation split")
                source = self._prepared(source)
                examples = examples_of(source.columns, self.release, self.settings)
            except LeftOut as cause:
                self._leave_out(name, source.columns, cause)
            else:
                yield from (Pick(name, source, position, number, example) for number, example in enumerate(examples))

    def _prepared(self, source: SourceRow) -> SourceRow:
        """Return the row with the prompt and the target that are sound to train on."""
        if self.settings.objective != "answer":
            return source
        if self.settings.trainer.rewarded:
            return source.with_an_unshown_test(self.release)
        if self._targets:
            return replace(source, columns=source.columns | {"target": self._targets.target(source.columns)})
        refuse_thoughtless_target(source.columns)
        return source

    def _hold_out(self) -> None:
        sources = [pick.source for pick in self.spool.picks(VALIDATION)]
        self._held_units = {source.unit for source in sources}
        self._held_questions = QuestionSet(question for source in sources for question in row_questions(source.columns))

    def _is_held_out(self, source: SourceRow) -> bool:
        if not self._held_units:
            return False
        return source.unit in self._held_units or self._held_questions.holds_row(source.columns)

    def _leave_out(self, name: str, row: Row, cause: LeftOut) -> None:
        self.left_out[name][cause.reason] += 1
        self._first_left_out.setdefault(cause.reason, (row["id"], cause.remedy))

    def _too_few(self, split: str, taken: dict[str, int], wanted: int | None) -> UsageError:
        stored = sum(self.configs[name].count(self.settings.split) for name in taken)
        left_out = sum((self.left_out[name] for name in taken), Counter[str]())
        held = sum(pick.config in taken for pick in self.spool.picks(VALIDATION)) if split != VALIDATION else 0
        uses = [f"{held:,} are in the validation split"] * bool(held)
        uses += [f"{count:,} {reason}" for reason, count in left_out.items()]
        remedies = [self._first_left_out[reason][1] for reason in left_out]
        if any(taken.values()) or held:
            remedies.append("Ask for fewer rows with --rows or --validation, lower its weight, or build more of it.")
        return UsageError(
            f"{' with '.join(taken)} has {stored:,} {self.settings.split} rows"
            + (f" ({'; '.join(uses)})" if uses else "")
            + f", which give {sum(taken.values()):,} for the {split} split"
            + (f", where {wanted:,} are needed. " if wanted else ". ")
            + " ".join(filter(None, remedies))
        )


def _check_configs(configs: list[Config], settings: TrainingSettings) -> None:
    for config in configs:
        if settings.split == "train" and "train" not in config.splits:
            raise UsageError(
                f"{config.name} has no train split in this release. Add one with `pixelworld render --splits train` or "
                "`pixelworld convert --split train`, or export its test rows with --split test --allow-test."
            )
        if config.modality == "text" and settings.objective != "answer":
            raise UsageError(f"--objective {settings.objective} needs pages, and {config.name} has none. Use peap.")
    if settings.text_share and all(config.modality == "text" for config in configs):
        raise UsageError(f"--text-share needs pages, and {configs[0].name} has none. Use peap.")
    shards = {config.name: {shard.path for shard in config.shards(settings.split)} for config in configs}
    for one, other in combinations(shards, 2):
        if shards[one] & shards[other]:
            raise UsageError(f"{one} and {other} hold the same rows. Name subsets that do not overlap.")
