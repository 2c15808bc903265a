"""`pixelworld gallery`."""

import argparse

from ..release.gallery.file import GALLERY
from ..release.gallery.page import write_gallery
from ..release.reader import Release
from .arguments import positive, user_path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("release", metavar="DIR", help="the release's folder")
    parser.add_argument("--rows", type=positive, default=4, metavar="N", help="rows of each config (default: 4)")
    parser.add_argument("--out", type=user_path, metavar="FILE", help=f"the page to write (default: DIR/{GALLERY})")


def run(args: argparse.Namespace) -> int:
    release = Release.open(args.release)
    path = args.out or release.root / GALLERY
    count = write_gallery(release, path, args.rows)
    print(f"Wrote a gallery of {count:,} rows: {path.resolve()}")
    return 0
