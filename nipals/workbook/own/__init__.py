"""A person's own workbook: checking it as it is, and returning a marked copy."""
