import importlib
import io
import json
import math
from functools import partial
from pathlib import Path

import datasets
import pytest
import torch
import transformers
from PIL import Image

from pixelworld import RenderTransform, evaluate, render
from pixelworld.errors import UsageError
from pixelworld.release.reader import Release
from pixelworld.scoring.grading import grade_transcript
from pixelworld.training.export import export
from pixelworld.training.mixture import mixture
from pixelworld.training.rewards import verl_reward
from support.exports import rows_of, sums, train_release
from support.own_data import write
from support.tiny_models import save_tiny_model
from support.transforms import collate_looks

EXAMPLES = Path(__file__).parents[2] / "docs/examples"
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


@pytest.fixture(autouse=True)
def private_datasets_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(datasets.config, "HF_UPDATE_DOWNLOAD_COUNTS", False)
    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path / "cache")


@pytest.fixture(autouse=True)
def examples_can_be_imported(monkeypatch):
    monkeypatch.syspath_prepend(EXAMPLES)


def run_example(name, *flags):
    return importlib.import_module(name).main(list(map(str, flags)))


def test_the_trl_recipe_trains_on_the_pixels(cli, tmp_path, monkeypatch):
    file = write(tmp_path, "sums.csv", "question,answer\n" + "".join(f"What is {n} + 1?,{n + 1}\n" for n in range(8)))
    release, data, tuned = tmp_path / "release", tmp_path / "export", tmp_path / "tuned"
    assert cli("convert", file, "--name", "sums", "--split", "train", "--out", release).returncode == 0
    assert cli("export", release, "sums_peap", "--format", "trl", "--text-share", 0.4, "--out", data).returncode == 0
    before, processor = save_tiny_smolvlm(tmp_path / "tiny")

    import trl
    from train_trl import ReplyTrainer

    steps, compute_loss = [], ReplyTrainer.compute_loss

    def recording(self, model, inputs, *args, **kwargs):
        batch = dict(inputs)
        loss = compute_loss(self, model, inputs, *args, **kwargs)
        stock = trl.SFTTrainer.compute_loss(self, model, dict(batch), *args, **kwargs)
        assert loss.item() == pytest.approx(stock.item())
        steps.append((batch, loss.item()))
        return loss

    monkeypatch.setattr(ReplyTrainer, "compute_loss", recording)
    run_example("train_trl", data, "--model", tmp_path / "tiny", "--out", tuned, "--steps", 4)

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


def test_an_adapter_learns_from_every_reply_of_a_chat_and_evaluate_loads_it(tmp_path):
    turns = [("system", "Add."), ("user", "1 + 1?"), ("assistant", "2"), ("user", "And 1?"), ("assistant", "3")]
    chat = {"messages": [{"role": role, "content": text} for role, text in turns]}
    train_release(tmp_path, sums(1), split="test")
    release = train_release(tmp_path, [chat])
    made = export(release, "own_clean_peap", format="trl", out=tmp_path / "export")
    assert made.rows == 2

    tiny, tuned = save_tiny_model("idefics3", tmp_path / "tiny"), tmp_path / "tuned"
    run_example(
        "train_trl", made.out, "--model", tiny, "--out", tuned, "--steps", 2, "--lora", 2, "--learning-rate", 0.5
    )
    replies = []
    for model in (tiny, tuned):
        run = evaluate(release, "own_clean_peap", model=str(model), out=tmp_path / f"run{len(replies)}", max_tokens=8)
        replies.append(json.loads((run.out / "own_clean_peap/replies.jsonl").read_text())["response"])
    assert replies[0] != replies[1]


