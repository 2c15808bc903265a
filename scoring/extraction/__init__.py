"""From a reply to the answer that it states. Every parser returns None where there is none, and never guesses."""
