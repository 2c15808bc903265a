"""Text that a trainer or a tokenizer takes for something else. None of them has an escape."""

import re

# As a row's text, these would end a turn, open another, or stand for an image that is not there.
_TEMPLATE_TOKENS = (
    r"<[|｜][^\s<>|｜]{1,64}[|｜]?>|<[a-z_]{1,32}\|>",
    r"<(?:start|end)_of_(?:turn|image|utterance)>|<(?:bos|eos|pad|image_soft_token)>",  # Gemma, SmolVLM
    r"<image>|<fake_token_around_image>|<global-img>|<row_\d_col_\d>",  # SmolVLM, LLaVA
    r"</?s>|\[/?(?:INST|SYSTEM_PROMPT)\]|\[IMG(?:_BREAK|_END)?\]|<</?SYS>>",  # Llama 2, Mistral
    r"<IMG_CONTEXT>|\[gMASK\]|<sop>",  # InternVL, GLM
)


def reserved(*placeholders: str) -> re.Pattern[str]:
    """The chat templates' tokens, and a trainer's own placeholders."""
    return re.compile("|".join((*placeholders, *_TEMPLATE_TOKENS)))
