"""How PLS correlation is shown."""
