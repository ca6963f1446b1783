"""How a conformance report is shown."""
