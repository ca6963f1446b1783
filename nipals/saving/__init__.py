"""A model as a file without its training rows. docs/reference/model-files.md has the format."""