@pytest.mark.parametrize("family", ["idefics3", "qwen2_5_vl", "qwen3_vl"])
def test_the_adapter_reaches_the_connector_and_pruning_keeps_the_loss_on_the_reply(tmp_path, monkeypatch, family):
    from train_trl import ReplyTrainer

    made = export(train_release(tmp_path, sums(3)), "own_clean_peap", validation=1, out=tmp_path / "export")
    tiny, batches, compute_loss = save_tiny_model(family, tmp_path / "tiny"), [], ReplyTrainer.compute_loss

    def recording(self, model, inputs, *args, **kwargs):
        batches.append(dict(inputs))
        return compute_loss(self, model, inputs, *args, **kwargs)

    monkeypatch.setattr(ReplyTrainer, "compute_loss", recording)
    lengths, replies = [], []
    for flags in [], ["--prune"]:
        batches.clear()
        trainer = run_example(
            "train_trl", made.out, "--model", tiny, "--out", tmp_path, "--steps", 2, "--lora", 2, *flags
        )
        lengths.append(int(batches[0]["attention_mask"].sum()))
        replies.append([labels[labels != -100].tolist() for labels in batches[0]["labels"]])
        learnt = [name for name, weight in trainer.model.named_parameters() if "lora_B" in name and weight.any()]
        assert any("merger" in name or "connector" in name for name in learnt)
        assert not any("blocks" in name or "vision_model" in name for name in learnt)
    assert lengths[1] < lengths[0] and replies[0] == replies[1]


def test_a_killed_training_resumes_to_the_same_weights_and_the_cache_changes_none(tmp_path, monkeypatch):
    import trl

    made = export(train_release(tmp_path, sums(2)), "own_clean_peap", out=tmp_path / "export")
    flags = [
        made.out,
        "--model",
        save_tiny_model("idefics3", tmp_path / "tiny"),
        "--steps",
        28,
        "--lora",
        2,
        "--resume",
    ]
    whole = run_example("train_trl", *flags, "--out", tmp_path / "whole").model.state_dict()
    steps, training_step = [], trl.SFTTrainer.training_step

    def killed_once(self, *args):
        steps.append(self.state.global_step)
        if len(steps) == 27:
            raise KeyboardInterrupt
        return training_step(self, *args)

    monkeypatch.setattr(trl.SFTTrainer, "training_step", killed_once)
    flags += ["--out", tmp_path / "resumed", "--cache", tmp_path / "encoded"]
    with pytest.raises(KeyboardInterrupt):
        run_example("train_trl", *flags)
    resumed = run_example("train_trl", *flags).model.state_dict()
    assert steps[27:] == [25, 26, 27] and any((tmp_path / "encoded").rglob("*.pt"))
    assert all(torch.allclose(whole[name], resumed[name], atol=1e-4) for name in whole)


def test_trl_trains_on_a_mixture_that_is_drawn_on_the_fly(tmp_path):
    import trl

    drawn = mixture(train_release(tmp_path, sums(3)), "own_clean_peap", validation=1)
    config = trl.SFTConfig(tmp_path, max_steps=1, max_length=None, bf16=False, report_to="none")
    tiny = save_tiny_model("qwen2_5_vl", tmp_path / "tiny")
    trainer = trl.SFTTrainer(tiny, config, train_dataset=drawn.train, eval_dataset=drawn.validation)
    batch = next(iter(trainer.get_train_dataloader()))
    assert len(batch["image_grid_thw"]) == 2 and (batch["labels"] != trainer.model.config.image_token_id).all()
    assert math.isfinite(trainer.train().training_loss) and math.isfinite(trainer.evaluate()["eval_loss"])


@pytest.mark.parametrize(("ending", "score"), [("<think>\\n", 0), ("", 1)])
def test_the_reward_learns_from_the_chat_template_whether_a_reply_is_a_thought(tmp_path, ending, score):
    tokenizer = transformers.AutoTokenizer.from_pretrained(save_tiny_model("llava", tmp_path / "tiny"))
    tokenizer.chat_template = "{{ messages[0].content }} assistant:{{ '" + ending + "' }}"
    tokenizer.save_pretrained(tmp_path / "model")
    [row] = rows_of(export(train_release(tmp_path, sums(1)), "own_text", format="easyr1", out=tmp_path / "export"))
    assert verl_reward("", "Answer: 100", row["answer"], model=str(tmp_path / "model")) == score


