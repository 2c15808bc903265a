"""What one rendering may hold. Each is far above any real benchmark, and stops a mistake before it fills memory."""

from ..errors import RenderError

LIMITS = {
    "characters": 500_000,
    "table cells": 100_000,
    "pages": 500,
    "pixels a side": 16_384,
    "pixels a page": 32_000_000,
    "pixels in all": 400_000_000,
    "pixels a picture": 120_000_000,
}


def check_limit(what: str, amount: int) -> None:
    if amount > LIMITS[what]:
        raise RenderError(
            f"The content needs at least {amount:,} {what}, and the limit is {LIMITS[what]:,}. "
            "Split it into several rows, or make it smaller."
        )
