import re
import runpy
import textwrap

import pytest

from dashgen import Extension
from dashgen.build.load import assemble
from dashgen.dsl.site import Site
from scripts.doc_tables import DOCS, filled
from tests.support.shared import ROOT
from tests.support.site import build, only

PAGES = [ROOT / "README.md", *sorted(DOCS.rglob("*.md"))]


def test_generated_tables_are_current():
    project = assemble(Site())
    stale = [page.name for page in PAGES if filled(text := page.read_text("utf-8"), project) != text]
    assert not stale, "run make docs"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_relative_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#\s]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text("utf-8")
    assert [page.name for page in PAGES[1:] if page.relative_to(ROOT).as_posix() not in readme] == []


def test_the_readmes_alert_is_the_generated_one():
    (shown,) = re.findall(r"```yaml\n(.*?)```", (ROOT / "README.md").read_text("utf-8"), re.DOTALL)
    assert textwrap.indent(shown, "    ") in (ROOT / "out/rules/dcgm.yaml").read_text("utf-8")


def test_the_snippets_of_the_dsl_guide_build(tmp_path):
    snippets = re.findall(r"```python\n(.*?)```", (DOCS / "dsl.md").read_text("utf-8"), re.DOTALL)
    (tmp_path / "guide.py").write_text("\n".join(snippets), "utf-8")
    extension = runpy.run_path(str(tmp_path / "guide.py"))["EXTENSION"]
    assert isinstance(extension, Extension)
    documents = build(only("dcgm", "acme"), extension, check=True)
    assert {"dashgen-acme", "dashgen-acme-node"} <= {page.uid for page in documents.dashboards}
    assert {"AcmeTooHot", "GPUPowerHigh"} <= documents.runbooks.keys()
