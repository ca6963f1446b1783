"""The book of a cross-validation: live if it is small and its settings have formulas, or else values."""

from collections.abc import Sequence
from dataclasses import replace

from nipals.analyses.validation.cross_validation import CrossValidation
from nipals.base.errors import InputError
from nipals.base.wording import count
from nipals.core.model import Model
from nipals.core.trace import Trace, trace_data
from nipals.display.document import CHART_DATA, Document, numbered
from nipals.display.loading import charts_of
from nipals.workbook import spectral, styles
from nipals.workbook.audit import size, status
from nipals.workbook.audit.passes import needs_loop
from nipals.workbook.book import Block, Book, Sheet
from nipals.workbook.charts import place_charts
from nipals.workbook.checks import check_table
from nipals.workbook.data_sheets import data_sheet, origin_facts, settings_table
from nipals.workbook.data_status import data_status
from nipals.workbook.entries import Entries, as_cells
from nipals.workbook.formula import Case, Expr, call, first_of, is_ok, lift
from nipals.workbook.guards import Guards
from nipals.workbook.layouts import lay_out
from nipals.workbook.live_charts import FIXED, ORIGINAL
from nipals.workbook.options import Options
from nipals.workbook.standardised import fixed_basis, standardised_sheet
from nipals.workbook.tables import place_facts, place_table, values_book, with_live_names
from nipals.workbook.validation.errors import Errors
from nipals.workbook.validation.fold import Fold, Shared
from nipals.workbook.validation.membership import Membership

MOST_FOLDS, MOST_RESPONSES, MOST_STEPS = 50, 20, 100  # a step is one component of one fold
_EDITING = "Type over any number, name or fold label, or sort the rows."
_SHEETS = {
    "Data": "Your table, and each row's fold. Type over any blue cell, and all follows.",
    "Charts": "The held-out error, and the coefficients of the original data.",
    "Errors": "PRESS, RMSEP and Q², their standard errors, and the choice of components.",
    "Predictions": "Each row as predicted without its fold.",
    "Coefficients": "Of all rows of the original data, for each number of components. Fixed.",
    "Folds": "Which rows each fold holds out.",
    "Fold 1": "Its scaling, components, predictions and PRESS. The other folds are alike, and not printed.",
    "Cross-checks": "Not printed. The checks of every fold, which are behind the status.",
}
_CHECKS = (
    "Each fold's components are proved without its inner loop: they are eigenvectors of the product "
    "matrices, and by the leading minors no eigenvalue is larger. The ISLR recipe has only the identities."
)


@lay_out.register
def _validation_book(cv: CrossValidation, options: Options) -> Book:
    if options.mode == "compact":
        raise InputError("the workbook of a cross-validation has no compact layout; ask for mode 'live'")
    document, data = charts_of(cv), cv.data
    names = as_cells(cv.partition.names.tolist())
    entries = replace(Entries.of(data), folds=[names[fold] for fold in cv.partition.index])
    if options.mode != "values" and options.is_live(_cells(cv), _obstacle(cv, names)):
        traces = [
            trace_data(data.take(cv.partition.split(fold)[0]), cv.settings, cv.n_components)
            for fold in range(len(names))
        ]
        whole = trace_data(data, cv.settings, 1).model
        if options.is_live(0, _obstacle_in_folds(cv, whole, traces, names)):
            return _live_book(cv, document, entries, whole, traces)
    return values_book(document, cv, entries=entries)


def _cells(cv: CrossValidation) -> int:
    """About how many cells a live book computes."""
    (n, p, m), follows_y = cv.data.shape, cv.settings.definition.follows_y
    shape = p, m if follows_y else n
    step = n * (p + 2 * m + 12) + p * (m + 12) + 2 * min(shape) ** 2 + spectral.cells_for(shape)
    return len(cv.partition) * (2 * n * (p + m) + cv.n_components * step)


