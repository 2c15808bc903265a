"""Examples to a release, and what is done with a release."""
