"""Every example in the README and docs/ runs, and every link leads somewhere."""

import re
import shlex

import matplotlib
import pytest

import nipals
from tests.support import ROOT

matplotlib.use("agg")
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


@pytest.mark.filterwarnings("ignore::nipals.NipalsWarning")
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run_and_links_lead_somewhere(page, cli, tmp_path, monkeypatch):
    """A page's blocks run in order, in one folder and one namespace. Blocks fenced as text are not run."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    text, namespace = page.read_text("utf-8"), {}
    for language, code in re.findall(r"^```(python|sh)\n(.*?)^```", text, re.MULTILINE | re.DOTALL):
        if language == "python":
            exec(compile(code, page.name, "exec"), namespace)
            continue
        for line in re.findall(r"(?:^|bin/)nipals (.*)", code.replace("\\\n", " "), re.MULTILINE):
            command, _, target = line.partition(" > ")
            outcome = cli(*shlex.split(command, comments=True))
            assert outcome.status in ((0, 1) if command.startswith(("check", "conform")) else (0,)), (
                outcome.err
            )
            if target:
                (tmp_path / target.split()[0]).write_text(outcome.out, "utf-8")
    for link in re.findall(r"\]\((?!https?:|#)([^)#]+)", text):
        assert (page.parent / link).exists(), link


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text("utf-8")
    assert [page.name for page in PAGES[1:] if page.relative_to(ROOT).as_posix() not in readme] == []


@pytest.mark.parametrize("name", sorted(set(nipals.__all__) - {"__version__"}))
def test_every_public_name_exists_and_is_in_the_reference(name):
    assert getattr(nipals, name).__doc__
    assert f"`{name}" in (ROOT / "docs/reference/api.md").read_text("utf-8")
