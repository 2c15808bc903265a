"""Exports for trainers, and drawing on the fly."""
