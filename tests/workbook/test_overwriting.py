"""No work is lost to an output file, unless it is forced."""

import shutil
import zipfile
from pathlib import Path

import openpyxl
import pytest

import nipals
from nipals.workbook import xlsx
from tests.engines import saved_by
from tests.support import ROOT

TRACE = nipals.trace(*nipals.load_example("wine"), 2)
RELEASED = sorted((ROOT / "tests/formats/1").glob("*.xlsx"))
COMMANDS = [
    "trace --example wine",
    "fit --example wine -n 1",
    "cv --example cement",
    "compare --example cement",
    "correlate --example wine --permutations 0 --bootstraps 0",
    "worksheet --example wine",
    "check --example wine --answer b_1=2.76",
    "conform nipals:fit --suite standard",
]


def type_into(path, name, value):
    book = openpyxl.load_workbook(path)
    ((sheet, cells),) = book.defined_names[name].destinations
    book[sheet][cells.partition(":")[0].replace("$", "")] = value
    book.save(path)
    return path


def answered(path):
    return type_into(nipals.write_worksheet(TRACE, path), "b_1", 2.76)


def assert_kept(path, reason):
    before = path.read_bytes()
    for write in (nipals.write_workbook, nipals.write_worksheet):
        with pytest.raises(nipals.InputError, match=reason):
            write(TRACE, path)
    assert path.read_bytes() == before
    assert not list(path.parent.glob(".nipals-*"))


@pytest.mark.parametrize("command", COMMANDS)
def test_each_command_refuses_before_it_starts_and_can_be_forced(cli, tmp_path, monkeypatch, command):
    path = answered(tmp_path / "ann.xlsx")
    before, arguments = path.read_bytes(), [*command.split(), "-o", path]
    with monkeypatch.context() as patch:
        patch.setattr(f"nipals.cli.{arguments[0]}.run", lambda _: pytest.fail("the work began"))
        refusal = cli(*arguments)
    assert (refusal.status, refusal.out, path.read_bytes()) == (2, "", before)
    assert "--force" in refusal.err
    assert cli(*arguments, "--force").status == 0
    assert path.read_bytes() != before
    assert cli(*arguments).status == 0  # over its own untouched output


def test_a_wildcard_after_the_output_option_loses_nothing(cli, tmp_path):
    paths = [answered(tmp_path / f"{name}.xlsx") for name in ("ann", "bob", "cy")]
    before = [path.read_bytes() for path in paths]
    assert cli("check", "-o", *paths).status == 2
    assert cli("check", "--force", "-o", paths[0], *paths).status == 2
    assert [path.read_bytes() for path in paths] == before


def test_edited_data_are_kept(tmp_path):
    assert_kept(type_into(nipals.write_workbook(TRACE, tmp_path / "a.xlsx"), "data_X", 8), "answers or edits")


def test_a_change_is_noticed_though_the_properties_and_dates_are_as_they_were(tmp_path):
    original = nipals.write_workbook(TRACE, tmp_path / "a.xlsx")
    with zipfile.ZipFile(original) as source, zipfile.ZipFile(tmp_path / "b.xlsx", "w") as copy:
        for part in source.infolist():
            copy.writestr(part, source.read(part).replace(b"<v>7.0</v>", b"<v>8.0</v>"))
    assert_kept(tmp_path / "b.xlsx", "answers or edits")


def test_other_peoples_files_are_kept(tmp_path):
    path = tmp_path / "a.xlsx"
    openpyxl.Workbook().save(path)
    for content in (path.read_bytes(), path.read_bytes()[:-100], b"text"):
        path.write_bytes(content)
        assert_kept(path, "not a workbook as nipals wrote it")
    with pytest.raises(nipals.InputError, match="force must be True or False"):
        nipals.write_workbook(TRACE, path, force="no")
    assert zipfile.is_zipfile(nipals.write_workbook(TRACE, path, force=True))


def test_an_empty_file_is_replaced(tmp_path):
    (tmp_path / "a.xlsx").touch()
    assert zipfile.is_zipfile(nipals.write_workbook(TRACE, tmp_path / "a.xlsx"))


@pytest.mark.parametrize("released", RELEASED, ids=lambda path: path.name)
def test_books_of_the_first_release(tmp_path, released):
    edited, untouched = (Path(shutil.copy(released, tmp_path / name)) for name in ("a.xlsx", "b.xlsx"))
    assert_kept(type_into(edited, "data_X", 8), "answers or edits")
    assert nipals.write_workbook(TRACE, untouched).read_bytes() != released.read_bytes()


@pytest.mark.parametrize(("engine", "program"), [("gnumeric", "ssconvert"), ("libreoffice", "soffice")])
def test_what_a_spreadsheet_program_saved_is_kept(tmp_path, engine, program):
    if not shutil.which(program):
        pytest.skip(f"{program} is not installed")
    released = Path(shutil.copy(ROOT / "tests/formats/1/wine-worksheet.xlsx", tmp_path))
    for path in (released, nipals.write_worksheet(TRACE, tmp_path / "a.xlsx")):
        assert_kept(saved_by(engine, path), "--force")


def test_a_file_that_is_saved_during_the_writing_is_kept(tmp_path, monkeypatch):
    path = tmp_path / "a.xlsx"
    monkeypatch.setattr(xlsx, "_write", lambda *_: path.write_text("new work"))
    with pytest.raises(nipals.InputError, match="--force"):
        nipals.write_workbook(TRACE, path)
    assert path.read_text() == "new work"


def test_excels_owner_file_means_that_the_book_is_open(tmp_path):
    path = nipals.write_workbook(TRACE, tmp_path / "a.xlsx")
    (tmp_path / "~$a.xlsx").touch()
    assert_kept(path, "open in Excel; close it")


@pytest.mark.parametrize("step", ["open", "replace"])
def test_a_file_that_windows_has_locked(cli, tmp_path, monkeypatch, step):
    path = nipals.write_workbook(TRACE, tmp_path / "a.xlsx")
    unlocked = getattr(Path, step)

    def locked(*arguments, **options):
        if path in arguments:
            raise PermissionError(13, "Permission denied")
        return unlocked(*arguments, **options)

    monkeypatch.setattr(Path, step, locked)
    outcome = cli("trace", "--example", "wine", "-o", path)
    assert outcome.status == 2
    assert "open in Excel or another program, close it" in outcome.err
