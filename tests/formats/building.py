"""Outputs built in memory, from settings given as data."""

import json
import subprocess
import tempfile
from dataclasses import replace
from functools import cache
from pathlib import Path

import yaml

from dashgen.build.load import load
from dashgen.build.outputs import render_outputs
from dashgen.build.pipeline import checked_documents
from dashgen.dsl.document import Documents, RuleDocument

NOTHING = Documents((), (), {})


def project(**settings):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "dashgen.yaml")
        path.write_text(json.dumps(settings, ensure_ascii=False), encoding="utf-8")
        return load(path)


@cache
def default_documents():
    return checked_documents(project(recording_rules=True))


def built(documents=None, **settings):
    """With `documents`, the settings reach only the formats, which is much quicker."""
    loaded = project(**settings)
    return render_outputs(documents or checked_documents(loaded), loaded)


def with_rules(*rules):
    return replace(NOTHING, rules=(RuleDocument("own", [{"name": "own", "rules": list(rules)}]),))


def loaded(rendered, folder):
    """The YAML files of one output, parsed, by name."""
    files = {Path(path): text for path, text in rendered.files.items() if path.endswith(".yaml")}
    return {path.stem: yaml.load(text, yaml.CSafeLoader) for path, text in files.items() if path.parent.name == folder}


def rules_of(specs):
    return [rule for spec in specs for group in spec.get("spec", spec)["groups"] for rule in group["rules"]]


def promtool(*arguments):
    done = subprocess.run(["promtool", *map(str, arguments)], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout
