"""The one parser of thoughts: it splits a reply into what the model thought and what it said.

Some chat templates open the thought in the prompt. A reply that is cut off inside such a thought carries no tag and
looks like an answer, so the caller must find out from the prompt or from the model's other replies.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass

_NAME = r"(?:think|thinking|thoughts?|reasoning|reflection|scratchpad|analysis|(?:seed|mm):think|longcat_think)"
_OPENS = (
    rf"<{_NAME}>|\[THINK\]|◁think▷|<\|(?:begin_of_thought|start_thinking|inner_prefix)\|>|<start_working_out>"
    r"|<\|channel>(?:thought)?|<unused94>(?:thought)?"
    # gpt-oss names its channels, and the names run into the text where special tokens are dropped.
    r"|<\|channel\|>(?:analysis|commentary)(?:<\|message\|>)?"
    r"|(?-i:\A\s{0,4}analysis(?=[^\sa-z.,:;)\]\"'*_-]|\s(?:We|The|User|Need|Let)\b)"
    r"|assistant(?:analysis|commentary))"
)
_CLOSES = (
    rf"</{_NAME}>|\[/THINK\]|◁/think▷|<\|(?:end_of_thought|end_thinking|inner_suffix)\|>|<end_working_out>"
    r"|<channel\|>|<unused95>"
)
_FINAL_CHANNEL = (
    r"<\|channel\|>final(?: ?<\|constrain\|>\w{1,12})?<\|message\|>|(?-i:assistantfinal|\Afinal(?=[A-Z\d*]))"
)
_TAG = re.compile(rf"(?P<opens>{_OPENS})|(?P<closes>{_CLOSES})|{_FINAL_CHANNEL}|(?P<answer><answer>)", re.I)
_TOOL_CALL = re.compile(r"<\|?tool_call>.*?(?:</tool_call>|<tool_call\|>|(?=<answer>)|\Z)", re.S)
_CONTROL_TOKEN = re.compile(
    r"<\|start\|>assistant|<[|｜](?!(?:begin|end)_of_box)[\w▁:]{1,30}[|｜]>|<(?:seed:)?(?i:eo[a-z]|pad|sep|extra_id_\d)>|</s>|<turn\|>"
    r"|<end_?of_?(?:utterance|turn|text|sentence)>|\[\|endofturn\|\]|\[e~\[|\[(?:EOS|/INST)\]"
    r"|</assistant>|</?response>"
)
_NEXT_TURN = re.compile(
    r"(?:<\|(?:im_start|start|start_header_id)\|>|<start_of_turn>|<\|turn>)user|<[|｜](?:[Uu]ser|endoftext)[|｜]>"
)
_BREAKS_OFF = re.compile(r"(?:\S+ ){3}\S*[^\W\d]\Z|[,(=+-]\Z")


@dataclass(frozen=True)
class SplitReply:
    answer: str  # all that stands outside thoughts, with its tool calls
    thought: str
    opened_by_prompt: bool  # it closes a thought that it never opened
    unfinished: bool  # it ends inside a thought


def split_thoughts(reply: str, opened: bool = False) -> SplitReply:
    """Split a reply at the tags of its thoughts. `opened` says that the prompt began one."""
    # Some models close no thought, and end with the answer's tag instead.
    ends_in_answer = _CONTROL_TOKEN.sub("", reply[-80:]).rstrip().endswith("</answer>")
    last_answer = reply.rfind("<answer>") if ends_in_answer else -1
    said: list[str] = []
    thought: list[str] = []
    thinking, start = opened, 0
    for tag in _TAG.finditer(reply):
        if tag["answer"] and not (thinking and tag.start() == last_answer):
            continue
        (thought if thinking else said).append(reply[start : tag.start()])
        if not thinking and not tag["opens"]:
            thought, said = thought + said, []
        thinking, start = bool(tag["opens"]), tag.start() if tag["answer"] else tag.end()
    (thought if thinking else said).append(reply[start:])
    answer = "".join(said).lstrip("\n") if thought else reply
    return SplitReply(answer, "\n".join(thought).strip(), closes_unopened_thought(reply), thinking)


def visible(reply: str, opened: bool = False) -> str:
    """Return the reply without its thoughts, its tool calls and the tokens that steer a chat."""
    text = _TOOL_CALL.sub("", split_thoughts(reply, opened).answer)
    own_turn = _NEXT_TURN.split(text, 1)[0]
    return _CONTROL_TOKEN.sub("", own_turn if own_turn.strip() else text).replace("\r\n", "\n")


def opens_thought(prompt: str) -> bool:
    """Return whether a rendered prompt leaves the model inside a thought, as Qwen3.5's template does."""
    ending = prompt.rstrip()[-80:]
    return any(tag["opens"] and tag.end() == len(ending) for tag in _TAG.finditer(ending))


def closes_unopened_thought(reply: str) -> bool:
    """Return whether the reply's first tag closes a thought, which shows that the prompt opened it."""
    first = next((tag for tag in _TAG.finditer(reply) if not tag["answer"]), None)
    return bool(first and first["closes"])


def template_opens_thoughts(replies: Iterable[str]) -> bool:
    """Return whether one model's replies show that its template opens a thought. Those without a tag were cut off."""
    return opened_by_vote(map(vote_on_opening, replies))


def vote_on_opening(reply: str) -> bool | None:
    """Return what one reply says of its template. One that is empty or breaks off in mid-sentence says nothing."""
    if closes_unopened_thought(reply):
        return True
    return None if not reply.strip() or _BREAKS_OFF.search(reply.rstrip()[-200:]) else False


def opened_by_vote(votes: Iterable[bool | None]) -> bool:
    """Return whether at least half of the votes are for it, so that one stray closing tag decides nothing."""
    cast = [vote for vote in votes if vote is not None]
    return any(cast) and 2 * sum(cast) >= len(cast)


def within_thought(reply: str) -> str:
    """Return the reply as it reads after a template that opened a thought."""
    return f"<think>{reply}"
