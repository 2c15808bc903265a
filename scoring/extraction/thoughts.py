"""A reply without its thinking, and without the tokens that steer a chat."""

import re
from collections.abc import Iterable

_THOUGHT = r"(?:think|thinking|thought|thoughts|reasoning|reflection|scratchpad|analysis|seed:think|tool_call)"
_OPENS = (
    rf"<{_THOUGHT}>|\[THINK\]|◁think▷|<\|begin_of_thought\|>|<\|channel>|<\|tool_call>"
    # gpt-oss names its channels, and the names run into the text where special tokens are dropped.
    r"|<\|channel\|>(?:analysis|commentary)"
    r"|(?-i:\A\s{0,4}analysis(?=[^\sa-z.,:;)\]\"'*_-]|\s(?:We|The|User|Need|Let)\b)"
    r"|assistant(?:analysis|commentary))"
)
_CLOSES = (
    rf"</{_THOUGHT}>|\[/THINK\]|◁/think▷|<\|end_of_thought\|>|<channel\|>|<tool_call\|>"
    r"|<\|channel\|>final(?: ?<\|constrain\|>\w{1,12})?<\|message\|>|(?-i:assistantfinal|\Afinal(?=[A-Z\d*]))"
)
_TAG = re.compile(rf"(?P<open>{_OPENS})|{_CLOSES}|(?P<answer><answer>)", re.I)
_CONTROL_TOKEN = re.compile(
    r"<\|start\|>assistant|<\|(?!(?:begin|end)_of_box)\w{1,30}\|>|<end_of_(?:utterance|turn)>|<turn\|>|</s>|<eos>"
)
_NEXT_TURN = re.compile(
    r"(?:<\|(?:im_start|start|start_header_id)\|>|<start_of_turn>|<\|turn>)user|<\|(?:user|endoftext)\|>"
)


def visible(response: str) -> str:
    """The reply without its thinking. A block that is never closed was cut off, and holds no answer."""
    # Some models close no thought, and end with the answer's tag instead.
    last_answer = (
        response.rfind("<answer>") if _CONTROL_TOKEN.sub("", response[-80:]).rstrip().endswith("</answer>") else -1
    )
    kept: list[str] = []
    start: int | None = 0
    for tag in _TAG.finditer(response):
        if tag["answer"]:
            start = tag.start() if start is None and tag.start() == last_answer else start
        elif tag["open"]:
            if start is not None:
                kept.append(response[start : tag.start()])
            start = None
        else:
            if start is not None:  # the chat template opened the block
                kept.clear()
            start = tag.end()
    if start is not None:
        kept.append(response[start:])
    text = "".join(kept)
    own_turn = _NEXT_TURN.split(text, 1)[0]
    return _CONTROL_TOKEN.sub("", own_turn if own_turn.strip() else text).replace("\r\n", "\n")


def template_opens_thoughts(responses: Iterable[str]) -> bool:
    """Whether most of one model's replies close a thought that they never opened. The others were then cut off."""
    closing = [closes_unopened_thought(response) for response in responses if response.strip()]
    return 2 * sum(closing) > len(closing)


def closes_unopened_thought(response: str) -> bool:
    first = next((tag for tag in _TAG.finditer(response) if not tag["answer"]), None)
    return bool(first and not first["open"] and "final" not in first[0])  # gpt-oss may answer without a thought


def within_thought(response: str) -> str:
    """The reply as it reads after a template that opened a thought."""
    return f"<think>{response}"
