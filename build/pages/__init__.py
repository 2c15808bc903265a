"""One document as pages for a model, with what they cost."""
