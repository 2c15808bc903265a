"""Runs model-written programs. `runner` is the outside; the other modules run inside, and import nothing of ours."""
