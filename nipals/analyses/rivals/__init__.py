"""The rivals of PLS, and their comparison."""
