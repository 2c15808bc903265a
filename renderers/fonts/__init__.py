"""Finding faces, loading them, and rasterising their glyphs."""
