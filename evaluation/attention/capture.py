"""Record one layer's attention while a model replies. Needs the `models` extra."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch

from ...errors import UsageError
from ...release.messages import Message
from ..backends.base import Request
from ..backends.loading import load_config
from ..backends.local import LocalBackend
from ..pruning.sequence import family_of, prune, tokens_to_keep
from .measures import Grid, Weights


@dataclass(frozen=True)
class TextAttention:
    reply: str
    prompt_tokens: int
    weights: Weights  # for each token of the prompt
    spans: Weights  # (token, 2): its characters in the text; the chat template's tokens lie outside


@dataclass(frozen=True)
class PageAttention:
    reply: str
    prompt_tokens: int
    grids: list[Grid]


class AttentionRecorder:
    """Attention is the mean over the layer's heads, and over the steps that write the reply."""

    def __init__(self, model: str, layer: int, **options: Any) -> None:
        config = load_config(model)
        self._family = family_of(config, "`pixelworld attention`")
        self.layers: int = config.get_text_config().num_hidden_layers
        if not -self.layers <= layer < self.layers:
            raise UsageError(
                f"there is no layer {layer}: {model} has layers 0 to {self.layers - 1}, and -1 is the last"
            )
        self.layer = layer % self.layers
        kinds = getattr(config.get_text_config(), "layer_types", None)
        if kinds and kinds[self.layer] == "linear_attention":
            others = ", ".join(str(index) for index, kind in enumerate(kinds) if kind != "linear_attention")
            raise UsageError(
                f"layer {layer} of {model} is recurrent, and has no attention weights. Choose from: {others}"
            )
        self._backend = LocalBackend(model, **options)
        # Only eager attention gives its weights. The vision encoder keeps its quicker kind.
        self._backend.model.set_attn_implementation({"text_config": "eager"})

    def read_text(self, text: str, max_tokens: int) -> TextAttention:
        processor = self._backend.processor
        inputs, _ = self._backend.prepare([Request([Message("user", [text])], max_tokens)])
        chat = [{"role": "user", "content": [{"type": "text", "text": text}]}]
        prompt = processor.apply_chat_template(chat, add_generation_prompt=True, tokenize=False)
        tokens = processor.tokenizer(prompt, add_special_tokens=False, return_offsets_mapping=True)
        ids, found = inputs["input_ids"][0].tolist(), prompt.rfind(text.strip())
        added = len(ids) - len(tokens["input_ids"])  # some tokenizers put a start token first
        if found < 0 or ids[added:] != tokens["input_ids"]:
            raise UsageError(
                "this row's words cannot be traced through the model's chat template. Choose another --id."
            )
        reply, weights = self._observe(inputs, max_tokens)
        start = found - (len(text) - len(text.lstrip()))
        return TextAttention(reply, len(ids), weights[added:], np.array(tokens["offset_mapping"], float) - start)

    def read_pages(self, request: Request, fast: bool) -> PageAttention:
        model = self._backend.model
        inputs, images = self._backend.prepare([request])
        views = self._family.views(self._backend.processor, inputs, [image.size for image in images])
        keep = tokens_to_keep(views, images)
        if fast:
            with torch.inference_mode():
                inputs = prune(model, self._family, inputs, keep)
        else:
            keep[:] = True
        reply, weights = self._observe(inputs, request.max_tokens)
        on_images = np.zeros(len(keep))
        on_images[keep] = weights[(inputs["input_ids"][0] == model.config.image_token_id).cpu().numpy()]

        grids, start = [], 0
        for view in views:
            token_of_cell = start + view.cells.argsort().reshape(view.rows, view.columns)
            grids.append(Grid(view.image, on_images[token_of_cell], keep[token_of_cell]))
            start += len(view.cells)
        return PageAttention(reply, len(weights), grids)

    def _observe(self, inputs: Mapping[str, Any], max_tokens: int) -> tuple[str, Weights]:
        length = inputs["input_ids"].shape[1]
        steps = []

        # A hook keeps one row of one layer, where `output_attentions` would keep every layer's whole square.
        def record(_module: Any, _inputs: Any, outputs: Any) -> None:
            steps.append(outputs[1][0, :, -1, :length].float().mean(dim=0).cpu().numpy())

        with self._backend.model.get_decoder().layers[self.layer].self_attn.register_forward_hook(record):
            (tokens,) = self._backend.complete(inputs, max_tokens)
        reply = self._backend.processor.tokenizer.decode(tokens, skip_special_tokens=True)
        return reply.strip(), np.mean(steps, axis=0, dtype=float)
