"""The renderer's refusals."""


class RenderError(ValueError):
    """The style is invalid, or the content cannot be drawn faithfully with it."""
