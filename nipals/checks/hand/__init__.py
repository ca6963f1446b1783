"""Checking a hand calculation: each quantity is recomputed from the person's own earlier numbers."""
