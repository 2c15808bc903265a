"""The experiment of docs/fine-tuning.md: does training on pages close the gap between text and pixels?

Started again, it goes on where it stopped. Processes that are given different models can share one folder.
"""

import argparse
from pathlib import Path

import train_trl

import pixelworld

ORIGINAL = "HuggingFaceTB/SmolVLM-256M-Instruct"
TILE = Path(__file__).with_name("tile.toml")
MIXTURE = {"glue_sst2": 2, "lookup_small": 3}
# The configs of each comparison. Training sees neither the task nor the style of the last two.
COMPARISONS = {
    "lookup_small": ["lookup_small_plain_text", "lookup_small_plain_tile_peap"],
    "glue_sst2": ["glue_sst2_plain_text", "glue_sst2_plain_tile_peap"],
    "unseen_task": ["arc_easy_plain_text", "arc_easy_plain_tile_peap"],
    "unseen_style": ["lookup_small_plain_text", "lookup_small_plain_peap"],
}

# How each model's rows are shown, and its further flags for train_trl.py.
TRAINED = {"pages": ("tile_peap", []), "tokens": ("text", []), "pruned": ("tile_peap", ["--prune"])}
MODELS = [*TRAINED, "untrained"]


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


def train(name, args):
    """Return the folder of the model's adapter, after training it unless that is done."""
    folder, (shown_as, flags) = args.out / name, TRAINED[name]
    if not (folder / "adapter/trainer_state.json").exists():
        weights = {f"{task}_plain_{shown_as}": MIXTURE[task] for task in args.train_on}
        rows = {"rows": args.rows, "validation": args.validation}
        print(pixelworld.export(args.out / "release", weights, **rows, format="trl", out=folder / "rows"))
        flags = [
            *(folder / "rows", "--model", ORIGINAL, "--out", folder / "adapter", "--resume", *flags),
            *("--lora", 16, "--epochs", args.epochs, "--batch-size", 4, "--longest-edge", 512),
            *("--dtype", args.dtype, "--cache", args.out / "encoded"),
        ]
        train_trl.main(list(map(str, flags)))
    return folder / "adapter"


def evaluate(name, model, args):
    asking = {"model": str(model), "processor": "size.longest_edge=512", "dtype": args.dtype}
    asking |= {"limit": args.limit, "max_tokens": 80, "batch_size": 4, "out": args.out / name / "run"}
    release, cached = args.out / "release", CachedEncoder(args.out / "encoded")
    for comparison in args.compare:
        configs = COMPARISONS[comparison]
        if name != "pruned":
            pixelworld.evaluate(release, configs, **asking, cache=cached)
        elif comparison in MIXTURE:  # without the cache, so that the times are true
            pixelworld.evaluate(release, configs, **asking)
            pixelworld.evaluate(release, configs, **asking, fast=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("--source", default="hub")
    parser.add_argument("--models", nargs="+", choices=MODELS, default=MODELS)
    parser.add_argument("--train-on", nargs="+", choices=MIXTURE, default=list(MIXTURE))
    parser.add_argument("--compare", nargs="+", choices=COMPARISONS, default=list(COMPARISONS))
    parser.add_argument("--rows", type=int, default=400, help="to train on")
    parser.add_argument("--validation", type=int, default=20)
    parser.add_argument("--epochs", type=int, default=2)
    parser.add_argument("--limit", type=int, default=200, help="test rows of each task")
    parser.add_argument("--dtype", default="float32", help="bfloat16 is quicker only on a processor that has it")
    parser.add_argument("--train-only", action="store_true", help="ask no test row, while settings are being chosen")
    args = parser.parse_args()

    build(args)
    for name in args.models:
        model = train(name, args) if name in TRAINED else ORIGINAL
        if not args.train_only:
            evaluate(name, model, args)
    if not args.train_only:
        print(pixelworld.report(*sorted(args.out.glob("*/run")), out=args.out / "report"))


if __name__ == "__main__":
    main()
