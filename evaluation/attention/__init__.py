"""Where a model looks, in text and in pixels."""
