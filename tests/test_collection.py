"""pytest passes over some folders and file names without a word."""

import re
import subprocess
import sys

from tests.support.shared import ROOT

DEFINES_A_TEST = re.compile(r"^\s*(async )?def test_", re.MULTILINE)


def test_every_file_with_tests_is_collected():
    command = [sys.executable, "-m", "pytest", "--collect-only", "-q", "-m", ""]
    listing = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert listing.returncode == 0, listing.stdout + listing.stderr
    collected = {ROOT / line.partition("::")[0] for line in listing.stdout.splitlines() if "::" in line}
    written = {
        path
        for path in (ROOT / "tests").rglob("*.py")
        if path.name.startswith("test_") or DEFINES_A_TEST.search(path.read_text("utf-8"))
    }
    assert collected == written
