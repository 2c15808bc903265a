"""Several models on several tasks, from one file."""
