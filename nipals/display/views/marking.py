"""How a marked hand calculation is shown."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from nipals.base.wording import count, listing
from nipals.checks.hand.result import Marking, Summary
from nipals.core.conventions import CONVENTIONS
from nipals.core.methods import PLS
from nipals.display.document import Document, Table, attributes, describe, record
from nipals.display.views.report import report_record

_STATUSES = ("passed", "failed", "carried", "skipped")


def marking_facts(marking: Marking) -> list[tuple[str, str]]:
    facts = [("Result", marking.summary), *[("Name", marking.student)] * bool(marking.student)]
    if slip := marking.first_failure:
        place = slip.cell + (f", at {slip.address}" if slip.address else "")
        facts += [("First slip", place), ("Found", slip.figures)]
        more = [("Expected", slip.basis), ("Arithmetic", slip.arithmetic), ("Likely cause", slip.cause)]
        facts += [fact for fact in more if fact[1]]
    facts += [("Would be right in", reading) for reading in marking.right_in]
    if marking.findings:
        facts.append(("Precision", marking.precision))
    if marking.n_components:
        facts.append(("Model", count(marking.n_components, "component")))
    if marking.blank and marking.findings:
        facts.append(("Left blank", listing(marking.blank, 30)))
    return facts


@describe.register
def describe_marking(marking: Marking) -> Document:
    """Figures are shown where they matter: for the cell that is out."""
    rows = [
        (mark.status, "", None, None, mark.remark)
        if mark.status in ("passed", "carried")
        else (mark.status, mark.cell, mark.found, mark.expected, mark.remark)
        for mark in marking.findings
    ]
    names = [mark.name for mark in marking.findings]
    columns = ("Status", "Cell", "Found", "Expected", "Remark")
    table = Table("findings", "Marks", "Quantity", names, columns, rows, whole=True, sheet="Marks")
    later = [mark for mark in marking.findings if mark.status in ("failed", "skipped")]
    notes = [
        f"{mark.name} is expected {mark.basis}."
        for mark in later
        if mark.basis and mark is not marking.first_failure
    ]
    return Document(
        marking.title, marking_facts(marking), [table] if rows else [], notes=[*notes, *marking.notes]
    )


@record.register
def marking_record(marking: Marking) -> Mapping[str, Any]:
    return {
        **report_record(marking),
        **attributes(marking, "convention precision n_components blank edited"),
        **attributes(marking, "verdict recognised right_in score asked blank_cells student exercise"),
        **asdict(marking.settings),
        **attributes(marking.data, "x_names y_names"),
    }


def _summary_row(marking: Marking | str) -> tuple[Any, ...]:
    if isinstance(marking, str):
        return ("unreadable", *[None] * 7, "", "", "")
    slip, settings = marking.first_failure, marking.settings
    scaling = {True: "", "x": ", Y centred", False: ", centred"}[settings.scale] + ", ÷n" * (
        not settings.ddof
    )
    is_implied = settings.definition is PLS or CONVENTIONS[marking.convention].recipe_of
    recipe = "" if is_implied else f", {settings.method}"
    return (
        "unchecked" if marking.verdict == "NOTHING CHECKED" else marking.verdict,
        marking.score,
        marking.asked or None,
        *(marking.counts[status] for status in _STATUSES),
        marking.blank_cells,
        marking.convention + recipe + scaling if marking.findings else "",
        slip.cell if slip else "",
        slip.cause if slip else "",
    )


def _flags(marking: Marking | str, others: Sequence[Path]) -> str:
    flags = ["data changed"] * (isinstance(marking, Marking) and marking.edited)
    return "; ".join(flags + [f"same data as {listing([path.name for path in others], 3)}"] * bool(others))


@describe.register
def _describe_summary(summary: Summary) -> Document:
    columns: tuple[str, ...] = (
        "Status",
        "Score",
        "Out of",
        *map(str.capitalize, _STATUSES),
        "Blank cells",
        "Convention",
        "First slip",
        "Likely cause",
    )
    rows = [_summary_row(marking) for _, marking in summary.files]
    shared = summary.shared
    flags = [_flags(marking, shared.get(path, ())) for path, marking in summary.files]
    students = [marking.student if isinstance(marking, Marking) else "" for _, marking in summary.files]
    for place, title, texts in ((3, "Flags", flags), (0, "Name", students)):
        if any(texts):
            columns = (*columns[:place], title, *columns[place:])
            rows = [(*row[:place], text, *row[place:]) for row, text in zip(rows, texts, strict=True)]
    names = [str(path) for path, _ in summary.files]
    table = Table("marks", "Marks", "File", names, columns, rows, style="integer", whole=True, sheet="Marks")
    notes = [marking for _, marking in summary.files if isinstance(marking, str)]
    edited = [str(path) for path, marking in summary.files if isinstance(marking, Marking) and marking.edited]
    if edited:
        notes.append(
            f"The data were changed after the worksheet was written in {listing(edited, len(edited))}."
        )
    result = f"{summary.passed} of {count(len(rows), 'file')} OK"
    return Document(
        "Summary of hand calculations", [("Result", result)], [table], notes=[*notes, *summary.notes]
    )


@record.register
def _summary_record(summary: Summary) -> Mapping[str, Any]:
    shared = summary.shared
    files = [
        {"file": str(path), "same_data_as": [str(other) for other in shared.get(path, ())]}
        | ({"ok": False, "error": marking} if isinstance(marking, str) else dict(marking_record(marking)))
        for path, marking in summary.files
    ]
    return {"ok": summary.ok, "files": files, "notes": list(summary.notes)}
