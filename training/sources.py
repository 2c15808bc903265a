"""Where a training set's rows come from: a config, read without its images, which are fetched or drawn later."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from ..errors import UsageError
from ..release.manifest import Config, Shard
from ..release.messages import row_legend, with_legend
from ..release.reader import Release
from ..release.redraw import describe_blocks, describe_settings, stored_blocks, style_of_row
from ..release.sampling import unit_name
from ..release.schema import COLUMNS, Row
from ..renderers.blocks import Code, Text
from ..renderers.rendering import render
from ..renderers.style import Style
from ..tasks.reading import sample_rank
from .objectives import LeftOut

_WITHOUT_IMAGES = [name for name in COLUMNS if name != "images"]


@dataclass(frozen=True)
class SourceRow:
    """A row, and where it is stored. It has the column `images` only if it was drawn again."""

    columns: Row
    config: str
    shard: Shard

    @property
    def unit(self) -> str:
        """The name of what is sampled as a whole, which is the same in every modality and style."""
        return unit_name(self.columns["id"], self.columns["subset"], json.loads(self.columns["meta"]))

    def images(self, release: Release) -> list[Row]:
        if "images" in self.columns:
            return list(self.columns["images"])
        [stored] = release.shard_rows(self.shard, ["images"], {self.columns["id"]})
        return list(stored["images"])

    def redrawn(
        self, release: Release, style: Style | None = None, epoch: int = 0, edit: Callable[[str], str] = str
    ) -> "SourceRow":
        """Return the row with `edit` applied to its text, and with new pages. Epoch 0 has the look of the stored."""
        row, config, old = self.columns, release.config(self.config), json.loads(self.columns["render"])
        edited = row | {"text": edit(row["text"]), "prompt": edit(row["prompt"])}
        if not config.style or not any(old.get("drawn", ())):
            return replace(self, columns=edited)
        blocks = [
            replace(block, text=edit(block.text)) if isinstance(block, Text | Code) else block
            for block in stored_blocks(row if all(old["drawn"]) else row | {"images": self.images(release)})
        ]
        style, seed = style or Style.from_dict(config.style), (config.seed or 0) + epoch
        rendering = render(blocks, style_of_row(style, json.loads(row["meta"])), seed=seed, key=row["id"])
        edited["images"] = [{"bytes": data, "path": None} for data in rendering.encoded()]
        record = rendering.record() | describe_settings(style, seed) | {"transcript": old.get("transcript")}
        edited["render"] = json.dumps(record | {"blocks": describe_blocks(blocks, edited["text"], record["drawn"])})
        prompt = edited["prompt"].removeprefix(row_legend(row)).removeprefix("\n")
        edited["prompt"] = with_legend(rendering.legend, prompt)
        return replace(self, columns=edited)

    def with_an_unshown_test(self, release: Release) -> "SourceRow":
        """Return the row without its last test, if it shows them all: a program could just look their answers up."""
        meta, text = json.loads(self.columns["meta"]), self.columns["text"]
        tests = meta.get("tests") if meta["metric"] == "python" else None
        tests = tests.splitlines() if isinstance(tests, str) else tests
        if not tests or not all(test in text for test in tests):
            return self
        if len(set(tests)) < 2:  # one must stay, for it names the function
            raise LeftOut("with a single test, which its prompt shows", "Give such rows a test that is not shown.")
        hidden = next(test for test in reversed(tests) if not any(test in other for other in set(tests) - {test}))
        return self.redrawn(release, edit=lambda text: text.replace(f"\n{hidden}", "").replace(hidden, ""))


def read_rows(release: Release, config: Config, split: str, text_share: float, seed: int) -> Iterator[SourceRow]:
    """Yield the config's rows in stored order, with `text_share` of them taken from its text config."""
    rows = _stored_rows(release, config, split)
    if not text_share or config.modality == "text":
        return rows
    pairs = zip(rows, _stored_rows(release, _text_config(release, config, split), split), strict=True)
    return (text if is_text_row(row.columns["id"], seed, text_share) else row for row, text in pairs)


def is_text_row(row_id: str, seed: int, share: float) -> bool:
    """Return whether a row is given as tokens. The id alone decides, so a larger share only adds text rows."""
    # The sample takes the lowest ranks, so this reads the other end of the hash.
    return int.from_bytes(sample_rank(row_id, seed)[-6:]) < share * (1 << 48)


def _stored_rows(release: Release, config: Config, split: str) -> Iterator[SourceRow]:
    whole = replace(config, subset=None).name
    for shard in config.shards(split):
        yield from (SourceRow(row, whole, shard) for row in release.shard_rows(shard, _WITHOUT_IMAGES))


def _text_config(release: Release, config: Config, split: str) -> Config:
    """Return the text config, if it holds the very same questions."""

    def questions(config: Config) -> list[tuple[str, str, int]]:
        return [
            (section.subset, section.content, section.rows) for section in config.sections if section.split == split
        ]

    text_config = release.manifest.text_config(config)
    if text_config is None or questions(text_config) != questions(config):
        raise UsageError(
            f"--text-share needs a text config with the same {split} rows as {config.name}, and this release has "
            "none. Build both with one command, or leave out --text-share."
        )
    return text_config
