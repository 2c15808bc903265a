"""Runs -> one summary -> text, Markdown, JSON and HTML."""
