"""The two table engines."""
