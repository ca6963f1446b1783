"""The exercise workbook: writing it blank, reading it back, and writing it marked."""
