"""How a marked hand calculation is shown."""
