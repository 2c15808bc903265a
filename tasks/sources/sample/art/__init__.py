"""The pictures of the sample, drawn when they are needed."""
