import errno
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from dashgen.build.folder import compare, write
from dashgen.build.manifest import NAME, Entry, digest, manifest_text
from dashgen.cli import main
from dashgen.dsl.errors import DashgenError

OLD = {"rules/a.yaml": "a\n", "rules/b.yaml": "b\n", "gone/c.md": "c\n", "kustomization.yaml": "old\n"}
NEW = {"rules/a.yaml": "a\n", "rules/b.yaml": "B\n", "new/d.md": "é\n", "kustomization.yaml": "new\n"}


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != NAME)
    return {path.relative_to(folder).as_posix(): path.read_bytes().decode() for path in files}


@pytest.fixture
def out(tmp_path):
    write(tmp_path / "out", OLD)
    return tmp_path / "out"


def test_stale_files_go_and_unchanged_ones_are_not_rewritten(out):
    before = (out / "rules/a.yaml").stat()
    write(out, NEW)
    after = (out / "rules/a.yaml").stat()
    assert contents(out) == NEW
    assert sorted(os.listdir(out)) == [NAME, "kustomization.yaml", "new", "rules"]
    assert (after.st_ino, after.st_mtime_ns) == (before.st_ino, before.st_mtime_ns)
    assert write(out, NEW).changes == []


def test_other_files_stay_and_are_no_drift(out):
    theirs = {"gone/mine.md": "x", "rules/mine.yaml": "y"}
    for path, text in theirs.items():
        (out / path).write_text(text)
    assert compare(out, OLD).changes == []
    write(out, NEW)
    assert contents(out) == NEW | theirs


def test_someone_elses_file_at_our_path_stops_everything(out):
    (out / "new").mkdir()
    (out / "new/d.md").write_text("mine")
    with pytest.raises(DashgenError, match=r"d\.md: .* does not list this file"):
        write(out, NEW)
    assert contents(out) == OLD | {"new/d.md": "mine"}


def test_an_edit_is_undone_with_a_note_but_an_edited_stale_file_is_kept(out):
    (out / "rules/a.yaml").write_text("edited")
    (out / "gone/c.md").write_text("edited")
    assert len(write(out, NEW).notes) == 2
    assert contents(out) == NEW | {"gone/c.md": "edited"}


def test_compare_writes_nothing(out, tmp_path):
    changed = {change.path for change in compare(out, NEW).changes}
    assert changed == {"rules/b.yaml", "new/d.md", "gone/c.md", "kustomization.yaml", NAME}
    assert contents(out) == OLD
    assert len(compare(tmp_path / "absent", NEW).changes) == len(NEW) + 1
    assert not (tmp_path / "absent").exists()


def test_a_crlf_checkout_is_up_to_date_and_still_ours(out):
    for path in (*OLD, NAME):
        (out / path).write_bytes((out / path).read_bytes().replace(b"\n", b"\r\n"))
    assert compare(out, OLD).changes == []
    assert write(out, NEW).notes == []
    assert contents(out) == NEW | {"rules/a.yaml": "a\r\n"}


@pytest.mark.parametrize("path", ["rules", "rules/b.yaml", NAME])
def test_links_are_neither_followed_nor_replaced(out, tmp_path, path):
    (out / path).rename(tmp_path / "elsewhere")
    (out / path).symlink_to(tmp_path / "elsewhere")
    before = contents(tmp_path)
    with pytest.raises(DashgenError, match="symbolic link"):
        write(out, NEW)
    assert contents(tmp_path) == before


def test_the_folder_itself_may_be_a_link(out, tmp_path):
    (tmp_path / "link").symlink_to(out)
    write(tmp_path / "link", NEW)
    assert contents(out) == NEW


def test_a_wrong_manifest_removes_nothing_outside_or_hidden(out, tmp_path):
    (out / ".git").mkdir()
    (out / "link").symlink_to(tmp_path)
    for path in (tmp_path / "precious", out / ".git/config", out / "notes.txt"):
        path.write_text("x")
    paths = ["../precious", str(tmp_path / "precious"), "link/precious", ".git/config", "rules", "a\0b", "x" * 300]
    entries = [Entry(path, digest(b"x")) for path in paths] + [Entry("notes.txt", digest(b"other"))]
    (out / NAME).write_text(manifest_text(entries))
    write(out, OLD)
    assert (tmp_path / "precious").exists()
    assert contents(out) == OLD | {".git/config": "x", "notes.txt": "x"}


def test_a_merge_conflict_in_the_manifest_heals(out):
    (out / NAME).write_bytes(b"<<<<<<< ours\n" + (out / NAME).read_bytes() + b"=======\n\xff\n>>>>>>> theirs\n")
    assert "4 damaged" in write(out, NEW).notes[0]
    assert contents(out) == NEW
    assert compare(out, NEW).notes == []


def test_without_a_manifest_only_identical_files_are_adopted(out):
    (out / NAME).unlink()
    with pytest.raises(DashgenError, match="does not list"):
        write(out, NEW)
    write(out, OLD)
    write(out, NEW)
    assert contents(out) == NEW


def test_a_newer_manifest_is_refused(out):
    (out / NAME).write_text("dashgen manifest 2\n")
    with pytest.raises(DashgenError, match="a newer dashgen"):
        write(out, NEW)


@pytest.mark.parametrize("files", [{"../x": ""}, {"a/A.md": "", "a/a.md": ""}, {"rules": ""}, {"gone/c.md/x": ""}])
def test_impossible_paths(out, files):
    with pytest.raises(DashgenError):
        write(out, files)
    assert contents(out) == OLD


def test_a_file_is_no_output_folder(out):
    with pytest.raises(DashgenError, match="not a folder"):
        write(out / "kustomization.yaml", NEW)


def test_a_full_disk_leaves_the_last_output(out, monkeypatch):
    real = Path.write_bytes

    def until_full(path, content):
        if content == b"new\n":
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        return real(path, content)

    monkeypatch.setattr(Path, "write_bytes", until_full)
    with pytest.raises(DashgenError, match="No space left"):
        write(out, NEW)
    assert contents(out) == OLD


def build_until_signal(out, number, renames):
    code = f"""
import itertools, os, pathlib
from dashgen.build.folder import write
count, replace = itertools.count(1), os.replace
def replace_then_signal(*paths):
    replace(*paths)
    if next(count) == {renames}:
        os.kill(os.getpid(), {int(number)})
os.replace = replace_then_signal
write(pathlib.Path({str(out)!r}), {NEW!r})
"""
    assert subprocess.run([sys.executable, "-c", code], capture_output=True).returncode == -number


@pytest.mark.parametrize("renames", [1, 2, 3, 4])
def test_a_killed_build_leaves_whole_files_that_are_still_ours(out, renames):
    build_until_signal(out, signal.SIGKILL, renames)
    for path in OLD:
        assert contents(out)[path] in (OLD[path], NEW.get(path))
    assert write(out, OLD).notes == []
    assert contents(out) == OLD


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_waits_for_the_renames(out, number):
    build_until_signal(out, number, renames=2)
    assert compare(out, NEW).changes == []


def test_racing_builds_take_turns(out):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda files: write(out, files), [OLD, NEW] * 20))
    assert contents(out) in (OLD, NEW)


def test_an_empty_folder_name_is_refused(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(SystemExit) as stopped:
        main(["build", "-o", ""])
    assert stopped.value.code == 2
    assert "name is empty" in capsys.readouterr().err
    assert not list(tmp_path.iterdir())
