"""Asking a model about a release, and keeping what it said."""
