"""`--request`, thinking and `--processor` on a local model."""

from dataclasses import replace

import pytest
import transformers
from PIL import Image

from pixelworld.errors import UsageError
from pixelworld.evaluation.backends.loading import call_options, set_options
from pixelworld.evaluation.backends.local import LocalBackend
from support.marked_pages import ask

THINKS = "{% if add_generation_prompt and enable_thinking is not false %}<think>\n{% endif %}"
QUESTION = ask("Hello", max_tokens=12)


@pytest.fixture(scope="module")
def thinker(tiny_model, tmp_path_factory):
    """Its template opens a thought, as Qwen3.5's does, and its markers are special tokens, as Gemma 4's are."""
    backend, folder = LocalBackend(tiny_model("qwen2_vl")), tmp_path_factory.mktemp("thinker")
    backend.processor.chat_template += THINKS
    backend.processor.tokenizer.add_tokens(["</think>"], special_tokens=True)
    backend.processor.save_pretrained(folder)
    backend.model.save_pretrained(folder)
    return str(folder)


def reply(folder, request=QUESTION, **fields):
    return LocalBackend(folder, fields=fields).generate([request])[0]


def test_a_thought_that_the_template_opened_and_the_limit_cut_is_no_answer(thinker):
    cut = reply(thinker)
    assert (cut.text, cut.cut_off_thinking, cut.reasoning_tokens) == ("", True, 12) and cut.reasoning
    for plain in (
        reply(thinker, chat_template_kwargs={"enable_thinking": False}),
        reply(thinker, replace(QUESTION, prefill="Answer:")),
    ):
        assert plain.text and not plain.thought


def test_a_thought_is_closed_by_its_special_token(thinker, monkeypatch):
    backend = LocalBackend(thinker)
    tokens = backend.processor.tokenizer.encode("Hmm</think>4<|vision_end|><end>")
    monkeypatch.setattr(backend, "complete", lambda inputs, limit: [tokens])
    [said] = backend.generate([QUESTION])
    assert (said.text, said.reasoning, said.reasoning_tokens, said.cut_off) == ("4", "Hmm", 3, False)


def test_sampling_is_seeded_and_a_stop_string_ends_the_reply(tiny_model):
    folder = tiny_model("qwen2_vl")
    greedy = reply(folder).text
    first, again, other = (reply(folder, temperature=2, seed=seed).text for seed in (1, 1, 2))
    assert first == again and len({greedy, first, other}) == 3
    assert reply(folder, temperature=2, top_k=1).text == greedy
    stopped = reply(folder, stop=greedy[3:5])
    assert (stopped.text, stopped.cut_off) == (greedy.partition(greedy[3:5])[0], False)


def test_a_reply_ends_where_the_context_does(tiny_model):
    said = reply(tiny_model("qwen2_vl"), ask("x" * 2029, max_tokens=50))
    assert (said.prompt_tokens + said.completion_tokens, said.cut_off) == (2048, True)


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"logit_bias": {}}, "It takes: temperature"),
        ({"temperature": "hot"}, "a number"),
        ({"reasoning_effort": "low"}, "does not read 'reasoning_effort'"),
        ({"chat_template_kwargs": {"enable_thinking": False}}, "does not read"),
    ],
)
def test_a_field_that_would_do_nothing_is_refused(tiny_model, fields, words):
    with pytest.raises(UsageError, match=words):
        LocalBackend(tiny_model("qwen2_vl"), fields=fields)


def processor_of(family, folder):
    marks = ("start_image", "end_image", "context_image", "video", "boi", "eoi", "image")
    names = {f"{mark}_token": f"<{mark}>" for mark in marks}
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder, extra_special_tokens=names)
    if family == "gemma3":
        return transformers.Gemma3Processor(transformers.Gemma3ImageProcessor(), tokenizer), "<boi>"
    videos = transformers.InternVLVideoProcessor()
    return transformers.InternVLProcessor(transformers.GotOcr2ImageProcessor(), tokenizer, videos), "<context_image>"


@pytest.mark.parametrize(
    ("family", "option", "tiles"),
    [
        ("internvl", "crop_to_patches=false", [4, 1]),
        ("internvl", "max_patches=2", [4, 3]),
        ("gemma3", "do_pan_and_scan=true", [1, 4]),
    ],
)
def test_options_that_act_only_at_call_time_take_effect(tiny_model, family, option, tiles):
    processor, place = processor_of(family, tiny_model("llava"))

    def count(options):
        images = [Image.new("RGB", (900, 300))]
        return len(processor(text=place, images=images, **call_options(processor, options))["pixel_values"])

    before = count([])
    set_options(processor, [option])
    assert [before, count([option])] == tiles


@pytest.mark.parametrize(
    "option",
    [
        "image_processor_type=x",
        "crop_to_patches=false",
        "resample=sharp",
        "max_image_size.longest_edge=32",
        "crop_size=10",
    ],
)
def test_an_option_that_would_do_nothing_is_refused(tiny_model, option):
    with pytest.raises(UsageError, match=option):
        LocalBackend(tiny_model("idefics3"), processor_options=[option])
