"""How cross-validation is shown."""
