"""A failure of the machine that grades, which says nothing about the reply."""

from ..errors import PixelWorldError


class HostError(PixelWorldError):
    """The machine lacked the memory for a process, or something outside killed it."""
