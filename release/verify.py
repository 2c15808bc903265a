"""`pixelworld verify`: checks a release against its manifest. Each problem names the file or the row."""

from array import array
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress

import numpy as np
import pyarrow as pa
import xxhash
import yaml

from ..commands import Count, UserPath, command, setting
from ..errors import PixelWorldError
from ..files import file_sha256
from ..progress import Progress, Watched, log, unwatched
from ..tables import file_size
from ..vision import ocr
from .card import CARD, make_card
from .manifest import Config, Section, Shard, counted
from .questions import leaked_rows
from .reader import Release, open_shard
from .schema import SCHEMA
from .spot_checks import read_back, rerender

_REBUILD = "Repeat the command that built the release"
_NAMED_ROWS = 3


class VerifySettings(Watched):
    """The settings of `verify`."""

    release: UserPath = setting("the release's folder", metavar="DIR", kw_only=False)
    rerender: Count | None = setting("draw N rows again and compare their pixels", default=None, metavar="N")
    ocr: Count | None = setting("read N rows' pages back (needs the ocr extra)", default=None, metavar="N")


@command(VerifySettings)
def verify(settings: VerifySettings) -> None:
    """Check a release, log what was found, and raise if it is not sound."""
    release = Release.open(settings.release)
    if settings.ocr:
        ocr.load_engine()
    check_release(release, settings.progress)
    for gap in release.manifest.gaps():
        log.info(f"Note: {gap.rstrip('.')}.")
    problems: list[str] = []
    if settings.rerender:
        summary, problems = rerender(release, settings.rerender, settings.progress)
        log.info(summary)
    if settings.ocr:
        log.info(read_back(release, settings.ocr, settings.progress))
    _raise_for(release, problems)


def check_release(release: Release, progress: Progress) -> None:
    """Make the checks that need no drawing, and raise if one fails."""
    _raise_for(release, find_problems(release, progress))
    shards = release.manifest.shards()
    log.info(
        f"{release.root}{' (the sample)' if release.sample else ''} is sound: {len(shards):,} shards, "
        f"{sum(shard.rows for shard in shards):,} rows, {file_size(sum(shard.bytes for shard in shards))}. "
        "Checked hashes, counts, schema, ids, pairing, train against test, and the card."
    )


def _raise_for(release: Release, problems: Sequence[str]) -> None:
    if problems:
        raise PixelWorldError("\n  ".join([f"{release.root} has {counted(len(problems), 'problem')}:", *problems]))


def find_problems(release: Release, progress: Progress = unwatched) -> list[str]:
    """Return what is wrong with the release, short of its pixels."""
    problems, damaged, shards = list(_card_problems(release)), set(), release.manifest.shards()
    for done, shard in enumerate(shards, 1):
        if problem := _shard_problem(release, shard):
            problems.append(f"{shard.path} {problem}")
            damaged.add(shard.path)
        progress("shards checked", done, len(shards))
    configs = release.manifest.configs.values()
    sound = [config for config in configs if not any(shard.path in damaged for shard in config.all_shards)]
    problems += filter(None, (repeated_ids(release, config) for config in sound))
    return [*problems, *(() if damaged else _leaks(release)), *_unpaired(release, sound)]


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


def repeated_ids(release: Release, config: Config) -> str | None:
    """Return the problem if ids repeat. They are compared by hash first, which takes eight bytes a row."""

    def ids() -> Iterator[str]:
        return (row["id"] for row in release.section_rows(config.sections, ["id"]))

    hashes = np.sort(array("Q", (xxhash.xxh3_64_intdigest(row_id.encode()) for row_id in ids())))
    if suspects := set(hashes[1:][hashes[1:] == hashes[:-1]].tolist()):
        counts = Counter(row_id for row_id in ids() if xxhash.xxh3_64_intdigest(row_id.encode()) in suspects)
        if repeated := [row_id for row_id, count in counts.items() if count > 1]:
            return f"{config.name} has ids that are not unique: {_some(repeated)}. Give each row an id of its own."
    return None


def _leaks(release: Release) -> Iterator[str]:
    leaked = leaked_rows(release)
    for config in release.manifest.configs.values():
        if ids := [row_id for section in config.sections for row_id in leaked.get(section.content, ())]:
            yield f"{config.name} has test questions in train: {_some(ids)}. Any build into the release removes them."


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
    for row in release.section_rows(sections, ["id", "text", "answer"]):
        digest.update("\0".join((*row.values(), "")).encode())
    return digest.digest()


def _some(ids: Sequence[str]) -> str:
    return ", ".join(ids[:_NAMED_ROWS]) + (f" and {len(ids) - _NAMED_ROWS:,} more" if len(ids) > _NAMED_ROWS else "")
