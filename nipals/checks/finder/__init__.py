"""Finding a calculation in a person's own spreadsheet, so that the hand checker can mark it."""
