import io
import math
import runpy
from pathlib import Path

import datasets
import pytest
import torch
import transformers
from PIL import Image

from pixelworld import RenderTransform
from pixelworld.release.reader import Release
from support.own_data import write
from support.transforms import collate_looks

RECIPE = Path(__file__).parents[2] / "docs/examples/train_trl.py"
SMOLVLM = "HuggingFaceTB/SmolVLM-256M-Instruct"


def save_tiny_smolvlm(folder):
    """SmolVLM's own processor, on one tile a page, and its model class with small random weights."""
    processor, config = (
        transformers.AutoProcessor.from_pretrained(SMOLVLM),
        transformers.AutoConfig.from_pretrained(SMOLVLM),
    )
    processor.image_processor.do_image_splitting = False
    small = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 1}
    config.vision_config.update(small)
    config.text_config.update(small | {"num_key_value_heads": 1, "head_dim": 16})
    torch.manual_seed(0)
    model = transformers.AutoModelForImageTextToText.from_config(config, dtype=torch.float32)
    model.save_pretrained(folder)
    processor.save_pretrained(folder)
    return model, processor


def test_the_trl_recipe_trains_on_the_pixels(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(datasets.config, "HF_UPDATE_DOWNLOAD_COUNTS", False)
    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path / "cache")
    file = write(tmp_path, "sums.csv", "question,answer\n" + "".join(f"What is {n} + 1?,{n + 1}\n" for n in range(8)))
    release, export, tuned = tmp_path / "release", tmp_path / "export", tmp_path / "tuned"
    assert cli("convert", file, "--name", "sums", "--split", "train", "--out", release).returncode == 0
    assert cli("export", release, "sums_peap", "--format", "trl", "--text-share", 0.4, "--out", export).returncode == 0
    before, processor = save_tiny_smolvlm(tmp_path / "tiny")

    import trl

    steps, compute_loss = [], trl.SFTTrainer.compute_loss

    def recording(self, model, inputs, *args, **kwargs):
        batch = dict(inputs)
        loss = compute_loss(self, model, inputs, *args, **kwargs)
        steps.append((batch, loss.item()))
        return loss

    monkeypatch.setattr(trl.SFTTrainer, "compute_loss", recording)
    flags = [export, "--model", tmp_path / "tiny", "--out", tuned, "--steps", 4]
    runpy.run_path(str(RECIPE))["main"](list(map(str, flags)))

    pages = {}
    for row in Release.open(release).rows("sums_peap", "train"):
        page = Image.open(io.BytesIO(row["images"][0]["bytes"]))
        pages[row["target"]] = processor.image_processor([[page]], return_tensors="pt")["pixel_values"][0]
    with_pixels = []
    for batch, loss in steps:
        assert math.isfinite(loss)
        for index, (tokens, labels) in enumerate(zip(batch["input_ids"], batch["labels"], strict=True)):
            reply = processor.decode(labels[labels != -100], skip_special_tokens=True).strip()
            assert reply in pages  # the loss covers the reply, and nothing else
            if image_tokens := int((tokens == before.config.image_token_id).sum()):
                assert image_tokens == processor.image_seq_len
                assert torch.allclose(batch["pixel_values"][index].cpu(), pages[reply], atol=1e-6)
                with_pixels.append(reply)
    assert len(steps) == 4 and 0 < len(with_pixels) < 8

    after = transformers.AutoModelForImageTextToText.from_pretrained(tuned)
    first_layer = "model.vision_model.embeddings.patch_embedding.weight"
    assert not torch.equal(before.state_dict()[first_layer], after.state_dict()[first_layer])


@pytest.mark.filterwarnings("ignore:.*(fork|worker)")
@pytest.mark.parametrize(("method", "streaming"), [("fork", False), ("fork", True), ("spawn", False)])
def test_the_epoch_reaches_persistent_dataloader_workers(method, streaming):
    draw, rows = RenderTransform(), datasets.Dataset.from_dict({"text": list("abcde")})
    loader = torch.utils.data.DataLoader(
        rows.to_iterable_dataset(2).map(draw) if streaming else rows.with_transform(draw).shuffle(seed=0),
        batch_size=2,
        num_workers=2 if method == "fork" else 1,
        persistent_workers=True,
        multiprocessing_context=method,
        collate_fn=collate_looks,
    )
    epochs = []
    for epoch in range(2):
        draw.set_epoch(epoch)
        epochs.append(dict(pair for batch in loader for pair in batch))
        assert epochs[-1] == dict(collate_looks(map(draw, rows)))
    assert set(epochs[0].values()).isdisjoint(epochs[1].values())
