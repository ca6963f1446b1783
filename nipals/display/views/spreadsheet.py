"""How a person's own spreadsheet is shown once it is marked: the marks, with a map of what was found."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any

from nipals.base.wording import count, listing
from nipals.checks.finder.result import Region, SpreadsheetMarking
from nipals.display.document import Document, Table, describe, record
from nipals.display.views.marking import describe_marking, marking_record

_MOST_LISTED = 8
_COLUMNS = ("Cells", "Your label", "Status", "Remark")


@describe.register
def describe_spreadsheet(marking: SpreadsheetMarking) -> Document:
    document = describe_marking(marking)
    facts = list(document.facts)
    if origin := marking.origin:
        place = [label for label, _ in facts].index("Likely cause") + 1
        facts[place:place] = [("Where", origin.name), *[("Formula", origin.label)] * bool(origin.label)]
    facts += [(table.name, table.address) for table in marking.tables]
    if marking.working:
        facts.append(("Working", f"{count(len(marking.working), 'other block')} recognised"))
    if marking.unexplained:
        facts.append(("Unexplained", listing([block.address for block in marking.unexplained], _MOST_LISTED)))
    notes = list(document.notes)
    if marking.unexplained and marking.findings:
        notes.append("An unexplained block is no step that the check knows, or is a step with a slip in it.")
    tables = [_map(marking)] * bool(marking.places)
    if left := (*marking.unexplained, *marking.aside):
        rows = [(len(block.spots), block.label, block.name) for block in left]
        names, columns = [block.address for block in left], ("Numbers", "Your label", "Status")
        tables.append(
            Table("unplaced", "Not placed", "Cells", names, columns, rows, style="integer", whole=True)
        )
    return replace(document, facts=facts, tables=tables, notes=notes)


def _map(marking: SpreadsheetMarking) -> Table:
    """Whole passes in a row with one status take one line."""
    marks = {mark.name: mark for mark in marking.findings}

    def kind(region: Region) -> tuple[str, str]:
        step, _, turn = region.name.partition("_pass_")
        mark = marks.get(region.name)
        is_plain = turn and mark and mark.status in ("passed", "carried")
        return (step.partition("_")[2], mark.status) if is_plain and mark else (region.name, "")

    names, rows = [], []
    for _, run in groupby(marking.places, kind):
        first, *others = regions = list(run)
        mark = marks.get(first.name)
        verdict = (mark.status, mark.remark) if mark else ("", "the start of the loop")
        names.append(f"{first.name} to {others[-1].name}" if others else first.name)
        rows.append((_span(regions), "" if others else first.label, *verdict))
    return Table("findings", "What was found", "Quantity", names, _COLUMNS, rows, whole=True)


def _span(regions: Sequence[Region]) -> str:
    return regions[0].address if len(regions) == 1 else f"{regions[0].address} to {regions[-1].address}"


@record.register
def _spreadsheet_record(marking: SpreadsheetMarking) -> Mapping[str, Any]:
    def listed(regions: Sequence[Region]) -> list[dict[str, str]]:
        return [{"name": one.name, "address": one.address, "label": one.label} for one in regions]

    kinds = ("tables", "places", "working", "unexplained", "aside")
    return {
        **marking_record(marking),
        **{kind: listed(getattr(marking, kind)) for kind in kinds},
        "origin": listed([marking.origin])[0] if marking.origin else None,
    }
