"""How PLS correlation is shown. Its charts are in `correlation_charts`."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from nipals.core.wording import count, listing
from nipals.display.correlation_charts import charts, group_map_tables
from nipals.display.document import Document, Table, attributes, describe, numbered, record
from nipals.display.report import findings_table, report_record
from nipals.methods.correlation_result import SIGNIFICANT, STABLE, Correlation
from nipals.methods.resampling import CONFIDENCE

SHOWN = 2  # dimensions that are always printed and charted; significant ones are too
MOST_SHOWN = 4
_MOST_LISTED = 30  # variables printed for one dimension
_MOST_CELLS = 5_000_000  # of R
_LOW, _HIGH = f"{(1 - CONFIDENCE) / 2:.1%}", f"{(1 + CONFIDENCE) / 2:.1%}"
LATER_DIMENSIONS = (
    "Each p is against tables that are wholly unrelated, so a later dimension's p does not show that it adds "
    f"to the earlier ones. Significant: this p and all before it are at most {SIGNIFICANT}."
)


def shown_dimensions(result: Correlation) -> range:
    significant = 0 if result.significant is None else int(result.significant.sum())
    return range(min(max(SHOWN, significant), MOST_SHOWN, result.n_components))


def dimension_names(result: Correlation) -> list[str]:
    return numbered(result.n_components, "Dim ")


def matrix_title(result: Correlation) -> str:
    kinds = {True: "Correlations", False: "Covariances", "x": "Covariances of scaled X with Y"}
    return f"{kinds[result.settings.scale]} R = E′F/(n−1)"


def _of(result: Correlation, side: str, name: str) -> Any:
    return getattr(result, f"{side}_{name}")


def _dimensions(result: Correlation) -> Table:
    """Printed. The same numbers are in `solution_tables` and `resampling_tables`."""
    columns = {
        "Singular value": result.singular_values.tolist(),
        "Eigenvalue": result.eigenvalues.tolist(),
        "Inertia %": (100 * result.explained).tolist(),
        "Cumulative %": (100 * result.explained.cumsum()).tolist(),
        "Above Kaiser": (result.explained > (1 + 1e-9) / result.rank).tolist(),
    }
    if result.p_values is not None and result.significant is not None:
        columns |= {"p": result.p_values.tolist(), "Significant": result.significant.tolist()}
    rows = list(zip(*columns.values(), strict=True))
    note = LATER_DIMENSIONS if result.permutations and result.n_components > 1 else ""
    return Table("dimensions", "Dimensions", "", dimension_names(result), list(columns), rows, note)


def _variables(result: Correlation, side: str, k: int) -> Table:
    """One dimension of one table: a row for each variable, or for those that contribute most."""
    names, contributions = _of(result, side, "names"), _of(result, side, "contributions")[:, k]
    threshold, title = _of(result, side, "threshold"), f"Dimension {k + 1}: {side.upper()}"
    rows = np.arange(len(names))
    if len(names) > _MOST_LISTED:
        rows = np.argsort(-contributions, kind="stable")[:_MOST_LISTED]
        title += f", the {_MOST_LISTED} largest contributions of {len(names):,}"
    columns = {
        "Salience": _of(result, side, "saliences")[:, k],
        "Contribution": contributions,
        f"Above 1/{len(names)}": contributions > threshold * (1 + 1e-9),
    }
    if result.bootstraps:
        low, high = _of(result, side, "intervals")
        columns |= {_LOW: low[:, k], _HIGH: high[:, k]}
        columns["Bootstrap ratio"] = _of(result, side, "bootstrap_ratios")[:, k]
        columns["Stable"] = _of(result, side, "stable")[:, k]
    cells = list(zip(*(values[rows].tolist() for values in columns.values()), strict=True))
    labels = [names[j] for j in rows]
    return Table(f"{side}_dimension_{k + 1}", title, "Variable", labels, list(columns), cells)


def _group_means(result: Correlation, k: int) -> Iterator[Table]:
    if (groups := result.groups) is None:
        return
    columns: dict[str, Any] = {"Rows": groups.sizes}
    for label, means, interval in (
        ("Lx", groups.x_means, groups.x_intervals),
        ("Ly", groups.y_means, groups.y_intervals),
    ):
        columns[f"{label} mean"] = means[:, k]
        if interval is not None:
            columns |= {f"{label} {_LOW}": interval.low[:, k], f"{label} {_HIGH}": interval.high[:, k]}
    cells = list(zip(*(values.tolist() for values in columns.values()), strict=True))
    title = f"Dimension {k + 1}: group means"
    yield Table(f"groups_dimension_{k + 1}", title, "Group", groups.names, list(columns), cells)


def _by_dimension(result: Correlation, key: str, title: str, rows: Any, values: Any, **more: Any) -> Table:
    corner = "Row" if "latent" in key else "Group" if "group" in key else "Variable"
    return Table(key, title, corner, rows, dimension_names(result), values, detail=True, **more)


def solution_tables(result: Correlation) -> Iterator[Table]:
    """Everything that follows from the data without resampling: what a live workbook has as formulas."""
    _, p, m = result.data.shape
    if p * m <= _MOST_CELLS:
        names = (result.x_names, result.y_names)
        yield Table(
            "cross_R", matrix_title(result), "", *names, result.R, style="heat", detail=True, sheet="R"
        )
    dims = dimension_names(result)
    shares = np.c_[result.explained, np.full(len(dims), 1 / max(result.rank, 1))]
    yield Table(
        "scree",
        "Shares",
        "",
        dims,
        ("Inertia", "Kaiser line"),
        shares,
        style="percent",
        detail=True,
        sheet="Chart data",
    )
    for side in "xy":
        table, names, threshold = side.upper(), _of(result, side, "names"), _of(result, side, "threshold")
        for name, title, rows, sheet in (
            ("saliences", f"Saliences of {table}", names, "Saliences"),
            ("contributions", f"Contributions of {table}", names, "Contributions"),
            ("latent", f"Latent variables L{side}", result.row_names, "Latent"),
        ):
            yield _by_dimension(result, f"{side}_{name}", title, rows, _of(result, side, name), sheet=sheet)
        if result.groups is not None:
            means, title = getattr(result.groups, f"{side}_means"), f"Group means of L{side}"
            yield _by_dimension(
                result, f"{side}_group_means", title, result.groups.names, means, sheet="Groups"
            )
        lines = np.broadcast_to(
            [threshold, threshold**0.5, -(threshold**0.5), STABLE, -STABLE], (len(names), 5)
        )
        columns = ("Contribution", "Salience +", "Salience −", "Ratio +", "Ratio −")
        yield Table(
            f"{side}_thresholds",
            f"Thresholds for {table}",
            "Variable",
            names,
            columns,
            lines,
            detail=True,
            sheet="Chart data",
        )


def resampling_tables(result: Correlation) -> Iterator[Table]:
    """The results that depend on the seed."""
    if result.significant is not None and result.significant.any():
        marks = np.where(result.significant, result.explained, np.nan)[:, None]
        dims, title = dimension_names(result), "Significant dimensions"
        yield Table(
            "scree_marks",
            title,
            "",
            dims,
            ["Inertia"],
            marks,
            style="percent",
            detail=True,
            sheet="Chart data",
        )
    for side in "xy" if result.bootstraps else "":
        names, table = _of(result, side, "names"), side.upper()
        low, high = _of(result, side, "intervals")
        for name, title, values in (
            ("bootstrap_ratios", f"Bootstrap ratios of {table}", _of(result, side, "bootstrap_ratios")),
            ("low", f"Saliences of {table}: {_LOW} percentile", low),
            ("high", f"Saliences of {table}: {_HIGH} percentile", high),
        ):
            yield _by_dimension(result, f"{side}_{name}", title, names, values, sheet="Bootstrap")
        if result.groups is not None:
            ends = zip(
                ("low", "high"), (_LOW, _HIGH), getattr(result.groups, f"{side}_intervals"), strict=True
            )
            for name, percent, values in ends:
                key, title = f"{side}_group_{name}", f"Group means of L{side}: {percent} percentile"
                yield _by_dimension(result, key, title, result.groups.names, values, sheet="Groups")


def resampling_facts(result: Correlation) -> list[tuple[str, str]]:
    seed, facts = f"seed {result.seed}", []
    if result.permutations:
        runs = count(result.permutations, "permutation")
        facts.append(("Omnibus test", f"p = {result.omnibus_p_value:.4g} ({runs}, {seed})"))
    if result.bootstraps:
        rule = f"stable means a ratio of at least {STABLE:g} in size"
        facts.append(("Bootstrap", f"{count(result.bootstraps, 'resample')}, {seed}; {rule}"))
    return facts


def data_facts(result: Correlation) -> list[tuple[str, str]]:
    return [
        ("Data", result.size_in_words),
        ("X", listing(result.x_names)),
        ("Y", listing(result.y_names)),
        ("Preprocessing", result.settings.preprocessing),
    ]


@describe.register
def describe_correlation(result: Correlation) -> Document:
    report, shown, notes = result.verify(), shown_dimensions(result), list(result.notes)
    inertia = f"{result.inertia:.6g} in {count(result.rank, 'dimension')}; Kaiser line {result.kaiser:.6g}"
    facts = [
        *data_facts(result),
        ("Inertia", inertia),
        *resampling_facts(result),
        ("Cross-checks", report.summary),
    ]
    if not shown:
        return Document("PLS correlation", facts, [findings_table(report)], notes=notes)
    tables = [_dimensions(result)]
    for k in shown:
        tables += [_variables(result, "x", k), _variables(result, "y", k), *_group_means(result, k)]
    tables += [*solution_tables(result), *resampling_tables(result), *group_map_tables(result, shown)]
    if all(table.key != "cross_R" for table in tables):
        notes.append(f"R has more than {_MOST_CELLS:,} cells, so tables and JSON leave it out.")
    return Document("PLS correlation", facts, [*tables, findings_table(report)], charts(result, shown), notes)


@record.register
def correlation_record(result: Correlation) -> Mapping[str, Any]:
    _, p, m = result.data.shape
    by_side = "saliences latent contributions threshold bootstrap_ratios stable"
    fields = attributes(
        result,
        "x_names y_names row_names n_components rank stop_reason not_unique constant_columns notes "
        "singular_values eigenvalues inertia explained kaiser permutations bootstraps seed "
        "p_values omnibus_p_value significant " + " ".join(f"{s}_{n}" for n in by_side.split() for s in "xy"),
    )
    groups = result.groups and attributes(result.groups, "names sizes membership x_means y_means")
    return {
        "scale": result.settings.scale,
        **fields,
        **_intervals(result),
        "R": result.R if p * m <= _MOST_CELLS else None,
        "groups": groups and groups | _intervals(result.groups),
        "checks": report_record(result.verify()),
    }


def _intervals(owner: Any) -> dict[str, Any]:
    intervals = attributes(owner, "x_intervals y_intervals")
    return {name: interval and interval._asdict() for name, interval in intervals.items()}
