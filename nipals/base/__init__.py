"""What every layer uses: errors, arrays, labelled matrices, results, files, progress and wording."""
