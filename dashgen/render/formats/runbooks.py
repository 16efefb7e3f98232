"""Runbooks as Markdown files."""

from dashgen.dsl.document import Documents
from dashgen.dsl.site import Site
from dashgen.render.formats.files import Files


def runbook_files(documents: Documents, site: Site) -> Files:
    return Files({f"{alert}.md": text for alert, text in documents.runbooks.items()})
