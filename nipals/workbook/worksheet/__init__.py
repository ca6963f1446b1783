"""The exercise workbook: writing it blank, reading it back, and writing it marked."""

from nipals.workbook.worksheet import marked

LAYOUTS = (marked,)  # importing it registers it with `lay_out`
