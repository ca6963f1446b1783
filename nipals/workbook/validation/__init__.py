"""The live book of a cross-validation."""
