"""A model as a file without its training rows. docs/model-files.md has the format."""
