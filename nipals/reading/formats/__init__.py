"""Text files and spreadsheets, each read into grids of cells."""
