"""A reply to a score. Knows no benchmark and no release."""
