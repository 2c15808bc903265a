"""`pixelworld publish`."""

import argparse
import sys
import tempfile
from pathlib import Path

from tqdm import tqdm

from ..errors import PixelWorldError
from ..release.card import CARD, is_our_card
from ..release.publishing.hub_target import HubTarget, check_repo_name
from ..release.publishing.upload import prepare, upload
from ..release.reader import Release
from .printing import print_columns, size
from .verify import check


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("release", metavar="DIR", help="the release's folder")
    parser.add_argument("--repo", required=True, metavar="OWNER/NAME", help="the Hub data set; created if need be")
    parser.add_argument("--dry-run", action="store_true", help="list the files and their sizes, and upload nothing")
    parser.add_argument("--private", action="store_true", help="create the data set as a private one")
    parser.add_argument("--allow-sample", action="store_true", help="publish the sample")
    parser.add_argument("--allow-partial", action="store_true", help="publish although rows or tasks are missing")


def run(args: argparse.Namespace) -> int:
    check_repo_name(args.repo)
    release = Release.open(args.release)
    publication = prepare(release, args.repo, allow_sample=args.allow_sample, allow_partial=args.allow_partial)
    if not check(release):
        raise PixelWorldError("the release failed its checks, so nothing was uploaded.")
    if not is_our_card((release.root / CARD).read_bytes()):
        print(f"Your edits to {release.root / CARD} are not published: the card is made anew from the manifest.")
    for task, licence in publication.withheld.items():
        print(f"Leaving out {task}, which may not be redistributed (licence: {licence}).")
    sizes = {shard.path: shard.bytes for shard in publication.manifest.shards()}
    shard_bytes = sum(sizes.values())
    if args.dry_run:
        sizes |= {path: len(data) for path, data in publication.texts.items()}
        print_columns([[path, size(count)] for path, count in sizes.items()], numbers=(1,))
        print(f"Would publish {len(sizes):,} files, {size(sum(sizes.values()))}, to {args.repo}.")
        return 0
    with (
        tempfile.TemporaryDirectory() as scratch,
        tqdm(desc="Publishing", total=shard_bytes, unit="B", unit_scale=True, leave=False, disable=None) as bar,
    ):
        target = HubTarget(
            args.repo,
            Path(scratch),
            private=args.private,
            note=lambda line: bar.write(f"pixelworld: {line}", file=sys.stderr),
        )
        outcome = upload(publication, target, bar.update)
    print(
        f"Published {target.url}: {outcome.uploaded:,} shards uploaded, {outcome.kept:,} already there, "
        f"{outcome.removed:,} old ones removed."
    )
    return 0
