"""How PLS correlation is shown. Its charts are in `correlation_charts`."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from nipals.analyses.correlation.resampling import CONFIDENCE
from nipals.analyses.correlation.result import SIGNIFICANT, STABLE, Correlation
from nipals.base.wording import count, runs
from nipals.display.document import Document, Table, attributes, describe, numbered, record
from nipals.display.views.correlation_charts import chart_tables, charts, coloured_groups
from nipals.display.views.report import findings_table, report_record

_SHOWN = 2  # dimensions that are always printed and charted; significant ones are too
_MOST_SHOWN = 4
CLEARLY = 1 + 1e-9  # a value that equals its threshold is not put above it by rounding
_MOST_LISTED = 30  # variables printed for one dimension
_MOST_CELLS = 5_000_000  # of R
_LOW, _HIGH = f"{(1 - CONFIDENCE) / 2:.1%}", f"{(1 + CONFIDENCE) / 2:.1%}"
_KINDS = {True: "Correlations", False: "Covariances", "x": "Covariances of scaled X with Y"}
_LATER_DIMENSIONS = (
    "Each p is against tables that are wholly unrelated, so a later dimension's p does not show that it adds "
    f"to the earlier ones. Significant: this p and all before it are at most {SIGNIFICANT}."
)


def _shown_dimensions(result: Correlation) -> range:
    significant = 0 if result.significant is None else int(result.significant.sum())
    return range(min(max(_SHOWN, significant), _MOST_SHOWN, result.n_components))


def _dimension_names(result: Correlation) -> list[str]:
    return numbered(result.n_components, "Dim ")


def _of(owner: Any, side: str, name: str) -> Any:
    """The attribute `x_name` or `y_name`."""
    return getattr(owner, f"{side}_{name}")


def _dimensions(result: Correlation) -> Table:
    columns = {
        "Singular value": result.singular_values.tolist(),
        "Eigenvalue": result.eigenvalues.tolist(),
        "Inertia %": (100 * result.explained).tolist(),
        "Cumulative %": (100 * result.explained.cumsum()).tolist(),
        "Above Kaiser": (result.explained > CLEARLY / result.rank).tolist(),
    }
    if result.p_values is not None and result.significant is not None:
        columns |= {"p": result.p_values.tolist(), "Significant": result.significant.tolist()}
    rows = list(zip(*columns.values(), strict=True))
    note = _LATER_DIMENSIONS if result.permutations and result.n_components > 1 else ""
    return Table(
        "dimensions", "Dimensions", "", _dimension_names(result), list(columns), rows, note, sheet="Summary"
    )


def _latent_correlations(result: Correlation) -> Table:
    frame = "latent_correlations", "Correlation of Lx with Ly", "", _dimension_names(result), ["r"]
    note = "The saliences were chosen to relate these rows, so new rows will show less."
    return Table(*frame, result.latent_correlations[:, None], note, sheet="Summary")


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
        f"Above 1/{len(names)}": contributions > CLEARLY * threshold,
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


def _by_dimension(sheet: str, key: str, title: str, corner: str, rows: Sequence[str], values: Any) -> Table:
    dimensions = numbered(values.shape[1], "Dim ")
    return Table(key, title, corner, rows, dimensions, values, detail=True, sheet=sheet)


def _solution_tables(result: Correlation) -> Iterator[Table]:
    """What follows from the data without resampling."""
    if _has_room_for_R(result):
        names, title = (result.x_names, result.y_names), f"{_KINDS[result.settings.scale]} R = E′F/(n−1)"
        yield Table("cross_R", title, "", *names, result.R, style="heat", detail=True, sheet="Matrix")
    for side in "xy":
        table, names = side.upper(), _of(result, side, "names")
        for sheet, name, title, corner, rows in (
            ("Saliences", "saliences", f"Saliences of {table}", "Variable", names),
            ("Contributions", "contributions", f"Contributions of {table}", "Variable", names),
            ("Latent", "latent", f"Latent variables L{side}", "Row", result.row_names),
        ):
            yield _by_dimension(sheet, f"{side}_{name}", title, corner, rows, _of(result, side, name))
        if groups := result.groups:
            key, title, means = f"{side}_group_means", f"Group means of L{side}", _of(groups, side, "means")
            yield _by_dimension("Groups", key, title, "Group", groups.names, means)


def _resampling_tables(result: Correlation) -> Iterator[Table]:
    """What depends on the seed."""
    if result.test is not None and result.significant is not None:
        p, omnibus = result.test.p_values.tolist(), result.test.omnibus_p_value
        cells = [(omnibus, omnibus <= SIGNIFICANT), *zip(p, result.significant.tolist(), strict=True)]
        frame = ("permutation_test", "Permutation test", "", ["Omnibus", *_dimension_names(result)])
        yield Table(*frame, ("p", "Significant"), cells, _LATER_DIMENSIONS, detail=True, sheet="Resampling")
    for side in "xy" if result.bootstraps else "":
        names, table = _of(result, side, "names"), side.upper()
        low, high = _of(result, side, "intervals")
        for name, title, values in (
            ("bootstrap_ratios", f"Bootstrap ratios of {table}", _of(result, side, "bootstrap_ratios")),
            ("low", f"Saliences of {table}: {_LOW} percentile", low),
            ("high", f"Saliences of {table}: {_HIGH} percentile", high),
        ):
            yield _by_dimension("Resampling", f"{side}_{name}", title, "Variable", names, values)
        title, stable = f"Stable contributions of {table} (1 = yes)", 1.0 * _of(result, side, "stable")
        flags = _by_dimension("Resampling", f"{side}_stable", title, "Variable", names, stable)
        yield replace(flags, style="integer")
        if groups := result.groups:
            low, high = _of(groups, side, "intervals")
            for name, percent, values in (("low", _LOW, low), ("high", _HIGH, high)):
                key, title = f"{side}_group_{name}", f"Group means of L{side}: {percent} percentile"
                yield _by_dimension("Groups", key, title, "Group", groups.names, values)


def _has_room_for_R(result: Correlation) -> bool:
    return len(result.x_names) * len(result.y_names) <= _MOST_CELLS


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
        ("X", runs(result.x_names)),
        ("Y", runs(result.y_names)),
        ("Preprocessing", result.settings.preprocessing),
    ]


@describe.register
def describe_correlation(result: Correlation) -> Document:
    report, shown, notes = result.verify(), _shown_dimensions(result), list(result.notes)
    inertia = f"{result.inertia:.6g} in {count(result.rank, 'dimension')}; Kaiser line {result.kaiser:.6g}"
    facts = [
        *data_facts(result),
        ("Inertia", inertia),
        *resampling_facts(result),
        ("Cross-checks", report.summary),
    ]
    if result.bootstraps and result.significant is not None and not result.significant[shown].all():
        notes.append("In a dimension that is not significant, bootstrap ratios make noise look stable.")
    if result.groups and not coloured_groups(result):
        notes.append("There are too many groups for a colour each, so the charts mark only their means.")
    if not shown:
        return Document("PLS correlation", facts, [findings_table(report)], notes=notes)
    tables = [_dimensions(result), _latent_correlations(result)]
    for k in shown:
        tables += [_variables(result, "x", k), _variables(result, "y", k), *_group_means(result, k)]
    tables += [*_solution_tables(result), *_resampling_tables(result), *chart_tables(result, shown)]
    if not _has_room_for_R(result):
        notes.append(f"R has more than {_MOST_CELLS:,} cells, so tables and JSON leave it out.")
    return Document("PLS correlation", facts, [*tables, findings_table(report)], charts(result, shown), notes)


@record.register
def correlation_record(result: Correlation) -> Mapping[str, Any]:
    by_side = "saliences latent contributions threshold bootstrap_ratios stable"
    fields = attributes(
        result,
        "x_names y_names row_names n_components rank stop_reason not_unique constant_columns notes "
        "singular_values eigenvalues inertia explained kaiser latent_correlations permutations bootstraps "
        "seed p_values omnibus_p_value significant "
        + " ".join(f"{s}_{n}" for n in by_side.split() for s in "xy"),
    )
    groups = result.groups and attributes(result.groups, "names sizes membership x_means y_means")
    return {
        "scale": result.settings.scale,
        **fields,
        **_intervals(result),
        "R": result.R if _has_room_for_R(result) else None,
        "groups": groups and groups | _intervals(result.groups),
        "checks": report_record(result.verify()),
    }


def _intervals(owner: Any) -> dict[str, Any]:
    intervals = attributes(owner, "x_intervals y_intervals")
    return {name: interval and interval._asdict() for name, interval in intervals.items()}
