"""Where upstream files come from: the Hub, a folder or the sample."""
