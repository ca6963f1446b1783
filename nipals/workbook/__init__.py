"""Workbooks: formulas, their placement on sheets, and the .xlsx file."""
