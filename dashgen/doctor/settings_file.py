"""The text of a new dashgen.yaml."""

import json
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from urllib.parse import quote

import dashgen.settings
from dashgen.doctor.finding import counted
from dashgen.doctor.fit import CatalogFit, Fit
from dashgen.doctor.renaming import setting_lines
from dashgen.doctor.report import version_words
from dashgen.dsl.catalog import Catalog
from dashgen.dsl.site import MetricNames
from dashgen.dsl.version import dotted

SCHEMA = Path(dashgen.settings.__file__).with_name("schema.json")

_USUAL = """
# kubernetes:
#   namespace: monitoring
#   labels: {release: kube-prometheus-stack}  # Prometheus Operator loads only rules that match its ruleSelector
"""


def settings_text(fit: Fit | None, catalogs: Sequence[Catalog], folder: Path, extensions: Sequence[str] = ()) -> str:
    """`folder` is where the file will be. No text from the data goes into a comment, so none can break out of one."""
    lines = [
        f"# yaml-language-server: $schema={_schema_address(folder)}",
        "# Settings for dashgen. Every key is optional. `dashgen doctor` checks them against your data.",
        "",
    ]
    if extensions:
        lines.append(f"extensions: {json.dumps(list(extensions), ensure_ascii=False)}")
    if fit is None:
        lines += ["# Without this list, all of them are built.", "# catalogs:"]
        lines += [f"#   {catalog.name}: {{}}  # {catalog.exporter.title}" for catalog in catalogs]
    else:
        lines += ["catalogs:  # only these are built", *(line for each in fit.catalogs for line in _catalog(each))]
        if fit.cluster_label:
            lines.append(f"cluster_label: {fit.cluster_label}  # the label that tells your clusters apart")
    return "\n".join(lines) + "\n" + _USUAL


def _catalog(fit: CatalogFit) -> Iterator[str]:
    exporter = fit.found.site_catalog.catalog.exporter
    body = []
    if fit.version:
        stated = all(cohort.versions.exact for cohort in fit.found.cohorts)
        basis = "as the exporter states" if stated else "the oldest that fits"
        body.append(f"version: {dotted(fit.version)}  # {basis}; it shortens queries, so remove it before you upgrade")
    if fit.node_label:
        body.append(f"node_label: {fit.node_label}  # the usual label does not hold the node's name")
    if fit.selector:
        body.append(
            f"selector: {json.dumps(fit.selector, ensure_ascii=False)}  # other software has some of these names"
        )
    if fit.metric_names and fit.metric_names != MetricNames():
        body += ["# A pipeline changes the names before they are stored.", *setting_lines(fit.metric_names)]
    about = (exporter.title, counted(len(fit.found.targets), "target"), version_words(fit.found))
    yield f"  {exporter.name}:{'' if body else ' {}'}  # {'; '.join(filter(None, about))}"
    yield from (f"    {line}" for line in body)
    if fit.metric_names is None:
        yield "  # A pipeline changes the metric names of some targets only. `dashgen doctor` shows which."
    if fit.misnamed:
        yield "  # No label holds each node's name. `dashgen doctor` shows the relabelling to add."


def _schema_address(folder: Path) -> str:
    """Relative where dashgen is installed below the folder, so that it holds for everyone who shares the file."""
    schema, folder = Path(os.path.abspath(SCHEMA)), Path(os.path.abspath(folder))
    return f"./{quote(schema.relative_to(folder).as_posix())}" if schema.is_relative_to(folder) else schema.as_uri()
