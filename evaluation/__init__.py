"""Replies to scores."""
