"""The whole command, on the real build."""

import json
import os
import pty
import subprocess
import sys
import threading
from contextlib import suppress

import pytest

from dashgen.cli import main
from tests.push.standin import TOKEN
from tests.support.shared import ROOT

COMMAND = [sys.executable, "-m", "dashgen", "push"]


@pytest.fixture(autouse=True)
def site(world, tmp_path, monkeypatch):
    (tmp_path / "dashgen.yaml").write_text(
        f"catalogs: {{dcgm: {{}}}}\ngrafana: {{folder: {world.prefix}, uid_prefix: {world.prefix}}}\n"
    )
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    monkeypatch.setenv("GRAFANA_URL", world.server.url)
    monkeypatch.setenv("GRAFANA_TOKEN", f"{TOKEN}\n")


def change_refresh(world):
    world.save(world.read("dcgm")["dashboard"] | {"refresh": "7s"})


def test_push_conflict_diff_and_force(world, capsys, tmp_path):
    uid = world.uid("dcgm")
    assert main(["push"]) == 0
    first = capsys.readouterr()
    count = len(world.server.grafana.boards)
    assert first.out.startswith(f'Plan for {world.server.url}, folder "{world.prefix}" (new): {count} create\n')
    assert first.out.endswith(f"Done: {count} created\n")
    assert first.err == ""

    change_refresh(world)
    assert main(["push", "--dry-run"]) == 1
    dry = capsys.readouterr().out
    assert f"  conflict   {uid} " in dry
    assert "refresh: 7s -> " in dry

    assert main(["push", "--force", "--json"]) == 0
    result = json.loads(capsys.readouterr().out)
    assert (result["ok"], result["counts"]["update"], result["counts"]["unchanged"]) == (True, 1, count - 1)
    [backup] = next(entry["backups"] for entry in result["dashboards"] if entry["uid"] == uid)
    assert json.loads((tmp_path / backup).read_text())["refresh"] == "7s"


def test_a_failure_is_json_too_and_holds_no_credentials(world, capsys, monkeypatch):
    monkeypatch.delenv("GRAFANA_TOKEN")
    assert main(["push", "--json", "--url", world.server.url.replace("//", "//admin:s3cret@")]) == 1
    printed = capsys.readouterr()
    result = json.loads(printed.out)
    assert (result["ok"], result["url"]) == (False, world.server.url)
    assert printed.err == f"dashgen: {result['error']}\n"
    assert "s3cret" not in printed.out


def test_no_url_is_bad_usage(capsys, monkeypatch):
    monkeypatch.delenv("GRAFANA_URL")
    assert main(["push"]) == 2
    assert "GRAFANA_URL" in capsys.readouterr().err


@pytest.mark.parametrize("arguments", [["http://admin:s3cret@127.0.0.1"], ["--token=s3cret"], ["--password", "s3cret"]])
def test_misplaced_credentials_are_refused_without_being_quoted(capsys, arguments):
    assert main(["push", *arguments]) == 2
    assert "s3cret" not in "".join(capsys.readouterr())


def test_a_killed_push_is_finished_by_the_next_one(world, capsys):
    saved, killed = threading.Event(), threading.Event()
    world.server.inject("POST /dashboards/db", skip=1, after=lambda: (saved.set(), killed.wait(60)))
    with subprocess.Popen(COMMAND, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert saved.wait(60)
        finally:
            process.kill()
            process.wait()
            killed.set()
        assert process.stdout.read().count("created") == 1
    boards = world.server.grafana.boards
    assert len(boards) == 2

    assert main(["push"]) == 0
    assert capsys.readouterr().out.endswith(f"Done: {len(boards) - 2} created, 2 unchanged\n")
    assert {board.model["version"] for board in boards.values()} == {1}
    assert len(world.server.grafana.folders) == 1


def test_a_terminal_shows_progress_and_is_left_clean(monkeypatch):
    monkeypatch.delenv("CI", raising=False)
    monkeypatch.setenv("TERM", "xterm")
    ours, theirs = pty.openpty()
    shown = b""
    with subprocess.Popen(COMMAND, stdout=theirs, stderr=theirs) as process:
        os.close(theirs)
        with suppress(OSError):  # how Linux ends a terminal's output
            while chunk := os.read(ours, 4096):
                shown += chunk
    os.close(ours)
    assert process.returncode == 0
    assert b"[1/" in shown
    left_on_screen = [line.rpartition("\r\x1b[K")[2] for line in shown.decode().split("\r\n")]
    assert {line.split()[0] for line in left_on_screen if line} == {"Plan", "created", "Done:"}
