"""The built-in declarations are written as a user's would be."""

import ast
from pathlib import Path

import pytest

import dashgen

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
    found = {str(path.relative_to(ROOT)): internal_imports(path.read_text()) for path in DECLARATIONS}
    assert {path: names for path, names in found.items() if names} == {}
