"""One file per benchmark: its source, prompt, gold answer and metric."""
