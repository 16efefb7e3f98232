"""Builds in memory, for tests."""

from functools import cache

from dashgen.build.builtin import BUILT_IN
from dashgen.build.load import assemble
from dashgen.build.pipeline import checked_documents, render_documents
from dashgen.dsl.site import CatalogSettings, Site
from dashgen.dsl.version import parse_version
from tests.support.grafana_queries import queries


def only(*catalogs, version=None, **settings):
    """A site that runs just these catalogs, all with the same settings."""
    own = CatalogSettings(version=parse_version(version) if version else None, **settings)
    return Site(catalogs=dict.fromkeys(catalogs, own))


def build(site=None, *extensions, check=False):
    project = assemble(site or Site(), tuple(dict.fromkeys((*BUILT_IN, *extensions))))
    return checked_documents(project) if check else render_documents(project)


@cache
def default_build():
    return build()


def dashboard(documents, name):
    return next(each.model for each in documents.dashboards if each.uid == f"dashgen-{name}")


def rule_groups(documents):
    return [group for document in documents.rules for group in document.groups]


def shown(server, model, title, /, column=0, by=(), **variables):
    """What one query of a panel gives at the end of the data: a number, or numbers by the labels `by`."""
    found = [q for q in queries(model, variables, server=server) if q.kind == "panel" and q.title == title]
    result = server.query(found[column].expr)
    if not by:
        assert len(result) <= 1, result
        return float(result[0]["value"][1]) if result else None
    keys = [tuple(series["metric"].get(label, "") for label in by) for series in result]
    assert len(set(keys)) == len(keys), result
    return {key if len(by) > 1 else key[0]: float(s["value"][1]) for key, s in zip(keys, result, strict=True)}
