"""Why PEAP-Fast costs SmolVLM points on SST-2: each half of the pruning alone, and three ways to mend it.

Takes the SST-2 rows that `make findings` builds. Each row's result is kept, so that a killed run goes on.
"""

import json
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean
from typing import Any

import torch
import xxhash
from PIL import Image
from scipy.stats import binomtest
from sklearn.metrics import roc_auc_score
from torch import Tensor

from pixelworld.evaluation.backends.base import Message, Request
from pixelworld.evaluation.backends.local import LocalBackend
from pixelworld.evaluation.pruning.family import Inputs, embedded
from pixelworld.evaluation.pruning.sequence import tokens_to_keep
from pixelworld.evaluation.pruning.smolvlm import SmolVLM
from pixelworld.files import write_file
from pixelworld.release.reader import Release
from pixelworld.tables import Table

MODEL = "HuggingFaceTB/SmolVLM-500M-Instruct"
PREFILL = "The sentiment of the sentence is"
SIDE = 8  # tokens along the one tile
EVERY = torch.ones(SIDE * SIDE, dtype=torch.bool)
FAMILY = SmolVLM()
KEPT = Path("runs/findings-pruning")


def leanings(backend: LocalBackend, row: dict[str, Any], blank: Tensor) -> Iterator[tuple[str, float]]:
    """For each way to prune, the log odds of "positive" against "negative"."""
    model = backend.model
    request = Request([Message("user", [row["images"][0]["bytes"], row["prompt"]])], 1, prefill=PREFILL)
    inputs, images = backend.prepare([request])
    ink = torch.from_numpy(tokens_to_keep(FAMILY.views(backend.processor, inputs, [images[0].size]), images))
    margin = torch.nn.functional.max_pool2d(ink.view(1, SIDE, SIDE).float(), 3, 1, 1).bool().flatten()
    whole, inked, wider = (
        blank.index_put((keep,), FAMILY.encode(model, inputs, keep)) for keep in (EVERY, ink, margin)
    )
    yield "Nothing is pruned", lean(backend, inputs, whole, EVERY)
    yield "`--fast`", lean(backend, inputs, inked, ink)
    yield "Only the language model loses the blank tokens", lean(backend, inputs, whole, ink)
    yield "Only the encoder does; the language model gets a blank page's tokens", lean(backend, inputs, inked, EVERY)
    yield "`--fast`, with a margin of one token around the ink", lean(backend, inputs, wider, margin)
    yield "`--fast`, with the gaps in the positions closed", lean(backend, inputs, inked, ink, close_gaps=True)


def lean(backend: LocalBackend, inputs: Inputs, tokens: Tensor, keep: Tensor, close_gaps: bool = False) -> float:
    model, ids = backend.model, inputs["input_ids"]
    is_image = ids[0] == model.config.image_token_id
    stays = torch.ones_like(is_image).masked_scatter(is_image, keep)
    positions = torch.arange(int(stays.sum())) if close_gaps else stays.nonzero()[:, 0]
    logits = model(
        inputs_embeds=embedded(model, ids, tokens)["inputs_embeds"][:, stays],
        position_ids=positions[None],
        attention_mask=torch.ones_like(positions)[None],
        logits_to_keep=1,
    ).logits[0, -1]
    positive, negative = backend.processor.tokenizer.encode(" positive negative", add_special_tokens=False)
    return float(logits[positive]) - float(logits[negative])


def figures(odds: list[float], golds: list[bool]) -> list[str]:
    right = binomtest(sum((one > 0) == gold for one, gold in zip(odds, golds, strict=True)), len(golds))
    low, high = right.proportion_ci(method="wilson")
    score = f"{100 * right.statistic:.1f} ({100 * low:.1f} to {100 * high:.1f})"
    return [score, f"{fmean(one > 0 for one in odds):.0%}", f"{fmean(odds):+.1f}", f"{roc_auc_score(golds, odds):.2f}"]


@torch.inference_mode()
def main(release: str = "runs/findings/release") -> None:
    backend = LocalBackend(MODEL, processor_options=["size.longest_edge=512"], dtype="float32", device="cpu")
    white = backend.processor.image_processor([[Image.new("RGB", (512, 512), "white")]], return_tensors="pt")
    blank = FAMILY.encode(backend.model, white, EVERY)
    KEPT.mkdir(parents=True, exist_ok=True)
    golds, odds = [], defaultdict(list)
    for row in Release.open(release).rows("glue_sst2_plain_card_semi", "test", ["prompt", "images", "answer"]):
        golds.append(row["answer"] == "positive")
        kept = KEPT / f"{xxhash.xxh3_64_hexdigest(row['images'][0]['bytes'] + row['prompt'].encode())}.json"
        if not kept.exists():
            write_file(kept, json.dumps({"format_version": 1, "odds": dict(leanings(backend, row, blank))}))
        for way, one in json.loads(kept.read_bytes())["odds"].items():
            odds[way].append(one)
    header = ["What is pruned", "Score", 'Says "positive"', "Mean log odds", "AUC"]
    rows = [[way, *figures(odds[way], golds)] for way in odds]
    print(Table(header, rows, f"Pruning on {len(golds)} rows").markdown())


if __name__ == "__main__":
    main(*sys.argv[1:])
