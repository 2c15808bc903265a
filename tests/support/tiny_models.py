"""The real model and processor classes with small random weights, saved as a checkpoint would be."""

import string

import torch
import transformers
from tokenizers import Tokenizer, decoders, models

TEMPLATE = (
    "{% for message in messages %}{{ message.role }}:{% for part in message.content %}"
    "{% if part.type == 'image' %}IMAGE{% else %}{{ part.text }}{% endif %}{% endfor %}<end>{% endfor %}assistant:"
)
TEXT = {"hidden_size": 32, "intermediate_size": 48, "num_hidden_layers": 2, "num_attention_heads": 2}
# Large enough weights that a wrong position or a leaked patch moves the logits far beyond rounding.
SPREAD = {"initializer_range": 0.2}
HYBRID = {
    "layer_types": ["linear_attention", "full_attention"],
    "linear_key_head_dim": 8,
    "linear_value_head_dim": 8,
    "linear_num_key_heads": 2,
    "linear_num_value_heads": 2,
}


def save_tiny_model(model_type, folder):
    config, processor = BUILDERS[model_type](model_type)
    torch.manual_seed(0)
    model = transformers.AutoModelForImageTextToText.from_config(config)
    model.generation_config.update(do_sample=True, temperature=5.0, repetition_penalty=3.0)
    model.save_pretrained(folder)
    processor.save_pretrained(folder)
    return str(folder)


def _tokenizer(special):
    """One token for each character."""
    tokenizer = Tokenizer(models.BPE({character: index for index, character in enumerate(string.printable)}, []))
    tokenizer.decoder = decoders.Fuse()
    return transformers.PreTrainedTokenizerFast(
        tokenizer_object=tokenizer, pad_token="<pad>", eos_token="<end>", extra_special_tokens=special
    )


def _text_config(tokenizer, **more):
    ids = {"pad_token_id": tokenizer.pad_token_id, "eos_token_id": tokenizer.eos_token_id, "bos_token_id": None}
    sizes = {"vocab_size": len(tokenizer), "num_key_value_heads": 1, "max_position_embeddings": 2048}
    return TEXT | SPREAD | ids | sizes | more


def _qwen(model_type):
    names = {"vision_start": "<|vision_start|>", "image": "<|image_pad|>", "vision_end": "<|vision_end|>"}
    names["video"] = "<|video_pad|>"
    tokenizer = _tokenizer(list(names.values()))
    text, videos = {}, transformers.Qwen2VLVideoProcessor
    if model_type == "qwen2_vl":
        vision, processor = {"embed_dim": 32, "mlp_ratio": 2}, transformers.Qwen2VLProcessor
    elif model_type == "qwen2_5_vl":
        vision = {"out_hidden_size": 32, "intermediate_size": 48, "window_size": 56, "fullatt_block_indexes": [1]}
        processor = transformers.Qwen2_5_VLProcessor
    else:
        vision = {"out_hidden_size": 32, "intermediate_size": 48, "patch_size": 14, "num_position_embeddings": 36}
        vision |= {"deepstack_visual_indexes": [0, 1]} if model_type == "qwen3_vl" else {}
        text = {"head_dim": 16} | (HYBRID if model_type == "qwen3_5" else {})
        processor, videos = transformers.Qwen3VLProcessor, transformers.Qwen3VLVideoProcessor
    rope = {"rope_type": "default", "rope_theta": 100.0, "mrope_section": [2, 3, 3], "partial_rotary_factor": 1.0}
    config = transformers.AutoConfig.for_model(
        model_type,
        text_config=_text_config(tokenizer, rope_parameters=rope, **text),
        vision_config={"depth": 3, "hidden_size": 32, "num_heads": 2} | vision | SPREAD,
        **{f"{name}_token_id": tokenizer.convert_tokens_to_ids(token) for name, token in names.items()},
    )
    return config, processor(
        transformers.Qwen2VLImageProcessor(),
        tokenizer,
        videos(),
        chat_template=TEMPLATE.replace("IMAGE", "<|vision_start|><|image_pad|><|vision_end|>"),
    )


def _smolvlm(model_type):
    """SmolVLM2's classes get SmolVLM's processor, which lays out images alike and needs no further package."""
    places = [f"<row_{row}_col_{column}>" for row in range(1, 4) for column in range(1, 4)]
    tokenizer = _tokenizer(["<image>", "<fake_token_around_image>", "<end_of_utterance>", "<global-img>", *places])
    config = transformers.AutoConfig.for_model(
        model_type,
        text_config=_text_config(tokenizer, model_type="llama"),
        vision_config=TEXT | SPREAD | {"image_size": 64, "patch_size": 8},
        scale_factor=2,
        image_token_id=tokenizer.convert_tokens_to_ids("<image>"),
        pad_token_id=tokenizer.pad_token_id,
    )
    images = transformers.Idefics3ImageProcessor(size={"longest_edge": 192}, max_image_size={"longest_edge": 64})
    template = TEMPLATE.replace("IMAGE", "<image>")
    return config, transformers.Idefics3Processor(images, tokenizer, image_seq_len=16, chat_template=template)


def _llava(model_type):
    tokenizer = _tokenizer(["<image>"])
    config = transformers.LlavaConfig(
        text_config=_text_config(tokenizer, model_type="llama"),
        vision_config=TEXT | {"model_type": "clip_vision_model", "image_size": 32, "patch_size": 8},
        image_token_index=tokenizer.convert_tokens_to_ids("<image>"),
    )
    return config, transformers.LlavaProcessor(
        transformers.CLIPImageProcessor(size={"shortest_edge": 32}, crop_size={"height": 32, "width": 32}),
        tokenizer,
        patch_size=8,
        vision_feature_select_strategy="default",
        num_additional_image_tokens=1,
        chat_template=TEMPLATE.replace("IMAGE", "<image>"),
    )


BUILDERS = dict.fromkeys(["qwen2_vl", "qwen2_5_vl", "qwen3_vl", "qwen3_5"], _qwen)
BUILDERS |= {"idefics3": _smolvlm, "smolvlm": _smolvlm, "llava": _llava}
