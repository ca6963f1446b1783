"""A simulated workbook, handed to the finder with its data."""

from nipals.checks.hand.guesses import Pins
from nipals.core.data import pair
from nipals.workbook.own.marking import mark_spreadsheet


def marked(case):
    return mark_spreadsheet(case.path, pair(case.homework.X, case.homework.Y), None, None, Pins())
