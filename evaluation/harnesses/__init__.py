"""A release as tasks of other evaluation harnesses, scored by our own grades and measures."""
