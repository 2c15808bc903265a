"""What a build will make, how large that will be, and whether it can be written. Nothing is downloaded here."""
