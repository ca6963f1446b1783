"""Fitting, cross-validation, rival methods and PLS correlation. numpy alone."""
