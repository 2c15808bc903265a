"""Asking models, and reporting what they answered."""
