"""What `compress` costs for each turn as an agent's log grows, and what it saves."""

import random
import time
from statistics import fmean
from typing import Any

from pixelworld import compress
from pixelworld.tables import Table

from .data import prose

TURNS, AROUND = (50, 500), 15


def tool_turn(number: int, text: str, dice: random.Random) -> list[dict[str, Any]]:
    """Return a call and its result: 3,500 characters of prose, with four exact strings."""
    digest = f"{dice.getrandbits(160):040x}"
    address = f"https://example.org/{number}/{digest[-8:]}"
    exact = f" See {digest}, /srv/{digest[:8]}/run.log, {address} and {dice.getrandbits(30)}."
    start = dice.randrange(len(text) - 3500)
    call = {"id": f"call{number}", "type": "function", "function": {"name": "search", "arguments": "{}"}}
    result = {"role": "tool", "tool_call_id": call["id"], "content": text[start : start + 3500 - len(exact)] + exact}
    return [{"role": "assistant", "content": None, "tool_calls": [call]}, result]


def main() -> None:
    dice, text = random.Random(0), "\n\n".join(prose())
    messages: list[dict[str, Any]] = [{"role": "user", "content": "Find the fault."}]
    seconds, shares = [], []
    for number in range(max(TURNS) + AROUND):
        messages += tool_turn(number, text, dice)
        began = time.process_time()
        small = compress(messages, model="qwen2.5-vl")
        seconds.append(time.process_time() - began)
        shares.append(1 / small.ratio)
    means = {turn: fmean(seconds[turn - AROUND : turn + AROUND]) for turn in TURNS}
    rows = [
        [str(turn), f"{1000 * mean:.1f}", f"{mean / means[TURNS[0]]:.2f}", f"{shares[turn - 1]:.0%}"]
        for turn, mean in means.items()
    ]
    header = ["Turn", "CPU ms a call", f"Against turn {TURNS[0]}", "Tokens, as a share of the text's"]
    print(Table(header, rows, "Compressing a conversation").markdown())


if __name__ == "__main__":
    main()
