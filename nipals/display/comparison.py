"""How a comparison of methods is shown."""
