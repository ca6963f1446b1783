"""One module for each result, which registers its `describe` (tables and charts) and `record` (JSON)."""
