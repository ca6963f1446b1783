"""The live book of a classifier: the audit book, with the coding and the decision rule."""
