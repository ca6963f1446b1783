"""The table among the cells of a grid: its header, its samples and its row labels."""
