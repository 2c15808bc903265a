"""What is made of a record: which column plays which part, and the question, choices, answers or chat in them."""
