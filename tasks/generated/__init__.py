"""What only the tasks that are made from a seed need."""
