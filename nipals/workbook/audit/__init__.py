"""The audit book of a trace: one module for each kind of sheet."""
