"""The experiment of docs/fine-tuning.md: does training on pages close the gap between text and pixels?

Started again, it goes on where it stopped. Processes that are given different models can share one folder.
"""

import argparse
import json
import sys
from pathlib import Path

import train_trl

import pixelworld
from pixelworld.errors import PixelWorldError, UsageError
from pixelworld.evaluation.report.comparisons import compare
from pixelworld.evaluation.report.labels import between, points
from pixelworld.files import write_file

ORIGINAL = "HuggingFaceTB/SmolVLM-256M-Instruct"
TILE = Path(__file__).with_name("tile.toml")
MIXTURE = {"glue_sst2": 2, "lookup_small": 3}

# A model that was not trained on pages describes them, so every model is held to an answer.
CHOOSE = {"likelihood": True}
WRITE = {"prefill": True, "max_tokens": 16, "batch_size": 8}
# The task, the pages and the way of asking. Training sees neither the task of the third nor the style of the fourth.
COMPARISONS = {
    "glue_sst2": ("glue_sst2", "tile_peap", CHOOSE),
    "lookup_small": ("lookup_small", "tile_peap", WRITE),
    "unseen_task": ("arc_easy", "tile_peap", CHOOSE),
    "unseen_style": ("lookup_small", "peap", WRITE),
}

# How each model's rows are shown, and its further flags for train_trl.py.
TRAINED = {"tokens": ("text", []), "pages": ("tile_peap", []), "pruned": ("tile_peap", ["--prune"])}
MODELS = ["untrained", *TRAINED]
# The baseline, the other model, and whether that one is asked with --fast.
PAIRS = [("tokens", "pages", False), ("untrained", "pages", False), ("pages", "pages", True), ("pages", "pruned", True)]
TRAINING_SETTINGS = ("train_on", "rows", "validation", "transcribe", "layers", "epochs", "dtype")
TIMED_ROWS = 20


class CachedEncoder(pixelworld.ModelCache):
    """No model here trains the vision encoder, so all share its output."""

    def __init__(self, folder):
        super().__init__()
        self.folder = folder

    def get(self, key, load):
        def load_and_cache():
            model, weights_hash = load()
            train_trl.cache_encoder(model, self.folder)
            return model, weights_hash

        return super().get(key, load_and_cache)


def build(args):
    common = {"source": args.source, "prompt": "plain", "out": args.out / "release"}
    pixelworld.render(tasks=list(MIXTURE), splits=["test", "train"], style=TILE, **common)
    pixelworld.render(tasks=["arc_easy"], style=TILE, **common)
    pixelworld.render(tasks=["lookup_small"], **common)


def claim(folder, args):
    """Bind the folder to these settings, or a model that was trained with others would be taken for done."""
    record = folder / "settings.json"
    settings = {"format_version": 1} | {name: getattr(args, name) for name in TRAINING_SETTINGS}
    if not any(folder.glob("adapter/**/trainer_state.json")):  # nothing is trained yet
        write_file(record, json.dumps(settings))
    stored = json.loads(record.read_text())
    if changed := [f"--{name.replace('_', '-')} {stored[name]}" for name in settings if stored[name] != settings[name]]:
        raise UsageError(f"{folder} was trained with {', '.join(changed)}. Give this try another --name.")


def train(model, args):
    """Return the folder of the model's adapter, after training it unless that is done."""
    folder, (shown_as, flags) = args.out / args.name / model, TRAINED[model]
    claim(folder, args)
    if not (folder / "adapter/trainer_state.json").exists():
        weights = {f"{task}_plain_{shown_as}": MIXTURE[task] for task in args.train_on}
        release, validation = args.out / "release", held_out(args)
        exports = [pixelworld.export(release, weights, rows=args.rows, validation=args.validation, out=folder / "rows")]
        if args.transcribe and shown_as != "text":  # a table has no transcript
            rows = {
                "rows": args.transcribe,
                "validation": validation.get("glue_sst2", 0),
                "out": folder / "transcripts",
            }
            exports.append(pixelworld.export(release, f"glue_sst2_plain_{shown_as}", objective="transcribe", **rows))
        flags = [
            *(export.out for export in exports),
            *("--model", ORIGINAL, "--out", folder / "adapter", "--resume", "--skip-validation", *flags),
            *("--lora", 16, "--layers", args.layers, "--epochs", args.epochs, "--batch-size", 4),
            *("--longest-edge", 512, "--dtype", args.dtype, "--cache", args.out / "encoded"),
        ]
        train_trl.main(list(map(str, flags)))
    return folder / "adapter"


