"""A page as a model sees it: blank-patch masks and OCR."""
