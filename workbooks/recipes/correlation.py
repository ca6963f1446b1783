"""PLS correlation of the simulated questionnaires, on covariances as is usual for Likert items."""

import nipals
from nipals.reading.examples import example_path


def questionnaires(path):
    X, Y = nipals.load_example("questionnaires")
    groups = nipals.read_table(example_path("questionnaires"), y=Y.column_names, labels="Group").labels
    nipals.write_workbook(nipals.correlate(X, Y, scale=False, groups=groups), path)


BOOKS = {"questionnaires.xlsx": questionnaires}
