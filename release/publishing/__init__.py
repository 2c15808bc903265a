"""A release to the Hugging Face Hub."""
