"""Pixel-space operations: the model may zoom in, or select frames, before it answers."""