def test_grpo_steps_follow_our_reward(tmp_path, monkeypatch):
    import trl

    # A random model is never right, but some of its letters are: their share is the reward for a transcript.
    records = [{"question": "the quick brown fox", "answer": "1"}, {"question": "jumps over lazy dogs", "answer": "2"}]
    release = train_release(tmp_path, records, "--instruction", "")
    made = export(release, "own_clean_peap", format="trl-grpo", objective="transcribe", out=tmp_path / "export")
    tiny, seen, calculate = save_tiny_model("qwen2_5_vl", tmp_path / "tiny"), [], trl.GRPOTrainer._calculate_rewards

    def recording(self, inputs, prompts, completions, ids):
        rewards = calculate(self, inputs, prompts, completions, ids)
        seen.extend(zip(inputs, prompts, completions, rewards[:, 0].tolist(), strict=True))
        return rewards

    monkeypatch.setattr(trl.GRPOTrainer, "_calculate_rewards", recording)
    flags = ["--model", tiny, "--out", tmp_path / "tuned", "--steps", 2, "--replies", 4, "--max-tokens", 12]
    trainer = run_example("train_grpo", made.out, *flags)

    rows = {row["id"]: row for row in Release.open(release).rows("own_clean_peap", "train")}
    for given, [asked], [reply], reward in seen:
        row = rows[given["id"]]
        assert asked["content"][0]["image"].tobytes() == Image.open(io.BytesIO(row["images"][0]["bytes"])).tobytes()
        assert reward == pytest.approx(grade_transcript(row, reply["content"]).score)
    assert len(seen) == 8 and len({reward for *_, reward in seen}) > 1
    before = transformers.AutoModelForImageTextToText.from_pretrained(tiny).state_dict()
    first_layer = "model.visual.patch_embed.proj.weight"
    assert not torch.equal(before[first_layer], trainer.model.state_dict()[first_layer].cpu())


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


def test_the_fine_tuning_experiment_runs_to_its_end_and_resumes(tmp_path, monkeypatch, capsys):
    import fine_tune
    import train_trl

    monkeypatch.setattr(fine_tune, "ORIGINAL", str(save_tiny_model("idefics3", tmp_path / "tiny")))
    monkeypatch.setattr(fine_tune, "TIMED_ROWS", 1)
    monkeypatch.setattr("pixelworld.render", partial(render, limit=4, workers=1))
    flags = [tmp_path / "out", "--source", "sample", "--train-on", "lookup_small", "--rows", 1, "--validation", 2]
    flags += ["--epochs", 1, "--limit", 2, "--compare", "lookup_small", "unseen_task"]
    with pytest.raises(UsageError, match="5,000 are needed"):  # which must not bind the folder to these settings
        run_example("fine_tune", *flags, "--models", "pages", "--rows", 5000)
    with pytest.raises(SystemExit, match="--layers matches"):
        run_example("fine_tune", *flags, "--models", "pages", "--layers", "absent")
    run_example("fine_tune", *flags)
    printed = capsys.readouterr().out
    assert "arc_plain_tile_peap, 2 rows: tokens" in printed and "pruned with --fast" in printed
    assert "lookup_small, 1 rows: --fast saves" in printed

    monkeypatch.setattr(train_trl, "main", lambda flags: pytest.fail("a finished model was trained again"))
    run_example("fine_tune", *flags, "--models", "pages", "--validate")
    [asked] = (tmp_path / "out/main/pages/validation").glob("*/*_peap*/replies.jsonl")
    held_out = datasets.load_dataset(str(tmp_path / "out/main/pages/rows"), split="validation")
    assert {json.loads(line)["id"] for line in asked.read_text().splitlines()} == set(held_out["id"])
    with pytest.raises(UsageError, match="trained with --epochs 1"):
        run_example("fine_tune", *flags, "--epochs", 2)