def _obstacle(cv: CrossValidation, names: Sequence[str | int]) -> str:
    """Why the book cannot be live, as far as is known without fitting the folds."""
    folds, method = len(names), cv.settings.definition
    extras = [words for name, words in cv.settings.extras.items() if name != "scale"]
    if lacking := [*extras, *[method.title] * bool(method.earlier)]:
        return f"its folds have no formulas for {' or '.join(lacking)}"
    if folds > MOST_FOLDS or len(cv.y_names) > MOST_RESPONSES:
        return f"the limits are {MOST_FOLDS} folds and {MOST_RESPONSES} responses"
    if folds * cv.n_components > MOST_STEPS:
        return f"the limit for {folds} folds is {count(MOST_STEPS // folds, 'component')}"
    if len(set(map(str, names))) < folds:
        return "two folds have labels that read the same"
    return "" if cv.n_components else "no component was tried"


def _obstacle_in_folds(
    cv: CrossValidation, whole: Model, traces: Sequence[Trace], names: Sequence[str | int]
) -> str:
    if not all(map(size.in_range, [whole, *(trace.model for trace in traces)])):
        return "the data's units are too large or too small for a spreadsheet's arithmetic"
    found = [trace.model.n_components for trace in traces]
    if (fewest := min(found)) < cv.n_components:
        name, most = names[found.index(fewest)], count(fewest, "component")
        return f"the rows outside fold {name} hold only {most}" + ", so try no more than that" * (fewest > 0)
    return ""


def _live_book(
    cv: CrossValidation, document: Document, entries: Entries, whole: Model, traces: Sequence[Trace]
) -> Book:
    book = Book(document.title, is_compact=True)
    front = book.sheet("Summary", book.title)
    data_sheet(book, cv.data, _EDITING, entries=entries)
    charts, totals, rows, paths, members = (book.sheet(title) for title in list(_SHEETS)[1:6])
    sheets = [book.sheet(title) for title in numbered(len(traces), "Fold ")]
    checks, everyone = book.sheet("Cross-checks"), book.appendix("All rows")
    checks.paragraph(_CHECKS, styles.LEGEND, gap=1)

    scalings, basis = (whole.x_scaling, whole.y_scaling), fixed_basis(book, cv.data, cv.settings)
    sides = standardised_sheet(everyone, cv.data, scalings, basis, "guarded")
    membership = Membership(members, cv.data, as_cells(cv.partition.names.tolist()))
    fixed, tried = _settings(front, cv)
    data = data_status(checks, sides, fixed, "cv", *membership.cases(), _is_on_the_list(tried))
    so_far: Block = status.of_preprocessing(checks, sides, data)
    shared, folds = _shared(membership, tried, checks, traces[0]), []
    for index, (sheet, trace) in enumerate(zip(sheets, traces, strict=True)):
        folds.append(Fold(sheet, index, trace, shared, so_far))
        so_far = folds[-1].status
    errors = Errors(totals, rows, document, folds, shared, sides[1])

    for_charts = book.appendix(CHART_DATA)
    errors.for_the_chart(for_charts, _summary(front, cv, document, errors))
    _charts(charts, paths, for_charts, document)
    for sheet in (*sheets[1:], checks):
        sheet.printed_rows = 0
    book.sheets += filter(None, [everyone, shared.squarings, for_charts])
    guards = Guards(book, [tried])
    for sheet in (front, paths):
        sheet.status(3, guards.freshness)
    guards.finish(data, _of_all_folds(checks, errors, so_far, tried))
    return book


def _settings(front: Sheet, cv: CrossValidation) -> tuple[list[Block], Block]:
    """The settings that are only a record, and the most components to try."""
    front.row = 5
    fixed = settings_table(front, cv.settings)[:3]
    front.put(front.row - 1, 1, "Components tried", styles.LABEL)
    tried = front.put(front.row - 1, 2, cv.n_components, styles.INPUT, "setting_tried")
    front.choices.append((tried.cells, range(1, cv.n_components + 1)))
    front.row += 1
    return fixed, tried


