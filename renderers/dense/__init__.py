"""The dense style: text runs on in full lines, and marks stand for its line ends and indentation."""
