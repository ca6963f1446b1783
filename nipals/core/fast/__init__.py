"""Shortcuts that give what the literal loop gives, with less work. Each is tested against it."""
