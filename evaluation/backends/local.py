"""Ask a transformers image-text-to-text model in this process. Needs the `models` extra, once it is constructed."""

import copy
import io
import math
import re
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from PIL import Image, ImageOps

from ...errors import import_extra
from ...scoring.thoughts import opens_thought
from ..pruning.family import Family
from .base import Reply, Request, RequestError
from .decoding import Decoding

# Special tokens that a reply keeps, since they mark its thoughts and tool calls.
_MARKER = re.compile(r'think|channel|<\|message\|>|tool_call|arg_key|arg_value|<\|"\|>', re.IGNORECASE)


class ModelCache:
    """Keeps the weights of the last local model, so that further evaluations need not load them again."""

    def __init__(self) -> None:
        self._held: dict[object, Any] = {}

    def get(self, key: object, load: Callable[[], Any]) -> Any:
        if key not in self._held:
            self._held.clear()  # first, as two models may not fit
            self._held[key] = load()
        return self._held[key]


class LocalBackend:
    """`processor_options` are KEY=VALUE settings of the image processor, such as `size.longest_edge=1024`.

    `batch_size` defaults to 8 on an accelerator, and to 1 on a CPU, where padding costs more than batching saves.
    """

    concurrency = 1

    def __init__(
        self,
        model: str,
        *,
        fast: bool = False,
        batch_size: int | None = None,
        device: str | None = None,
        processor_options: Sequence[str] = (),
        prune_random: bool = False,
        fast_encoder: bool = False,
        dtype: str | None = None,
        fields: Mapping[str, Any] | None = None,
        cache: ModelCache | None = None,
    ) -> None:
        self._torch = import_extra("torch", "models", "Running a local model")
        import_extra("transformers", "models", "Running a local model")
        from ..pruning.sequence import family_of, thinnable_family
        from . import loading

        config = loading.load_config(model)
        self._family: Family | None = None
        self._fast_encoder, self._prune_random = fast_encoder, prune_random
        if fast_encoder:
            self._family = thinnable_family(config)
        elif fast or prune_random:
            self._family = family_of(config, "--prune-random" if prune_random else "--fast")
        self.processor = loading.load_processor(model, processor_options)
        self._image_options = loading.call_options(self.processor, processor_options)
        self._decoding = Decoding.of(fields or {}, str(self.processor.chat_template))
        added = self.processor.tokenizer.added_tokens_decoder.items()
        self._unspoken = {number for number, token in added if token.special and not _MARKER.search(token.content)}
        self.model, self._weights = (cache or ModelCache()).get(
            (model, device, dtype),
            lambda: (loading.load_model(model, self.processor.tokenizer, device, dtype), loading.weights_hash(model)),
        )
        self._context = getattr(self.model.config.get_text_config(), "max_position_embeddings", None) or math.inf
        self.batch_size = batch_size or (1 if self.model.device.type == "cpu" else 8)

    def generate(self, requests: Sequence[Request]) -> list[Reply]:
        # Few processors take a batch in which only some requests have images. Options are scored row by row.
        groups: dict[object, list[int]] = {}
        for index, request in enumerate(requests):
            groups.setdefault(index if request.options else (bool(request.images), request.prefill), []).append(index)
        replies: dict[int, Reply] = {}
        for group in groups.values():
            replies.update(zip(group, self._generate_batch([requests[index] for index in group]), strict=True))
        return [replies[index] for index in range(len(requests))]

    def prepare(self, requests: Sequence[Request]) -> tuple[Any, list[Image.Image]]:
        """Return the stock model's inputs for a batch, and its images in order."""
        chats = [
            [{"role": message.role, "content": list(map(_content, message.parts))} for message in request.turns]
            for request in requests
        ]
        parts: list[Any] = [part for chat in chats for message in chat for part in message["content"]]
        reserved = self.processor.tokenizer.all_special_tokens
        try:
            inputs = self.processor.apply_chat_template(
                chats,
                add_generation_prompt=not requests[0].prefill,
                continue_final_message=bool(requests[0].prefill),
                tokenize=True,
                return_dict=True,
                return_tensors="pt",
                # A literal <image> in a question is text, not a place for a picture.
                sanitize_control_tokens=any(token in part.get("text", "") for part in parts for token in reserved),
                processor_kwargs={"padding": True, **self._image_options},
                **self._decoding.template,
            )
        except Exception as error:  # chat templates and processors raise their own
            raise RequestError(f"the processor of {self.model.name_or_path} refused a request: {error}") from error
        self._check_length(inputs)
        images = [part["image"] for part in parts if "image" in part]
        return inputs.to(self.model.device, dtype=self.model.dtype), images

    def complete(self, inputs: Mapping[str, Any], max_tokens: int) -> list[list[int]]:
        """Return the new tokens of each row, padded after its stop token."""
        keywords = dict(self._decoding.generate)
        if self._decoding.stops:
            keywords |= {"stop_strings": self._decoding.stops, "tokenizer": self.processor.tokenizer}
        if keywords.get("do_sample"):
            # By the prompt too, or every row would draw the same numbers.
            self._torch.manual_seed(self._decoding.seed + int(inputs["input_ids"].sum()))
        with self._torch.inference_mode():
            tokens = self.model.generate(**inputs, **keywords, max_new_tokens=max_tokens)
        return list(tokens[:, inputs["input_ids"].shape[1] :].tolist())

    def _generate_batch(self, requests: Sequence[Request]) -> list[Reply]:
        start, cpu_start = time.perf_counter(), time.process_time()
        try:
            inputs, images = self.prepare(requests)
            inputs = self._pruned(inputs, images)
            replies = [self._scored(inputs, requests[0])] if requests[0].options else self._written(inputs, requests)
        except self._torch.OutOfMemoryError as error:
            raise RequestError(
                f"the device ran out of memory on a batch of {len(requests)}. Lower --batch-size or --max-tokens"
            ) from error
        seconds = (time.perf_counter() - start) / len(requests)
        cpu_seconds = (time.process_time() - cpu_start) / len(requests)
        read = [
            ids[kept.bool()].tolist() for ids, kept in zip(inputs["input_ids"], inputs["attention_mask"], strict=True)
        ]
        image_token = getattr(self.model.config, "image_token_id", None)
        return [
            replace(
                reply,
                model=f"weights {self._weights}",
                seconds=seconds,
                cpu_seconds=cpu_seconds,
                prompt_tokens=len(ids),
                image_tokens=None if images and image_token is None else ids.count(image_token),
            )
            for reply, ids in zip(replies, read, strict=True)
        ]

    def _pruned(self, inputs: Any, images: Sequence[Image.Image]) -> Any:
        if self._family is None or not images:
            return inputs
        from ..pruning.sequence import prune, tokens_to_keep
        from ..pruning.smolvlm import thin

        views = self._family.views(self.processor, inputs, [image.size for image in images])
        keep = tokens_to_keep(views, images, random=self._prune_random)
        with self._torch.inference_mode():
            if self._fast_encoder:
                return thin(self.model, inputs, keep)
            return prune(self.model, self._family, inputs, keep)

    def _scored(self, inputs: Any, request: Request) -> Reply:
        options = _continuations(self.processor.tokenizer, request.prefill, request.options)
        with self._torch.inference_mode():
            scores = self._log_likelihoods(inputs, options)
        if not all(map(math.isfinite, scores)):
            raise RequestError("the model's probabilities are not numbers. Try --dtype float32")
        return Reply("", 0, completion_tokens=0, log_likelihoods=scores)

    def _log_likelihoods(self, inputs: Mapping[str, Any], options: Sequence[Sequence[int]]) -> list[float]:
        """Return the sum over each option's tokens, after one unpadded prompt, which is read only once."""
        torch, model = self._torch, self.model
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

    def _written(self, inputs: Any, requests: Sequence[Request]) -> list[Reply]:
        # As on a server, a reply has only the room that its prompt leaves in the context.
        rooms = [self._context - length for length in inputs["attention_mask"].sum(dim=1).tolist()]
        limits = [min(request.max_tokens, room) for request, room in zip(requests, rooms, strict=True)]
        completions = self.complete(inputs, max(limits))
        endings = self.processor.tokenizer.batch_decode(inputs["input_ids"][:, -12:])
        return [
            replace(
                self._reply(tokens[:limit], request.prefill, opens_thought(ending)),
                out_of_room=limit < request.max_tokens,
            )
            for request, tokens, limit, ending in zip(requests, completions, limits, endings, strict=True)
        ]

    def _reply(self, tokens: list[int], prefill: str, thought_opened: bool) -> Reply:
        tokenizer, config = self.processor.tokenizer, self.model.generation_config
        end = next((index for index, token in enumerate(tokens) if token in config.eos_token_id), None)
        # Decoded together, since some tokenizers drop the space before a first word.
        begun = tokenizer.encode(prefill, add_special_tokens=False)
        spoken = [token for token in begun + tokens[:end] if token not in self._unspoken]
        whole = text = tokenizer.decode(spoken, clean_up_tokenization_spaces=False)
        for stop in self._decoding.stops:
            text = text[: len(prefill)] + text[len(prefill) :].partition(stop)[0]
        stopped = text != whole
        used = (
            sum(token != config.pad_token_id for token in tokens) if stopped else len(tokens[:end]) + (end is not None)
        )
        # The space after a template's "Assistant:" is not part of the reply, but a first line's indentation is.
        text = text if text.startswith("  ") else text.removeprefix(" ")
        reply = Reply(text, 0, completion_tokens=used, cut_off=end is None and not stopped)
        reply = reply.with_thoughts_apart(thought_opened)
        if reply.reasoning and reply.reasoning_tokens is None:
            return replace(reply, reasoning_tokens=len(tokenizer.encode(reply.reasoning, add_special_tokens=False)))
        return reply

    def _check_length(self, inputs: Any) -> None:
        length = inputs["input_ids"].shape[1]
        if length >= (limit := self._context):
            raise RequestError(
                f"a prompt of {length} tokens does not fit the {limit} that {self.model.name_or_path} reads, and "
                "nothing is ever cut. Use a model with a longer context, or shrink any images with --processor"
            )


def _continuations(tokenizer: Any, prefill: str, options: Sequence[str]) -> list[list[int]]:
    """Return each option's tokens as they follow the prefill and a space. Alone, it might be cut otherwise."""

    def encode(text: str) -> list[int]:
        return list(tokenizer.encode(text, add_special_tokens=False))

    start = encode(prefill)
    wholes = {option: encode(f"{prefill} {option}") for option in options}
    return [
        whole[len(start) :] if whole[: len(start)] == start else encode(f" {option}")
        for option, whole in wholes.items()
    ]


def _content(part: str | bytes) -> dict[str, Any]:
    if isinstance(part, str):
        return {"type": "text", "text": part}
    try:
        image = ImageOps.exif_transpose(Image.open(io.BytesIO(part)))
    except (OSError, Image.DecompressionBombError) as error:
        raise RequestError(f"an image cannot be decoded ({error}). Run `pixelworld verify`") from error
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return {"type": "image", "image": image.convert("RGB")}
