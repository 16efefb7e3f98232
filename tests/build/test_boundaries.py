"""The built-in declarations are written as a user's would be, and the engine knows none of them."""

import ast
import re
from pathlib import Path

import pytest

import dashgen
from dashgen.build.builtin import BUILT_IN

ROOT = Path(__file__).parents[2]
FOLDERS = ("metrics", "rules", "dashgen/dashboards")
DECLARATIONS = sorted(path for folder in FOLDERS for path in (ROOT / folder).rglob("*.py"))
PUBLIC_MODULES = ("dashgen.units", "dashgen.signals", "dashgen.metrics", "dashgen.rules", "dashgen.dashboards")


def imported_names(source):
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def internal_imports(source):
    exported = {f"dashgen.{name}" for name in dashgen.__all__}
    ours = (name for name in imported_names(source) if name.startswith("dashgen."))
    return [name for name in ours if name not in exported and not name.startswith(PUBLIC_MODULES)]


@pytest.mark.parametrize(
    "line", ["from dashgen.dsl.query import Query", "from dashgen import dsl", "import dashgen.render.table"]
)
def test_an_internal_import_is_noticed(line):
    assert internal_imports(line)


def test_declarations_import_only_what_dashgen_exports():
    assert len(DECLARATIONS) > 100
    found = {str(path.relative_to(ROOT)): internal_imports(path.read_text("utf-8")) for path in DECLARATIONS}
    assert {path: names for path, names in found.items() if names} == {}


ENGINE = ("dsl", "promql", "checks", "render", "build", "doctor", "backtest", "deploy", "settings", "lint", "push")
CATALOGS = [catalog for extension in BUILT_IN for catalog in extension.catalogs]
EVERYDAY_WORDS = {"kubernetes", "aws"}  # the engine writes Kubernetes objects, and rules for Amazon's Prometheus
VENDOR_WORDS = {
    *(word.lower() for catalog in CATALOGS for word in (catalog.name, catalog.exporter.vendor) if word),
    *("sunk", "npu", "xid", "mig", "nvml"),
} - EVERYDAY_WORDS
# By file, the words that it may hold.
EXCEPTIONS = {
    "dashgen/build/builtin.py": VENDOR_WORDS,  # the list of built-ins
    # The released settings have the key `dcgm_exporter`, with its presets. The schema's examples use DCGM too.
    "dashgen/settings/schema.json": {"dcgm", "sunk", "xid"},  # and it describes the option `xids`
    "dashgen/settings/convert.py": {"dcgm"},
}


def vendors_named(text):
    words = re.findall(r"[a-z]+", text.lower()) + re.findall(r"[A-Z][a-z]+", text)  # the second splits CamelCase
    return VENDOR_WORDS & {word.lower() for word in words}


@pytest.mark.parametrize("text", ["DCGM_FI_DEV_GPU_TEMP", "class NeuronCore:", "# as HAMi does", "import slurm"])
def test_a_vendors_name_is_noticed(text):
    assert vendors_named(text)


def test_the_engine_names_no_vendor():
    paths = [path for part in ENGINE for kind in ("*.py", "*.json") for path in (ROOT / "dashgen" / part).rglob(kind)]
    assert {path.relative_to(ROOT).parts[1] for path in paths} == set(ENGINE)
    named = {path.relative_to(ROOT).as_posix(): vendors_named(path.read_text("utf-8")) for path in paths}
    assert {file: extra for file, words in named.items() if (extra := words - EXCEPTIONS.get(file, set()))} == {}
    assert all(named[file] for file in EXCEPTIONS), "an exception is no longer needed"
