"""Audit books of the bundled examples."""

import nipals


def audit(example, n_components, method="pls", convention=None, **options):
    def write(path):
        trace = nipals.trace(*nipals.load_example(example), n_components, method=method, **options)
        nipals.write_workbook(trace, path, convention=convention)

    return write


BOOKS = {
    "template.xlsx": nipals.write_template,
    "wine.xlsx": audit("wine", 3),
    "linnerud.xlsx": audit("linnerud", 3, convention="sklearn"),
    "cement.xlsx": audit("cement", 3),
    "linnerud-simpls.xlsx": audit("linnerud", 3, method="simpls", convention="matlab"),
    "linnerud-canonical.xlsx": audit("linnerud", 3, method="canonical"),
    "wine-pca.xlsx": lambda path: nipals.write_workbook(nipals.pca(nipals.load_example("wine")[0], 3), path),
    "linnerud-blanks.xlsx": audit("linnerud-blanks", 3, missing="skip"),
    "cement-opls.xlsx": audit("cement", 3, method="opls", scale="pareto"),
    "cement-pcr.xlsx": audit("cement", 3, method="pcr"),
}
