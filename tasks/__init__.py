"""What to show, as blocks: the declaration of a task, the registry, and shared wording."""
