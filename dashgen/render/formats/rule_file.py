"""Plain rule files, for Prometheus, Thanos, Mimir and Amazon Managed Prometheus."""

from dashgen.dsl.document import Documents
from dashgen.dsl.site import Site
from dashgen.render.formats.files import Files
from dashgen.render.formats.yaml_text import yaml_text


def rule_files(documents: Documents, site: Site) -> Files:
    """A file's name becomes its rule namespace in Mimir and Amazon, so it carries the site's prefix."""
    made = (document for document in documents.rules if document.groups)
    return Files({f"{site.uid(document.name)}.yaml": yaml_text({"groups": document.groups}) for document in made})
