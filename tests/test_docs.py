"""The manual is true: examples run and print what it shows, links resolve, and generated tables are current.

docs/contributing/testing.md says what each kind of fence means.
"""

import ast
import inspect
import re
import runpy
import shlex
import shutil
from pathlib import Path

import matplotlib
import pytest

import nipals
from nipals.checks.conformance.variants import VARIANTS
from tests.support import ROOT

matplotlib.use("agg")
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
FILES = {
    "cars.csv": "docs/cars.csv",
    "docs/cars.csv": "docs/cars.csv",
    "mine.xlsx": "tests/user-files/faults/own-sheet-missing-dollar.xlsx",
}
FENCE = re.compile(r"^```(\w*) ?(\S*)\n(.*?)^```", re.MULTILINE | re.DOTALL)
STATUS = re.compile(r"^\(exit status (\d)\)\n", re.MULTILINE)
TABLES = runpy.run_path(str(ROOT / "docs/scripts/tables.py"))

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())


def commands(code):
    """The arguments of each nipals command, without any redirection."""
    lines = re.findall(r"(?:^|bin/)nipals (.*)", code, re.MULTILINE)
    return [shlex.split(line.partition(" > ")[0]) for line in lines]


def assert_shown(shown, printed):
    """Each line of `shown` is a whole line of `printed`, in order, but for spacing and for …"""
    remaining = (" ".join(line.split()) for line in printed.splitlines())
    for line in filter(str.strip, shown.splitlines()):
        pattern = ".*".join(map(re.escape, " ".join(line.split()).split("…")))
        assert any(re.fullmatch(pattern, real) for real in remaining), f"{line!r} is not in\n{printed}"


def run_page(text, cli, capsys):
    blocks, namespace = FENCE.findall(text), {}
    for (language, label, code), following in zip(blocks, [*blocks[1:], ("", "", "")], strict=False):
        shown = following[2] if following[1] == "output" else ""
        if language == "python":
            exec(code, namespace)
            assert_shown(shown, capsys.readouterr().out)
        elif language == "sh":
            outcomes = [cli(*command) for command in commands(code)]
            last = int(stated[1]) if (stated := STATUS.search(shown)) else 0
            statuses = [outcome.status for outcome in outcomes]
            assert statuses == [0] * (len(outcomes) - 1) + [last], outcomes
            assert_shown(STATUS.sub("", shown), outcomes[-1].out or outcomes[-1].err)
        else:
            assert not shown, "output follows a block that is not run"
            if label not in ("", "output"):
                Path(label).write_text(code, "utf-8")


@pytest.mark.filterwarnings("ignore::nipals.NipalsWarning")
@each_page
def test_examples_run_and_print_what_is_shown(page, cli, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "docs").mkdir()
    for name, source in FILES.items():
        shutil.copy(ROOT / source, name)
    run_page(page.read_text("utf-8"), cli, capsys)


@pytest.mark.parametrize(
    ("language", "code", "shown"),
    [
        ("python", "print(10)", "1"),
        ("python", "print(1); print(2)", "2\n1"),
        ("sh", "nipals --version", "nipals 0.0.0"),
        ("sh", "nipals --version", "(exit status 1)"),
        ("sh", "nipals check --example wine --answer b_1=2.67", "Result: FAILED…"),
        ("text", "nipals --version", "nipals…"),
    ],
)
def test_a_false_page_fails(language, code, shown, cli, capsys):
    with pytest.raises(AssertionError):
        run_page(f"```{language}\n{code}\n```\n\n```text output\n{shown}\n```\n", cli, capsys)


@each_page
def test_commands_suit_any_shell(page):
    """cmd.exe has no single quotes, comments or backslashes that continue a line."""
    for line in re.findall(r"(?:^|`)nipals [^`\n]*", page.read_text("utf-8"), re.MULTILINE):
        assert not re.search(r" '|='| #|\\$", line), line


@each_page
def test_commands_that_are_not_run_have_real_options(page, cli):
    for language, label, code in FENCE.findall(page.read_text("utf-8")):
        for command, *arguments in commands(code) if (language, label) == ("text", "") else ():
            known = re.findall(r"--?[a-z-]+", cli(command, "--help").out)
            assert known
            assert {word for word in arguments if word.startswith("-")} <= set(known)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", FENCE.sub("", page.read_text("utf-8")), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@each_page
def test_links_resolve(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_paths_of_docs_in_code_and_pages_exist():
    for source in [*PAGES, *(ROOT / "nipals").rglob("*.py"), *(ROOT / "docs").rglob("*.py")]:
        for path in re.findall(r"\bdocs/[\w/-]+\.\w+", source.read_text("utf-8")):
            assert (ROOT / path).exists(), f"{source}: {path}"


def test_the_architecture_names_real_files():
    page = (ROOT / "docs/contributing/architecture.md").read_text("utf-8")
    for path in re.findall(r"`(\w+/[a-z_/]+(?:\.py|/))`", page):
        assert (ROOT / "nipals" / path).exists() or (ROOT / path).exists(), path


def test_signatures_in_the_reference_are_real():
    page = (ROOT / "docs/reference/api.md").read_text("utf-8").partition("## Results")[0]
    signatures = re.findall(r"`(\w+)(\(.*?\))`", page)
    assert len(signatures) > 15
    for name, written in signatures:
        real = inspect.signature(getattr(nipals, name)).parameters
        for argument, default in re.findall(r"(\w+)(?:=(\(.*?\)|[^,)]+))?", written):
            assert argument in real, f"{name}: {argument}"
            assert not default or ast.literal_eval(default) == real[argument].default, f"{name}: {argument}"


def test_generated_tables_are_current():
    texts = [page.read_text("utf-8") for page in PAGES]
    assert [TABLES["current"](text) for text in texts] == texts, "run python docs/scripts/tables.py"
    assert sorted(re.findall(r"<!-- generated: (\w+)", "".join(texts))) == sorted(TABLES["TABLES"])


def test_the_readme_lists_every_page():
    manual = PAGES[0].read_text("utf-8").partition("## The manual")[2]
    assert [page for page in PAGES[1:] if page.relative_to(ROOT).as_posix() not in manual] == []


def test_the_changelog_starts_with_this_release():
    assert re.search(r"## (.*)", (ROOT / "docs/changelog.md").read_text("utf-8"))[1] == nipals.__version__


def test_the_variants_of_statistics_are_in_the_reference():
    page = (ROOT / "docs/reference/conformance-reference.md").read_text("utf-8")
    assert all(f"`{name}`" in page for key in ("vip", "hotelling_t2", "spe") for name in VARIANTS[key])


@pytest.mark.parametrize("name", sorted(set(nipals.__all__) - {"__version__"}))
def test_every_public_name_exists_and_is_in_the_reference(name):
    assert getattr(nipals, name).__doc__
    assert f"`{name}" in (ROOT / "docs/reference/api.md").read_text("utf-8")