def _is_on_the_list(tried: Block) -> Case:
    is_listed = call("MAX", *(1 * tried.equals(k) for k in range(1, tried.item + 1))) > 0
    return is_listed, f"SETTINGS: the components tried must be a whole number from 1 to {tried.item}"


def _shared(membership: Membership, tried: Block, checks: Sheet, trace: Trace) -> Shared:
    book, most = checks.book, len(trace.steps)
    sheet, ks, counts = book.safeguards, numbered(most), numbered(most + 1, start=0)
    cells = [[call("IFERROR", 1 * (tried + 1 > k), 0) for k in range(most + 1)]]
    shown = sheet.table("Models tried", cells, ["Tried"], counts, name="is_tried", number=styles.INTEGER)
    used, models = shown.part(columns=slice(1, None)), shown.column_numbers() - 1
    switches = [book.define(f"used_{k + 1}", used.col(k)) for k in range(most)]
    index = used.column_numbers()
    unused = sheet.table("Unused components", (1 - used) * index.T.equals(index), ks, ks, name="unused")
    takes = sheet.table("Components in each model", 1 * (models >= index.T), ks, counts, name="takes")
    book.show_only(counts, shown)
    squarings = book.appendix("Squarings") if needs_loop(trace.steps[0]) else None
    if squarings:
        spectral.squarings_sheet_intro(squarings)
    return Shared(membership, switches, unused, takes, counts, checks, squarings)


def _of_all_folds(checks: Sheet, errors: Errors, before: Block, tried: Block) -> Block:
    checks.heading("All folds")
    holds = check_table(checks, "Checks of the errors", errors.checks(), lift(1e-10))
    cases = [
        (is_ok(before), before),
        (holds, "FAILED: a check of the errors does not hold; see Cross-checks"),
    ]
    verdict = f"OK: every check holds in all {len(errors.folds)} folds, up to " & _components(tried)
    return checks.verdict("All checks", first_of(cases, verdict), "status_checks")


def _components(number: Expr) -> Expr:
    return number & call("IF", number.equals(1), " component", " components")


def _summary(front: Sheet, cv: CrossValidation, document: Document, errors: Errors) -> Block:
    """Returns the table of the held-out error."""
    place_facts(
        front,
        [("Least error", _components(errors.best)), ("One standard error", _components(errors.one_sigma))],
    )
    headline = errors.headline(front)
    facts = dict(document.facts)
    del facts["Least error"], facts["One standard error"]
    old = [f"{label}, for the {ORIGINAL}: {facts.pop(label)}." for label in ("Folds", "van der Voet")]
    place_facts(front, with_live_names(front.book, cv.data, list(facts.items())))
    front.row -= 1
    origin_facts(front, cv.data)
    for text in (*old, *["Notes on the data as first given:"] * bool(document.notes), *document.notes):
        front.paragraph(text, styles.LEGEND)
    front.row += 1
    front.heading("How to read this book")
    for sheet in front.book.sheets:
        if sheet.title in _SHEETS:
            front.link(front.row, 1, sheet.title, f"{sheet.prefix}A1")
            front.put(front.row, 2, _SHEETS[sheet.title], styles.TEXT)
            front.row += 1
    return headline


def _charts(sheet: Sheet, paths: Sheet, for_charts: Sheet, document: Document) -> None:
    """The chart of the error is live. Those of the coefficients are fixed, and say so."""
    paths.row = 5
    for table in document.tables:
        if table.key.startswith(("path_", "largest_")):
            plain, legend = replace(table, title="Coefficients"), f"{table.title}. {FIXED}"
            place_table(paths if table.sheet == paths.title else for_charts, plain, legend=legend, fixed=True)
    live, *fixed = document.charts
    place_charts(sheet, [live, *(replace(chart, title=f"{chart.title} ({ORIGINAL})") for chart in fixed)])
