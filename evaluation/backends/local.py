"""Ask a transformers image-text-to-text model in this process. Needs the `models` extra, once it is constructed."""

import io
import time
from collections.abc import Mapping, Sequence
from typing import Any

from PIL import Image, ImageOps

from ...errors import import_extra
from .base import Reply, Request, RequestError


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
    ) -> None:
        self._torch = import_extra("torch", "models", "Running a local model")
        import_extra("transformers", "models", "Running a local model")
        from . import loading

        config = loading.load_config(model)
        self._family = None
        if fast:
            from ..pruning.sequence import family_of

            self._family = family_of(config, "--fast")
        self.processor = loading.load_processor(model, processor_options)
        self.model = loading.load_model(model, self.processor.tokenizer, device)
        self.batch_size = batch_size or (1 if self.model.device.type == "cpu" else 8)

    def generate(self, requests: Sequence[Request]) -> list[Reply]:
        # Few processors take a batch in which only some requests have images.
        replies: dict[int, Reply] = {}
        for with_images in (False, True):
            group = [index for index, request in enumerate(requests) if _has_images(request) == with_images]
            if group:
                replies.update(zip(group, self._generate_batch([requests[index] for index in group]), strict=True))
        return [replies[index] for index in range(len(requests))]

    def prepare(self, requests: Sequence[Request]) -> tuple[Any, list[Image.Image]]:
        """The stock model's inputs for a batch, and its images in order."""
        chats = [
            [{"role": message.role, "content": list(map(_content, message.parts))} for message in request.messages]
            for request in requests
        ]
        parts: list[Any] = [part for chat in chats for message in chat for part in message["content"]]
        reserved = self.processor.tokenizer.all_special_tokens
        try:
            inputs = self.processor.apply_chat_template(
                chats,
                add_generation_prompt=True,
                tokenize=True,
                return_dict=True,
                return_tensors="pt",
                # A literal <image> in a question is text, not a place for a picture.
                sanitize_control_tokens=any(token in part.get("text", "") for part in parts for token in reserved),
                processor_kwargs={"padding": True},
            )
        except Exception as error:  # chat templates and processors raise their own
            raise RequestError(f"the processor of {self.model.name_or_path} refused a request: {error}") from error
        self._check_length(inputs)
        images = [part["image"] for part in parts if "image" in part]
        return inputs.to(self.model.device, dtype=self.model.dtype), images

    def complete(self, inputs: Mapping[str, Any], max_tokens: int) -> list[list[int]]:
        """The new tokens of each row, padded after its stop token."""
        with self._torch.inference_mode():
            tokens = self.model.generate(**inputs, max_new_tokens=max_tokens)
        return list(tokens[:, inputs["input_ids"].shape[1] :].tolist())

    def _generate_batch(self, requests: Sequence[Request]) -> list[Reply]:
        start = time.perf_counter()
        try:
            inputs, images = self.prepare(requests)
            inputs = self._pruned(inputs, images)
            completions = self.complete(inputs, max(request.max_tokens for request in requests))
        except self._torch.OutOfMemoryError as error:
            raise RequestError(
                f"the device ran out of memory on a batch of {len(requests)}. Lower --batch-size or --max-tokens."
            ) from error
        seconds = (time.perf_counter() - start) / len(requests)
        lengths = inputs["attention_mask"].sum(dim=1).tolist()
        return [
            self._reply(tokens[: request.max_tokens], length, seconds)
            for request, tokens, length in zip(requests, completions, lengths, strict=True)
        ]

    def _pruned(self, inputs: Any, images: Sequence[Image.Image]) -> Any:
        if self._family is None or not images:
            return inputs
        from ..pruning.sequence import prune, tokens_to_keep

        views = self._family.views(self.processor, inputs, [image.size for image in images])
        with self._torch.inference_mode():
            return prune(self.model, self._family, inputs, tokens_to_keep(views, images))

    def _reply(self, tokens: list[int], prompt_tokens: int, seconds: float) -> Reply:
        stops = self.model.generation_config.eos_token_id
        end = next((index for index, token in enumerate(tokens) if token in stops), None)
        text = self.processor.tokenizer.decode(
            tokens[:end], skip_special_tokens=True, clean_up_tokenization_spaces=False
        )
        used = len(tokens) if end is None else end + 1
        # The space after a template's "Assistant:" is not part of the reply, but a first line's indentation is.
        text = text if text.startswith("  ") else text.removeprefix(" ")
        return Reply(text, seconds, prompt_tokens, used, end is None)

    def _check_length(self, inputs: Any) -> None:
        length = inputs["input_ids"].shape[1]
        limit = getattr(self.model.config.get_text_config(), "max_position_embeddings", None)
        if limit and length >= limit:
            raise RequestError(
                f"a prompt of {length} tokens does not fit the {limit} that {self.model.name_or_path} reads, and "
                "nothing is ever cut. Use a model with a longer context, or shrink the images with --processor."
            )


def _has_images(request: Request) -> bool:
    return any(isinstance(part, bytes) for message in request.messages for part in message.parts)


def _content(part: str | bytes) -> dict[str, Any]:
    if isinstance(part, str):
        return {"type": "text", "text": part}
    try:
        image = ImageOps.exif_transpose(Image.open(io.BytesIO(part)))
    except (OSError, Image.DecompressionBombError) as error:
        raise RequestError(f"an image cannot be decoded ({error}). Run `pixelworld verify`.") from error
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return {"type": "image", "image": image.convert("RGB")}
