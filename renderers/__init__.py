"""Blocks to pages. Knows no benchmark."""
