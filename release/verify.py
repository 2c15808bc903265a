"""Checks a release against its manifest. Each problem names the file or the row."""

from array import array
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

import numpy as np
import pyarrow as pa
import xxhash
import yaml

from ..tasks.cache import file_sha256
from .card import CARD, make_card
from .manifest import Config, Section, Shard
from .questions import QuestionSet, stored_hash
from .reader import Release, open_shard
from .schema import SCHEMA, Row

_REBUILD = "Repeat the command that built the release"
_NAMED_ROWS = 3


def find_problems(release: Release, advance: Callable[[int], object] = lambda count: None) -> list[str]:
    """Nothing, if the release is sound. `advance` hears how many more bytes are checked."""
    problems, damaged = list(_card_problems(release)), set()
    for shard in release.manifest.shards():
        if problem := _shard_problem(release, shard):
            problems.append(f"{shard.path} {problem}")
            damaged.add(shard.path)
        advance(shard.bytes)
    sound = [
        config
        for config in release.manifest.configs.values()
        if not any(shard.path in damaged for section in config.sections for shard in section.shards)
    ]
    for config in sound:
        problems += repeated_ids(release, config)
        problems += _leaked_questions(release, config)
    return problems + list(_unpaired(release, sound))


def _shard_problem(release: Release, shard: Shard) -> str | None:
    path, remedy = release.root / shard.path, f"Delete it. {_REBUILD}, or download it again."
    if not path.is_file():
        return f"is missing. {_REBUILD}, or download it again."
    if (size := path.stat().st_size) != shard.bytes:
        return f"has {size:,} bytes, where the manifest says {shard.bytes:,}. {remedy}"
    if file_sha256(path) != shard.sha256:
        return f"has changed: its SHA-256 is not the manifest's. {remedy}"
    try:
        with open_shard(path) as file:
            schema, rows = file.schema_arrow, file.metadata.num_rows
    except (OSError, pa.ArrowException) as error:
        return f"is not a Parquet file ({error}). {remedy}"
    if not schema.equals(SCHEMA):
        return f"does not have the schema of a release: its columns are {', '.join(schema.names)}. {remedy}"
    if rows != shard.rows:
        return f"has {rows:,} rows, where the manifest says {shard.rows:,}. {remedy}"
    return None


def _card_problems(release: Release) -> Iterator[str]:
    """`datasets` reads the card, not the manifest. Its prose is not checked."""
    card = release.root / CARD
    if not card.is_file():
        yield f"{CARD} is missing, so load_dataset finds no config. {_REBUILD}."
    elif _listed_configs(card.read_text("utf-8", "replace")) != _listed_configs(make_card(release.manifest)):
        yield f"{CARD} lists other configs or files than the manifest. Move it away. {_REBUILD}."


def _listed_configs(card: str) -> object:
    with suppress(IndexError, AttributeError, yaml.YAMLError):
        return yaml.safe_load(card.split("---\n")[1]).get("configs")
    return None


def _rows(release: Release, sections: Sequence[Section], columns: Sequence[str]) -> Iterator[Row]:
    return (row for section in sections for shard in section.shards for row in release.shard_rows(shard, columns))


def repeated_ids(release: Release, config: Config) -> Iterator[str]:
    """By hash first, which takes eight bytes a row."""
    rows = _rows(release, config.sections, ["id"])
    hashes = np.sort(array("Q", (xxhash.xxh3_64_intdigest(row["id"].encode()) for row in rows)))
    if suspects := set(hashes[1:][hashes[1:] == hashes[:-1]].tolist()):
        counts: dict[str, int] = defaultdict(int)
        for row in _rows(release, config.sections, ["id"]):
            if xxhash.xxh3_64_intdigest(row["id"].encode()) in suspects:
                counts[row["id"]] += 1
        if repeated := [row_id for row_id, count in counts.items() if count > 1]:
            yield f"{config.name} has ids that are not unique: {_some(repeated)}. Give each row an id of its own."


def _leaked_questions(release: Release, config: Config) -> Iterator[str]:
    if {"test", "train"} <= set(config.splits):
        test = QuestionSet(map(stored_hash, _rows(release, config.sections_of("test"), ["meta"])))
        train = _rows(release, config.sections_of("train"), ["id", "meta"])
        if leaked := [row["id"] for row in train if stored_hash(row) in test]:
            yield f"{config.name} has test questions in train: {_some(leaked)}. Build the train split again."


def _unpaired(release: Release, configs: Sequence[Config]) -> Iterator[str]:
    """Configs that share a text config, or a variant without one, must hold the same questions in the same order."""
    firsts: dict[tuple[str, str, str], tuple[str, bytes]] = {}
    for config in configs:
        variant = (release.manifest.text_config(config) or config).variant
        for split in config.splits:
            digest = _questions_digest(release, config.sections_of(split))
            first, expected = firsts.setdefault((config.task, variant, split), (config.name, digest))
            if digest != expected:
                yield f"{config.name} is not paired with {first}: ids, texts or answers differ in {split}. {_REBUILD}."


def _questions_digest(release: Release, sections: Sequence[Section]) -> bytes:
    digest = xxhash.xxh3_128()
    for row in _rows(release, sections, ["id", "text", "answer"]):
        digest.update("\0".join((*row.values(), "")).encode())
    return digest.digest()


def _some(ids: Sequence[str]) -> str:
    return ", ".join(ids[:_NAMED_ROWS]) + (f" and {len(ids) - _NAMED_ROWS:,} more" if len(ids) > _NAMED_ROWS else "")