def held_out(args):
    """Return how many validation rows each task has. They are the train split's seeded sample of that size."""
    whole = sum(MIXTURE[task] for task in args.train_on)
    return {task: args.validation * MIXTURE[task] // whole for task in args.train_on}


def evaluate(model, weights, args):
    release, folder, cached = args.out / "release", args.out / args.name / model, CachedEncoder(args.out / "encoded")
    limits = held_out(args) if args.validate else dict.fromkeys(args.compare, args.limit)
    for comparison, limit in limits.items():
        task, shown_as, asking = COMPARISONS[comparison]
        text, pages = f"{task}_plain_text", f"{task}_plain_{shown_as}"
        asking = asking | {"model": str(weights), "name": model, "processor": "size.longest_edge=512"}
        asking |= {"dtype": args.dtype, "split": "train" if args.validate else "test"}
        scored = asking | {"limit": limit, "cache": cached, "out": folder / run_name(args) / task}
        if model != "pruned" or args.validate:
            pixelworld.evaluate(release, [text, pages], **scored)
        if comparison not in MIXTURE or args.validate:
            continue
        if model == "pages":
            pixelworld.evaluate(release, pages, fast=True, **scored)
        if model == "pruned":
            for fast in False, True:
                pixelworld.evaluate(release, pages, fast=fast, **scored)
                # Without the cache, so that the times are true.
                pixelworld.evaluate(release, pages, fast=fast, limit=TIMED_ROWS, out=folder / "timed" / task, **asking)


def summarise(folder, split):
    """Print each model's gaps, the paired tests between models, and the time that --fast saves."""
    runs = [run for model in MODELS for run in sorted(folder.glob(f"{model}/{split}/*"))]
    report = pixelworld.report(*runs, out=folder / f"{split}-report")
    graded = {(one.model, one.condition.config, one.condition.fast): one for one in report.graded}
    print(report, end="\n\n")
    for base, other, fast in PAIRS:
        for (model, config, pruned), side in graded.items():
            if (model, pruned) == (other, fast) and (base, config, False) in graded:
                found = compare("model", graded[base, config, False], side).overall
                test = found.withheld or f"{between(found.interval, '+')}, p = {found.p:.2g}"
                sides = f"{base} {points(found.base)}, {other}{' with --fast' * fast} {points(found.other)}"
                print(f"{config}, {found.rows} rows: {sides}: {points(found.gap, '+')} ({test})")
    for run in sorted(folder.glob("pruned/timed/*")) if split == "test" else ():
        for found in (one.overall for one in pixelworld.report(run).comparisons):
            saved = 1 - found.other_cost.cpu_seconds / found.base_cost.cpu_seconds
            print(f"{run.name}, {found.rows} rows: --fast saves {saved:.0%} of the CPU time")


def run_name(args):
    return "validation" if args.validate else "test"


def parse(argv):
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("out", type=Path)
    parser.add_argument("--source", default="hub", help="as for `pixelworld render`")
    parser.add_argument("--name", default="main", help="of this try; all tries share the pages and their encoding")
    parser.add_argument("--models", nargs="+", choices=MODELS, default=MODELS, help="`tokens` is the control")
    parser.add_argument("--train-on", nargs="+", choices=MIXTURE, default=list(MIXTURE), help="mixed 2 to 3")
    parser.add_argument("--rows", type=int, default=600, help="to train on")
    parser.add_argument("--validation", type=int, default=150, help="further rows, which are held out")
    parser.add_argument("--transcribe", type=int, default=0, metavar="ROWS", help="also read out this many SST-2 pages")
    parser.add_argument("--layers", default=train_trl.ADAPTED, metavar="REGEX", help="the names of those that train")
    parser.add_argument("--epochs", type=int, default=3, help="passes over the rows")
    parser.add_argument("--dtype", default="float32", help="bfloat16 is quicker only on a processor that has it")
    parser.add_argument("--validate", action="store_true", help="ask the validation rows, and no test row")
    parser.add_argument("--compare", nargs="+", choices=COMPARISONS, default=list(COMPARISONS), help="on test rows")
    parser.add_argument("--limit", type=int, default=200, help="test rows of each task")
    args = parser.parse_args(argv)
    if min(args.rows, args.epochs, args.limit) < 1:
        parser.error("--rows, --epochs and --limit must be at least 1")
    if args.validate and not args.validation:
        parser.error("--validate asks the validation rows, so --validation must be above 0")
    if sum(held_out(args).values()) != args.validation:
        parser.error("--validation is shared 2 to 3 between the tasks, so make it a multiple of 5")
    return args


def main(argv=None):
    args = parse(argv)
    build(args)
    for model in args.models:
        evaluate(model, train(model, args) if model in TRAINED else ORIGINAL, args)
    summarise(args.out / args.name, run_name(args))


if __name__ == "__main__":
    try:
        main()
    except PixelWorldError as error:
        sys.exit(f"fine_tune.py: {error}")
