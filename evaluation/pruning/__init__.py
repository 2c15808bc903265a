"""PEAP-Fast: run a stock transformers model on the patches that are not blank. Needs the `models` extra."""
