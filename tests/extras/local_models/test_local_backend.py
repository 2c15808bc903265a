import shutil
from dataclasses import replace
from pathlib import Path

import pytest
import torch
import transformers
from PIL import Image

from pixelworld.errors import UsageError
from pixelworld.evaluation.backends.base import Request, RequestError
from pixelworld.evaluation.backends.local import LocalBackend
from pixelworld.release.messages import Message
from support.marked_pages import ask, encoded, marked_page

PAGE = marked_page((200, 120), (10, 10, 60, 20))
TALL = marked_page((90, 170), (10, 100, 30, 120))
CHAT = Request(
    [
        Message("system", ["Be brief."]),
        Message("user", [encoded(PAGE), "Zoom."]),
        Message("assistant", ["Zooming."]),
        Message("user", ["Here:", encoded(TALL), encoded(PAGE.convert("L"))]),
    ],
    4,
)


def timeless(replies):
    return [replace(reply, seconds=0, cpu_seconds=0) for reply in replies]


@pytest.fixture(scope="module")
def qwen(tiny_model):
    return LocalBackend(tiny_model("qwen2_vl"), device="cpu")


@pytest.mark.parametrize(
    ("model_type", "fast"),
    [("llava", False), ("qwen2_vl", False), ("qwen2_vl", True), ("qwen2_5_vl", True), ("idefics3", True)],
)
def test_a_mixed_batch_gives_the_replies_of_single_requests(tiny_model, model_type, fast):
    backend = LocalBackend(tiny_model(model_type), fast=fast, device="cpu")
    requests = [ask(PAGE, "Read."), ask("Only words"), CHAT, ask("Hi", max_tokens=2), ask(TALL, "?", max_tokens=9)]
    together = backend.generate(requests)
    assert timeless(together) == timeless(backend.generate([request])[0] for request in requests)
    assert len({reply.text for reply in together}) > 2
    assert all(reply.seconds > 0 for reply in together)


def test_decoding_is_greedy_whatever_the_checkpoint_says(qwen):
    ids = qwen.prepare([ask("Hello")])[0]["input_ids"]
    start = ids.shape[1]
    with torch.inference_mode():
        for _ in range(20):
            ids = torch.cat([ids, qwen.model(input_ids=ids).logits[:, -1:].argmax(dim=-1)], dim=1)
    tokens = qwen.complete(qwen.prepare([ask("Hello")])[0], 20)[0]
    assert tokens == ids[0, start : start + len(tokens)].tolist()
    assert len(set(tokens)) < len(tokens)  # a repetition penalty would have shown


def test_a_reply_is_cut_off_unless_it_reaches_a_stop_token(qwen, monkeypatch):
    tokens = qwen.complete(qwen.prepare([ask("Hello")])[0], 3)[0]
    assert tokens[2] not in tokens[:2]
    monkeypatch.setattr(qwen.model.generation_config, "eos_token_id", [tokens[2]])
    replies = qwen.generate([ask("Hello", max_tokens=limit) for limit in (2, 3, 9)])
    assert [(reply.cut_off, reply.completion_tokens) for reply in replies] == [(True, 2), (False, 3), (False, 3)]
    assert len({reply.text for reply in replies}) == 1
    assert replies[0].prompt_tokens == len("user:Hello") + 1 + len("assistant:")


def test_fast_counts_the_tokens_that_are_left(tiny_model, qwen):
    fast = LocalBackend(tiny_model("qwen2_vl"), fast=True, device="cpu")
    request = ask(marked_page((280, 140), (30, 30, 60, 40)), "?")
    assert qwen.generate([request])[0].prompt_tokens - fast.generate([request])[0].prompt_tokens == 10 * 5 - 2


def test_a_literal_image_token_is_text_or_is_refused(tiny_model, qwen):
    literal, plain = qwen.generate([ask(PAGE, "Is <|image_pad|> a tag?"), ask(PAGE, "Is  a tag?")])
    assert literal.prompt_tokens == plain.prompt_tokens + len("<|image_pad|>")
    with pytest.raises(RequestError, match="<image> tokens"):
        LocalBackend(tiny_model("idefics3")).generate([ask(PAGE, "Is <image> a tag?")])


def test_transparency_is_laid_over_white(qwen):
    _, (image,) = qwen.prepare([ask(Image.new("RGBA", (60, 60)), "?")])
    assert image.getpixel((0, 0)) == (255, 255, 255)


@pytest.mark.parametrize("fast", [False, True])
def test_processor_options_set_the_token_budget(tiny_model, fast):
    counts = [
        LocalBackend(tiny_model("idefics3"), fast=fast, processor_options=options)
        .generate([ask(PAGE)])[0]
        .prompt_tokens
        for options in ([], ["size.longest_edge=128"], ["do_image_splitting=false"])
    ]
    assert counts[0] > counts[1] > counts[2]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"processor_options": ["longest=3"]}, "size.longest_edge"),
        ({"processor_options": ["size.longest_edge"]}, "KEY=VALUE"),
        ({"processor_options": ["size.longest_edge=big"]}, "a whole number"),
        ({"device": "cuda:99"}, "cannot use the device"),
        ({"device": "abacus"}, "cannot use the device"),
    ],
)
def test_wrong_options_are_explained(tiny_model, options, message):
    with pytest.raises(UsageError, match=message):
        LocalBackend(tiny_model("idefics3"), **options)


def test_other_architectures_are_refused_from_their_config_alone(tiny_model, tmp_path):
    shutil.copy(Path(tiny_model("llava")) / "config.json", tmp_path)
    with pytest.raises(UsageError, match=r"Qwen2-VL, Qwen2\.5-VL, Qwen3-VL, Qwen3\.5 and SmolVLM.*is llava"):
        LocalBackend(str(tmp_path), fast=True)


def test_what_is_not_a_vision_model_is_explained(tiny_model, tmp_path):
    with pytest.raises(UsageError, match="cannot load"):
        LocalBackend(str(tmp_path))
    transformers.GPT2Config().save_pretrained(tmp_path)
    with pytest.raises(UsageError, match="gpt2 model, not one that chats about images"):
        LocalBackend(str(tmp_path))
    broken = shutil.copytree(tiny_model("qwen2_vl"), tmp_path / "broken")
    (broken / "model.safetensors").write_bytes(b"cut short")
    with pytest.raises(UsageError, match="cannot load"):
        LocalBackend(str(broken))


def test_requests_that_cannot_be_answered_raise(qwen):
    with pytest.raises(RequestError, match="does not fit the 2048"):
        qwen.generate([ask("x" * 2100)])
    with pytest.raises(RequestError, match="cannot be decoded"):
        qwen.generate([ask(encoded(PAGE)[:80], "?")])
    with pytest.raises(RequestError, match="aspect ratio"):
        qwen.generate([ask(marked_page((900, 2)), "?")])
