"""Long documents and conversations as pages that cost a model fewer tokens than their text."""
