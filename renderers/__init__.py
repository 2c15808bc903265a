"""Content to pages. Imports nothing from the rest of PixelWorld, and knows no benchmark."""
