"""How each family of models resizes an image, and what the image costs."""
