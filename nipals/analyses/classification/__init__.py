"""Classification by PLS discriminant analysis."""
