"""Training sets for six trainers, stored or drawn on the fly, and rewards for their replies."""
