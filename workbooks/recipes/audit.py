"""Audit books of the bundled examples."""

import nipals


def audit(example, n_components, method="pls", convention=None):
    def write(path):
        trace = nipals.trace(*nipals.load_example(example), n_components, method=method)
        nipals.write_workbook(trace, path, convention=convention)

    return write


BOOKS = {
    "wine.xlsx": audit("wine", 3),
    "linnerud.xlsx": audit("linnerud", 3, convention="sklearn"),
    "cement.xlsx": audit("cement", 3),
    "cement-pcr.xlsx": audit("cement", 3, method="pcr"),
}
