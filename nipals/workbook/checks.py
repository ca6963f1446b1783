"""Tables of live checks, and the proofs that several kinds of book share."""

from nipals.display.document import numbered
from nipals.workbook import styles
from nipals.workbook.book import Block, Sheet
from nipals.workbook.formula import Expr, call, length


def check_table(sheet: Sheet, title: str, errors: dict[str, Expr], limit: Expr) -> Expr:
    """Relative errors, each with its verdict. Returns whether all are within `limit`."""
    top, legend = sheet.row + 3, f"Each relative error must be at most {limit.legend}."
    sheet.frame(sheet.row, 1, title, legend, "Check", list(errors), ["Error", "Status"])
    measured = sheet.put(top, 2, [[error] for error in errors.values()], styles.Style(styles.ERROR))
    verdicts = [
        [call("IF", call("IFERROR", measured.line(i) <= limit, 0), "OK", "FAILED")]
        for i in range(len(errors))
    ]
    sheet.verdicts.append(sheet.put(top, 3, verdicts, styles.Style(align="right")).cells)
    return call("MAX", measured) <= limit


def orthonormality(V: Block, used: Expr | int = 1) -> Expr:
    """‖V′V − I‖. A column must be 0 instead, where the row `used` has 0."""
    index = V.column_numbers()
    return length(V.T @ V - used * index.T.equals(index))


def none_larger(sheet: Sheet, M: Block, sigma: Expr, limit: Expr) -> Expr:
    """An error that is 0 if no eigenvalue of M exceeds σ², by Sylvester's criterion. It needs no vector."""
    numbers = numbered(M.shape[0])
    shifted = sheet.table(
        "Proof that no eigenvalue is larger",
        (1 + 10 * limit) * M.identity() - M / sigma**2,
        numbers,
        numbers,
        legend=f"(1 + 10·{limit.legend})·I − {M.legend} ÷ {sigma.legend}²",
        number=styles.DECIMALS,
    )
    corners = [shifted.part(slice(j), slice(j)) for j in range(1, len(numbers) + 1)]
    minors = sheet.table(
        "Leading minors",
        [[call("MDETERM", corner) for corner in corners]],
        ["determinant"],
        numbers,
        legend=f"Of each top-left corner above. If all are positive, no eigenvalue exceeds {sigma.legend}².",
        number=styles.ERROR,
    )
    return call("IF", call("MIN", minors).exceeds(), 0, 1 + limit)
