"""Whether a model predicts, which rows are unusual, and how far a prediction can be trusted."""
