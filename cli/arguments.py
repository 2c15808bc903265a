"""Argument types that several commands share."""

import argparse


def positive(value: str) -> int:
    if not value.isdecimal() or int(value) < 1:
        raise argparse.ArgumentTypeError(f"{value!r} is not a whole number of 1 or more")
    return int(value)


def comma_list(value: str) -> list[str]:
    return [item.strip() for item in value.split(",") if item.strip()]
