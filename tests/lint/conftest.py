import json

import pytest

from dashgen.cli import main


@pytest.fixture
def run_lint(tmp_path, monkeypatch, capsys):
    """Runs the command in an empty folder, after writing `files` there. Gives the status and what was printed."""
    monkeypatch.chdir(tmp_path)

    def run(files, *arguments):
        for name, content in files.items():
            data = content if isinstance(content, str | bytes) else json.dumps(content, indent=2)
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(data if isinstance(data, bytes) else data.encode())
        status = main(["lint", *map(str, arguments)])
        printed = capsys.readouterr()
        return status, printed.out + printed.err

    return run


@pytest.fixture
def found(run_lint):
    """The findings in one file, as the JSON objects that the command prints."""

    def run(content, *arguments, name="file.yaml"):
        status, printed = run_lint({name: content}, name, "--json", *arguments)
        findings = json.loads(printed)
        assert status == any(finding["level"] == "error" for finding in findings)
        return findings

    return run
