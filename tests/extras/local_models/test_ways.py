"""Prefill, likelihood and the other ways to ask a local model."""

from dataclasses import replace

import peft
import pytest
import torch

from pixelworld.errors import UsageError
from pixelworld.evaluation.backends.local import LocalBackend, ModelCache
from support.marked_pages import ask, marked_page

PAGE = marked_page((200, 120), (10, 10, 60, 20))
OPTIONS = ("yes", "no", "B")


@pytest.mark.parametrize(
    ("model_type", "fast"),
    [("llava", False), ("qwen2_vl", False), ("qwen2_vl", True), ("idefics3", False), ("idefics3", True)],
)
def test_options_score_as_in_a_whole_pass_over_each(tiny_model, model_type, fast):
    backend = LocalBackend(tiny_model(model_type), fast=fast, device="cpu")
    requests = [replace(one, prefill="Answer:", options=OPTIONS) for one in (ask(PAGE, "Is it?"), ask("Words?"))]
    for request, reply in zip(requests, backend.generate(requests), strict=True):
        expected = []
        for option in OPTIONS:
            inputs = backend._pruned(*backend.prepare([replace(request, prefill=f"Answer: {option}")]))
            tokens = inputs["input_ids"][0, -len(option) - 1 :]  # one a character, after a space
            with torch.inference_mode():
                given = {k: v for k, v in inputs.items() if k != "input_ids" or "inputs_embeds" not in inputs}
                logits = backend.model(**given).logits[0, -len(tokens) - 1 : -1]
            expected.append(float(logits.log_softmax(-1).gather(1, tokens[:, None]).sum()))
        assert reply.log_likelihoods == pytest.approx(expected, abs=1e-3)


def test_the_image_is_encoded_once_for_all_options(tiny_model):
    backend, passes = LocalBackend(tiny_model("qwen2_vl"), device="cpu"), []
    backend.model.model.visual.register_forward_hook(lambda *_: passes.append(1))
    backend.generate([replace(ask(PAGE, "?"), prefill="Answer:", options=OPTIONS)])
    assert len(passes) == 1


def test_a_prefill_is_continued_and_begins_the_reply(tiny_model):
    backend = LocalBackend(tiny_model("qwen2_vl"), device="cpu")
    begun = replace(ask("Hello"), prefill="Answer:")
    assert backend.processor.decode(backend.prepare([begun])[0]["input_ids"][0]).endswith("<end>assistant:Answer:")
    reply, plain = backend.generate([begun, ask("Hello")])
    assert reply.text.startswith("Answer:") and reply.prompt_tokens == plain.prompt_tokens + len("Answer:")


def test_image_tokens_are_counted_apart(tiny_model):
    requests = [ask(marked_page((280, 140), (30, 30, 60, 40)), "?"), ask(PAGE, "?"), ask("?")]
    plain, fast = (LocalBackend(tiny_model("qwen2_vl"), fast=fast).generate(requests) for fast in (False, True))
    assert [reply.image_tokens for reply in (plain[0], fast[0], plain[2])] == [10 * 5, 2, 0]
    assert len({reply.prompt_tokens - reply.image_tokens for reply in (*plain[:2], *fast[:2])}) == 1
    assert all(reply.cpu_seconds > 0 for reply in plain)


def test_a_cache_keeps_the_weights_until_others_are_wanted(tiny_model):
    cache, folder = ModelCache(), tiny_model("idefics3")
    first = LocalBackend(folder, cache=cache)
    assert LocalBackend(folder, cache=cache, fast=True, processor_options=["size.longest_edge=64"]).model is first.model
    half = LocalBackend(folder, cache=cache, dtype="bfloat16")
    assert half.model.dtype == torch.bfloat16 and half.generate([ask(PAGE, "?")])[0].completion_tokens


@pytest.mark.parametrize("with_processor", [False, True])
def test_a_lora_adapter_is_merged_into_its_base(tiny_model, tmp_path, with_processor):
    base = LocalBackend(tiny_model("idefics3"), processor_options=["size.longest_edge=64"] * with_processor)
    request = replace(ask(PAGE, "?"), prefill="Answer:", options=OPTIONS)
    [before] = base.generate([request])
    lora = peft.LoraConfig(target_modules=["q_proj", "v_proj"], init_lora_weights=False)
    peft.get_peft_model(base.model, lora).save_pretrained(tmp_path)
    if with_processor:
        base.processor.save_pretrained(tmp_path)
    [expected], [loaded] = base.generate([request]), LocalBackend(str(tmp_path)).generate([request])
    assert loaded.log_likelihoods == pytest.approx(expected.log_likelihoods, abs=1e-3)
    assert loaded.log_likelihoods != pytest.approx(before.log_likelihoods, abs=0.01)
    assert LocalBackend(str(tmp_path), fast=True).generate([request])[0].prompt_tokens < loaded.prompt_tokens


def test_an_adapter_without_its_base_is_explained(tmp_path):
    peft.LoraConfig(base_model_name_or_path=str(tmp_path / "gone")).save_pretrained(tmp_path)
    with pytest.raises(UsageError, match="gone, on which the adapter"):
        LocalBackend(str(tmp_path))
