"""Shapes pages for the model that will read them."""
