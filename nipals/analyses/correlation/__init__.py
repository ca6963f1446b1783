"""PLS correlation and its resampling tests."""
