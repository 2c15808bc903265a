"""Examples to a release."""
