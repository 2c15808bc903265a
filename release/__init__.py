"""The stored format, and what reads, checks, shows and publishes it."""
