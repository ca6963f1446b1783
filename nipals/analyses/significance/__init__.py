"""Whether a model, or one of its coefficients, could be chance."""
