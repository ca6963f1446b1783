"""Cross-validation, classification and a comparison of methods, on the bundled examples."""

import nipals


def book(analysis, example, **options):
    return lambda path: nipals.write_workbook(analysis(*nipals.load_example(example), **options), path)


BOOKS = {
    "linnerud-cv.xlsx": book(nipals.cross_validate, "linnerud", folds="loo"),
    "iris-classify.xlsx": book(nipals.classify, "iris", permutations=200),
    "cement-compare.xlsx": book(nipals.compare, "cement", folds="loo"),
}
