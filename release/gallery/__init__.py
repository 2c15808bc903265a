"""A static page that shows a release."""
