"""How probable a local model finds each way to go on. Needs the `models` extra."""

import copy
from collections.abc import Mapping, Sequence
from typing import Any

import torch


def continuations(tokenizer: Any, prefill: str, options: Sequence[str]) -> list[list[int]]:
    """Each option's tokens as they follow the prefill and a space, which some tokenizers cut otherwise when alone."""

    def encode(text: str) -> list[int]:
        return list(tokenizer.encode(text, add_special_tokens=False))

    start = encode(prefill)
    wholes = {option: encode(f"{prefill} {option}") for option in options}
    return [
        whole[len(start) :] if whole[: len(start)] == start else encode(f" {option}")
        for option, whole in wholes.items()
    ]


def log_likelihoods(model: Any, inputs: Mapping[str, Any], options: Sequence[Sequence[int]]) -> list[float]:
    """The sum over each option's tokens, after one unpadded prompt, which is read only once."""
    # `generate` knows each architecture's positions and cache, which a bare forward pass would leave to us.
    prompt = model.generate(
        **inputs, max_new_tokens=1, use_cache=True, return_dict_in_generate=True, output_logits=True
    )
    totals = []
    for option in options:
        tokens = torch.tensor([option], device=model.device)
        logits = prompt.logits[0]
        if len(option) > 1:
            placed = {}
            if "position_ids" in inputs:  # pruned, so the positions run ahead of the cache's length
                steps = torch.arange(1, len(option), device=model.device)
                placed["position_ids"] = inputs["position_ids"][..., -1:] + steps
            rest = model(input_ids=tokens[:, :-1], cache=copy.deepcopy(prompt.cache), **placed)
            logits = torch.cat([logits, rest.logits[0].to(logits)])
        totals.append(float(logits.float().log_softmax(dim=-1).gather(1, tokens.T.to(logits.device)).sum()))
    return totals
