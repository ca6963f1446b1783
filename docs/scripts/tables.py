"""Rewrites the manual's generated tables from the code. Run: python docs/scripts/tables.py"""

import re
from pathlib import Path

from nipals.checks import mistakes
from nipals.checks.conformance.cases import EVERY_SUITE, select
from nipals.checks.conformance.causes import CAUSES
from nipals.checks.conformance.optional_checks import TREATMENTS
from nipals.cli.main import COMMANDS
from nipals.core.conventions import CONVENTIONS, SIZES
from nipals.core.methods import METHODS, PLS
from nipals.core.programs import PROGRAMS

DOCS = Path(__file__).parents[1]


def table(headings, rows):
    lines = [headings, ["---"] * len(headings), *rows]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def glossary(heading, meanings):
    return table([heading, "Meaning"], [[f"`{name}`", meaning] for name, meaning in meanings.items()])


def changed_equations(method):
    if method.earlier:
        return "Every component but the last has other equations"
    changes = [
        f"{letter} {'←' if letter in method.residuals else '='} {equation}"
        for letter, equation in method.equations.items()
        if equation is not PLS.equations.get(letter)
    ]
    if dropped := [letter for letter in PLS.equations if letter not in method.equations]:
        changes.append(f"no {', '.join(dropped)}")
    return "; ".join(changes)


def methods():
    rows = []
    for name, method in METHODS.items():
        responses = "none" if not method.has_y else "one" if method.one_response else "any"
        predicts = "yes" if method.predicts else "no"
        rows.append([f"`{name}`", method.title, changed_equations(method), responses, predicts])
    return table(["`method`", "Name", "In place of the equations of PLS", "Responses", "Predicts"], rows)


def conventions():
    rows = [
        [f"`{name}`", convention.title, *(str(convention.factor(letter)) for letter in "wtpcub")]
        for name, convention in CONVENTIONS.items()
    ]
    sizes = ", ".join(f"{letter} = {meaning}" for letter, meaning in SIZES.items())
    return table(["Convention", "Whose", *"wtpcub"], rows) + f"\n\nHere {sizes}."


def programs():
    rows = [
        [f"`{name}`", ", ".join(f"`{one.convention}` for `{method}`" for method, one in by_method.items())]
        for name, by_method in PROGRAMS.items()
        if name not in CONVENTIONS
    ]
    return table(["Program", "Convention, by method"], rows)


def slips():
    steps = {
        "Scaling": (*mistakes.SCALING, *mistakes.OTHER_SCALING),
        "Any vector, such as w": mistakes.in_divisor("w", PLS.loop["w"]),
        "Scores": mistakes.in_scores(PLS.loop["t"]),
        "Deflation": mistakes.DEFLATION,
        "The model": (*mistakes.NEAR_ROTATIONS, *mistakes.MODEL),
    }
    rows = [[step, "; ".join(mistake.words for mistake in known)] for step, known in steps.items()]
    return table(["Where", "Wrong formulas"], rows)


def cases():
    """The names of the standard and the missing suite say enough; those of the hard one do not."""
    names = {case: f"`{case.name}`" + (r" \*" if case.degenerate else "") for case in select(EVERY_SUITE)}
    lists = [
        f"**The {suite} suite:** {', '.join(name for case, name in names.items() if case.suite == suite)}."
        for suite in ("standard", "missing")
    ]
    hard = [[name, case.about] for case, name in names.items() if case.suite == "hard"]
    return "\n\n".join([*lists, table(["The hard suite", "About"], hard)])


TABLES = {
    "methods": methods,
    "conventions": conventions,
    "programs": programs,
    "slips": slips,
    "cases": cases,
    "causes": lambda: glossary("`cause`", CAUSES),
    "treatments": lambda: glossary("Variant", TREATMENTS),
    "commands": lambda: glossary("Command", COMMANDS),
}


def current(page):
    """A page's text, with each generated table as the code now gives it."""
    return re.sub(
        r"<!-- generated: (\w+) -->.*?<!-- end -->",
        lambda marked: f"<!-- generated: {marked[1]} -->\n\n{TABLES[marked[1]]()}\n\n<!-- end -->",
        page,
        flags=re.DOTALL,
    )


def main():
    for path in DOCS.rglob("*.md"):
        path.write_text(current(path.read_text("utf-8")), "utf-8", newline="\n")


if __name__ == "__main__":
    main()
