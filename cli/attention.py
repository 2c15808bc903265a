"""`pixelworld attention`."""

import argparse
import json
from pathlib import Path

from ..errors import UsageError, import_extra
from ..evaluation.attention.analysis import Reading, compare, load_subject
from ..release.reader import Release
from .arguments import positive

FORMATS = ("png", "jpg", "pdf", "svg")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("release", metavar="DIR", help="a release")
    parser.add_argument("config", metavar="CONFIG", help="a config with drawn pages, such as superglue_boolq_peap")
    parser.add_argument("--id", help="the row (default: the config's first)")
    parser.add_argument("--model", required=True, metavar="NAME", help="a Qwen2-VL, Qwen2.5-VL or SmolVLM model")
    parser.add_argument("--layer", type=int, default=-1, metavar="N", help="counted from 0 (default: -1, the last)")
    parser.add_argument(
        "--out", type=Path, default=Path("attention.png"), metavar="FILE", help="the figure (default: %(default)s)"
    )
    parser.add_argument("--max-tokens", type=positive, default=32, metavar="N", help="of each reply (default: 32)")
    parser.add_argument("--device", help="cpu, cuda, cuda:1, auto, ... (default: a GPU if there is one)")
    parser.add_argument(
        "--processor", action="append", default=[], metavar="KEY=VALUE", help="a setting of the image processor"
    )
    parser.add_argument("--json", action="store_true", help="print the figures, and each word's attention, as JSON")


def run(args: argparse.Namespace) -> int:
    file_format = args.out.suffix[1:].lower()
    if file_format not in FORMATS or args.out.is_dir():
        raise UsageError(f"--out must name a file that ends in .{', .'.join(FORMATS)}, not {args.out}")
    release = Release.open(args.release)
    subject = load_subject(release, args.config, args.id)
    for module in ("torch", "transformers"):
        import_extra(module, "models", "`pixelworld attention`")
    from ..evaluation.attention.capture import Observer
    from ..evaluation.attention.figure import draw

    args.out.parent.mkdir(parents=True, exist_ok=True)
    observer = Observer(args.model, args.layer, device=args.device, processor_options=args.processor)
    readings = compare(observer, subject, args.max_tokens)
    title = f"{args.model}, layer {observer.layer} of 0 to {observer.layers - 1}, on {subject.id}"
    args.out.write_bytes(draw(subject, readings, title, file_format))

    if args.json:
        result = {"id": subject.id, "model": args.model, "layer": observer.layer, "figure": str(args.out)}
        result["words"] = [word.text for word in subject.rendering.words]
        result |= {reading.name: reading.summary() | {"words": reading.on_words.tolist()} for reading in readings}
        print(json.dumps(result, indent=2))
    else:
        print(title)
        print(f"{'':10}tokens  correlation  at equal length  blank tokens  attention on them  reply")
        print(*map(_line, readings), f"Wrote {args.out}", sep="\n")
    return 0


def _line(reading: Reading) -> str:
    figures = [
        (reading.correlation, ".2f", 13),
        (reading.partial_correlation, ".2f", 17),
        (reading.blank_tokens, ".1%", 14),
        (reading.blank_attention, ".1%", 19),
    ]
    cells = "".join(("-" if value is None else format(value, form)).rjust(width) for value, form, width in figures)
    return f"{reading.name:10}{reading.prompt_tokens:6}{cells}  {reading.reply!r}"
