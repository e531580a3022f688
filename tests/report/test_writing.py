import json

import pytest

from hbfs import HbfsError
from hbfs.report.document import Document, Section, Table
from hbfs.report.render.folder import LEDGER, Folder
from hbfs.report.render.write import write_report


def document(*names, text="old"):
    return Document("D", [Section("S", [Table(name, "T", ["a"], [[text]]) for name in names])])


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != LEDGER)
    return {path.relative_to(folder).as_posix(): path.read_text() for path in files}


def test_stale_files_go_and_the_users_stay(tmp_path):
    write_report(document("kept", "stale", "edited"), tmp_path, "csv")
    (tmp_path / "tables/edited.csv").write_text("mine")
    (tmp_path / "tables/notes.csv").write_text("mine")
    write_report(document("kept", text="new"), tmp_path, "csv")
    assert contents(tmp_path) == {
        "tables/kept.csv": "a\nnew\n",
        "tables/edited.csv": "mine",
        "tables/notes.csv": "mine",
    }


def test_formats_written_earlier_are_brought_up_to_date(tmp_path):
    write_report(document("t"), tmp_path, "TeX")
    write_report(document("t", text="new"), tmp_path, ["csv"])
    files = contents(tmp_path)
    assert set(files) == {"report.tex", "tables/t.tex", "tables/t.csv"}
    assert "new" in files["tables/t.tex"]


@pytest.mark.parametrize("written_before", [False, True])
def test_a_users_file_is_never_overwritten(tmp_path, written_before):
    if written_before:
        write_report(document("t"), tmp_path, "md")
    (tmp_path / "report.md").write_text("mine")
    before = contents(tmp_path)
    with pytest.raises(HbfsError, match=r"report\.md"):
        write_report(document("t", text="new"), tmp_path, "md")
    assert contents(tmp_path) == before


def test_line_endings_changed_by_git_are_no_edit(tmp_path):
    (path,) = write_report(document("t"), tmp_path, "csv")
    path.write_bytes(b"a\r\nold\r\n")
    write_report(document("t", text="new"), tmp_path, "csv")
    assert path.read_text() == "a\nnew\n"


def test_interrupted_writing_leaves_the_folder_usable(tmp_path, monkeypatch):
    write_report(document("a", "b"), tmp_path, "csv")
    write = Folder._write

    def stop_at_b(self, name, content):
        if name == "tables/b.csv":
            raise KeyboardInterrupt
        write(self, name, content)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Folder, "_write", stop_at_b)
        write_report(document("a", "b", text="half"), tmp_path, "csv")
    write_report(document("a", "b", text="new"), tmp_path, "csv")
    assert set(contents(tmp_path).values()) == {"a\nnew\n"}


@pytest.mark.parametrize("ledger", ["", "[1]", '{"a": 1}'])
def test_a_damaged_ledger_loses_nothing(tmp_path, ledger):
    write_report(document("t", "u"), tmp_path, "csv")
    (tmp_path / LEDGER).write_text(ledger)
    write_report(document("t"), tmp_path, "csv")
    assert set(contents(tmp_path)) == {"tables/t.csv", "tables/u.csv"}


def test_a_ledger_has_no_say_outside_its_folder(tmp_path):
    (path,) = write_report(document("t"), tmp_path / "report", "csv")
    ledger = tmp_path / "report" / LEDGER
    outside = path.rename(tmp_path / "t.csv")
    ledger.write_text(json.dumps({"../t.csv": json.loads(ledger.read_text())["tables/t.csv"]}))
    write_report(document("u"), tmp_path / "report", "csv")
    assert outside.exists()


def test_a_file_in_place_of_the_folder_is_one_message(tmp_path):
    (tmp_path / "file").write_text("mine")
    with pytest.raises(HbfsError, match="Cannot write the report"):
        write_report(document("t"), tmp_path / "file", "csv")
