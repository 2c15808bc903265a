"""Random choices as hashes: they depend on their labels alone, never on order, process or library version."""

import hashlib
import struct

_SIXTEEN = struct.Struct("<16I")


def draws(*labels: object) -> tuple[int, ...]:
    """Return sixteen independent 32-bit numbers."""
    return _SIXTEEN.unpack(hashlib.blake2b("\0".join(map(str, labels)).encode("utf-8", "surrogatepass")).digest())


def between(draw: int, ends: tuple[int, int]) -> int:
    return ends[0] + draw % (ends[1] - ends[0] + 1)


def fraction(draw: int) -> float:
    return draw / 2**32
