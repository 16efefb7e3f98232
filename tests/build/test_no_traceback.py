"""Trouble with files and streams is a message, in every command."""

import errno
import subprocess
import sys
from pathlib import Path

import pytest

from dashgen.cli import main

LONG = "a" * 300


def shell(command, folder):
    done = subprocess.run(
        f"{sys.executable} -m dashgen {command}", shell=True, cwd=folder, capture_output=True, text=True
    )
    assert "Traceback" not in done.stderr
    assert "Exception ignored" not in done.stderr
    return done.returncode, done.stderr


@pytest.mark.parametrize("command", ["lint -", "doctor --scrape -", "init --scrape=-"])
def test_a_closed_standard_input(tmp_path, command):
    assert shell(f"{command} <&-", tmp_path) == (
        2,
        "dashgen: - means standard input, which is closed. Pipe the data in, or name a file.\n",
    )


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="this system has no device that is always full")
@pytest.mark.parametrize("command", ["metrics --json", "init"])
def test_a_full_disk_on_output(tmp_path, command):
    status, said = shell(f"{command} >/dev/full", tmp_path)
    assert status == 1
    assert "No space left on device" in said


def test_a_closed_standard_output(tmp_path):
    assert "standard output is closed" in shell("metrics >&-", tmp_path)[1]


@pytest.mark.parametrize(
    "arguments",
    [["build", "-o", LONG], ["build", "--check", "-o", LONG], ["metrics", "-c", LONG], ["lint", LONG], ["metrics"]],
)
def test_an_over_long_file_name(tmp_path, monkeypatch, capsys, arguments):
    monkeypatch.chdir(tmp_path)
    if arguments == ["metrics"]:
        Path("dashgen.yaml").write_text(f"extensions: [{LONG}.py]")
    assert main(arguments) in (1, 2)
    assert "File name too long" in capsys.readouterr().err


def test_an_unreadable_extension_folder(tmp_path, monkeypatch, capsys):
    (tmp_path / "dashgen.yaml").write_text("extensions: [locked/mine.py]")
    stat = Path.stat

    def refuse(path, **options):  # permissions do not stop root, which CI runs as
        if path.parent.name == "locked":
            raise PermissionError(errno.EACCES, "Permission denied", str(path))
        return stat(path, **options)

    monkeypatch.setattr(Path, "stat", refuse)
    assert main(["metrics", "-c", str(tmp_path / "dashgen.yaml")]) == 2
    said = capsys.readouterr().err
    assert "dashgen.yaml:1:" in said
    assert "mine.py': Permission denied" in said


@pytest.mark.parametrize("opening", ["(", "{", "(?:", "["])
def test_a_deeply_nested_selector(tmp_path, capsys, opening):
    for selector in (opening * 5000, f'job=~"{opening * 5000}a"'.replace("{", "(")):
        (tmp_path / "dashgen.yaml").write_text(f"catalogs: {{dcgm: {{selector: '{selector}'}}}}")
        assert main(["metrics", "-c", str(tmp_path / "dashgen.yaml")]) == 2
        assert "catalogs.dcgm.selector" in capsys.readouterr().err
