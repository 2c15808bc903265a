"""One file for each benchmark: its source, prompt, gold answer and metric."""
