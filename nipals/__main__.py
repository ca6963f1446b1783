"""`python -m nipals`."""

from nipals.cli.main import program

program()
