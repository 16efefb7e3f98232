import json
import re
import subprocess
import sys

import pytest
from jsonschema import Draft202012Validator

from dashgen.dcgm_outputs.presets import PRESETS
from dashgen.dsl.errors import UsageError
from dashgen.dsl.site import AlertSettings, CatalogSettings, Matcher, Site
from dashgen.settings.read import read_settings
from dashgen.settings.validate import SCHEMA
from tests.settings.reading import KNOWN, site
from tests.support.shared import ROOT

FULL = """\
# Zürich
catalogs:
  dcgm:
    selector: 'job="dcgm", env=~"a|b$"'
    node_label: node
    version: 2.10
  slurm: {}
keep_labels: [rack, hall]
alerts:
  GPUTemperatureHigh: {threshold: 83, for: 90m, severity: critical, labels: {team: hw, on: 08}, models: {Tesla T4: 88}}
  GPUAllocatedButIdle: {enabled: false}
kubernetes:
  labels: {b: 1e3, a: y}
grafana:
  folder: Infra/Zürich
  url: https://grafana.example.com/sub
cost: {device_hour: 2.5, currency: EUR}
outputs: [dashboards, rules]
"""

RESPELT = """\
---
outputs: [rules, dashboards, rules]
cost: {currency: eur, device_hour: "2.50"}
grafana: {url: "HTTPS://Grafana.example.com/sub/", folder: " /Infra / Zürich/"}
kubernetes: {labels: {a: "y", b: '1e3'}, namespace: monitoring}
alerts:
  GPUAllocatedButIdle:
    enabled: No
  GPUTemperatureHigh:
    <<: &common {severity: critical, threshold: 1}
    models: {"Tesla T4": 88.0}
    labels: {"on": "08", team: hw}
    for: 5400s
    threshold: 8.3e1
keep_labels: [hall, rack, hall]
scrape:
catalogs:
  slurm:
  dcgm:
    version: v2.10.0
    node_label: node
    selector: |
      { env =~ 'a|b$',
        job="dcgm", job="dcgm", }
---
"""


def test_values_arrive_as_typed():
    read = site(FULL)
    selector = (Matcher("env", "=~", "a|b$"), Matcher("job", "=", "dcgm"))
    assert read.catalogs == {"dcgm": CatalogSettings(selector, "node", (2, 10, 0)), "slurm": CatalogSettings()}
    assert read.alert("GPUTemperatureHigh") == AlertSettings(
        threshold=83, models={"Tesla T4": 88}, for_="1h30m", severity="critical", labels={"on": "08", "team": "hw"}
    )
    assert not read.alert("GPUAllocatedButIdle").enabled
    assert read.kubernetes.labels == {"a": "y", "b": "1e3"}
    assert (read.grafana.folder, read.cost.device_hour, read.keep_labels) == ("Infra/Zürich", 2.5, ("hall", "rack"))


def test_equal_settings_are_equal_in_order_and_type_too():
    assert repr(site(RESPELT)) == repr(site(FULL))


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
def test_encodings_and_line_ends(encoding, newline):
    assert site(RESPELT.replace("\n", newline).encode(encoding)) == site(FULL)


def test_a_legacy_encoding_in_a_comment_does_no_harm():
    assert site("# Zürich\ncluster_label: dc\n".encode("cp1252")).cluster_label == "dc"


@pytest.mark.parametrize(
    "content", [b"", b"\xef\xbb\xbf", b"\xff\xfe", b"# nothing\n", b"---\n", b"{}", b"catalogs:\n"]
)
def test_an_empty_file_gives_the_defaults(content):
    assert site(content) == Site()


@pytest.mark.parametrize(
    ("typed", "canonical"), [("0", "0s"), ("0m", "0s"), ("600s", "10m"), ("1w", "7d"), ("61500ms", "1m1s500ms")]
)
def test_durations(typed, canonical):
    assert site(f"alerts: {{GPULost: {{for: {typed}}}}}").alert("GPULost").for_ == canonical


def test_the_default_file_is_optional_and_a_named_one_is_not(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert read_settings(None).site(KNOWN) == Site()
    with pytest.raises(UsageError, match=r"other\.yaml: cannot read"):
        read_settings(tmp_path / "other.yaml")
    (tmp_path / "dashgen.yml").write_text("cluster_label: dc")
    with pytest.raises(UsageError, match=r"rename it to dashgen\.yaml"):
        read_settings(None)
    (tmp_path / "dashgen.yml").rename("dashgen.yaml")
    assert read_settings(None).site(KNOWN).cluster_label == "dc"


def test_extensions_have_places_and_files_are_beside_the_settings(tmp_path):
    path = tmp_path / "s.yaml"
    path.write_text("grafana: {ca_file: ca.pem}\nextensions:\n  - site.py\n  - my.module\n  - site.py\n")
    settings = read_settings(path)
    assert [(e.name, e.place) for e in settings.extensions] == [
        ("site.py", f"{path}:3:5"),
        ("my.module", f"{path}:4:5"),
    ]
    assert settings.site(KNOWN).grafana.ca_file == str(tmp_path / "ca.pem")


def test_no_file_means_no_jsonschema_import(tmp_path):
    code = "import sys; from dashgen.settings.read import *; read_settings(None); sys.exit('jsonschema' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], cwd=tmp_path).returncode == 0


def test_the_schema_is_valid_and_lists_what_the_code_has():
    Draft202012Validator.check_schema(SCHEMA)
    assert SCHEMA["properties"]["dcgm_exporter"]["properties"]["preset"]["enum"] == list(PRESETS)


def test_the_manual_names_every_key():
    keys = set()
    json.loads(json.dumps(SCHEMA), object_hook=lambda node: keys.update(node.get("properties", ())) or node)
    quoted = " ".join(re.findall(r"`[^`\n]+`", (ROOT / "docs/settings.md").read_text(encoding="utf-8")))
    assert len(keys) > 40
    assert keys - set(re.findall(r"[\w-]+", quoted)) == set()


def test_each_model_may_have_a_price():
    cost = site('cost: {models: {Tesla T4: 0.35, H100: "4"}}').cost
    assert (cost.models, cost.device_hour) == ({"H100": 4, "Tesla T4": 0.35}, None)
