import base64
import gzip
import json
import re
from dataclasses import replace

import pytest
import yaml

from dashgen.build.outputs import OUTPUTS
from dashgen.dsl.document import DashboardDocument
from dashgen.render.formats.kubernetes import object_name
from tests.formats.building import NOTHING, built, default_documents, loaded
from tests.support.shared import ROOT


def sized(size):
    return replace(NOTHING, dashboards=(DashboardDocument({"uid": "big", "description": "x" * size}),))


def test_every_form_holds_the_same_dashboards():
    documents = default_documents()
    rendered = built(documents, outputs=["dashboards", "configmaps", "grafana-operator", "provisioning"])
    configmaps, operated = loaded(rendered, "configmaps"), loaded(rendered, "grafana-operator")
    assert len(documents.dashboards) >= 4
    for dashboard in documents.dashboards:
        uid = dashboard.uid
        texts = [
            rendered.files[f"dashboards/{uid}.json"],
            rendered.files[f"provisioning/dashboards/{uid}.json"],
            configmaps[uid]["data"][f"{uid}.json"],
            operated[uid]["spec"]["json"],
        ]
        assert [json.loads(text) for text in texts] == [json.loads(json.dumps(dashboard.model))] * 4
        assert configmaps[uid]["metadata"]["labels"]["grafana_dashboard"] == "1"
        assert operated[uid]["spec"]["uid"] == uid
    assert rendered.notes == []


def test_the_folder_reaches_each_form_as_text():
    outputs = ["configmaps", "grafana-operator", "provisioning"]
    rendered = built(sized(1), outputs=outputs, grafana={"folder": "$HOME: 1e3", "org_id": 2})
    assert loaded(rendered, "configmaps")["big"]["metadata"]["annotations"]["grafana_folder"] == "$HOME: 1e3"
    assert loaded(rendered, "grafana-operator")["big"]["spec"]["folder"] == "$HOME: 1e3"
    [provider] = loaded(rendered, "provisioning")["dashgen"]["providers"]
    assert (provider["folder"], provider["orgId"]) == ("$$HOME: 1e3", 2)


@pytest.mark.parametrize(("setting", "folder"), [("general", ""), ("General/GPUs", "GPUs"), ("Generals", "Generals")])
def test_general_is_the_root_as_in_a_push(setting, folder):
    rendered = built(sized(1), outputs=["configmaps", "grafana-operator", "provisioning"], grafana={"folder": setting})
    assert loaded(rendered, "configmaps")["big"]["metadata"]["annotations"].get("grafana_folder") == (folder or None)
    assert loaded(rendered, "grafana-operator")["big"]["spec"]["folder"] == (folder or "General")
    assert loaded(rendered, "provisioning")["dashgen"]["providers"][0]["folder"] == folder
    assert rendered.notes == []


@pytest.mark.parametrize("output", ["configmaps", "grafana-operator", "provisioning"])
def test_a_nested_folder_gets_a_note(output):
    [note] = built(sized(1), outputs=[output], grafana={"folder": "Infra/GPUs"}).notes
    assert "one folder of 'Infra/GPUs'" in note


def test_a_large_dashboard_is_compressed_or_applied_on_the_server():
    documents = sized(270_000)
    rendered = built(documents, outputs=["configmaps", "grafana-operator"])
    packed = loaded(rendered, "grafana-operator")["big"]["spec"]["gzipJson"]
    assert json.loads(gzip.decompress(base64.b64decode(packed))) == documents.dashboards[0].model
    annotations = loaded(rendered, "configmaps")["big"]["metadata"]["annotations"]
    assert annotations["argocd.argoproj.io/sync-options"] == "ServerSideApply=true"
    assert len(rendered.notes) == 1


def test_a_dashboard_that_no_configmap_holds_is_left_out():
    rendered = built(sized(2**20), outputs=["configmaps"])
    assert rendered.files == {}
    assert "left out big" in rendered.notes[0]


def test_the_kustomization_lists_each_object_once_and_flux_leaves_them_alone():
    rendered = built(default_documents(), outputs=list(OUTPUTS))
    parsed = {
        path: yaml.load(text, yaml.CSafeLoader) for path, text in rendered.files.items() if path.endswith(".yaml")
    }
    listed = parsed.pop("kustomization.yaml")["resources"]
    objects = {path: each for path, each in parsed.items() if "kind" in each}
    assert listed == sorted(objects)
    assert len({(each["kind"], each["metadata"]["name"]) for each in objects.values()}) == len(objects)
    for each in objects.values():
        assert each["metadata"]["annotations"]["kustomize.toolkit.fluxcd.io/substitute"] == "disabled"


def test_names_become_valid_and_stay_apart():
    names = [object_name(name) for name in ("a-b", "a_b", "A-b", "a" * 70, "a" * 71, "_")]
    assert names[0] == "a-b"
    assert len(set(names)) == 6
    assert all(re.fullmatch(r"[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?", name) for name in names)


def test_the_manual_lists_every_output_and_its_settings_build():
    manual = (ROOT / "docs/delivery.md").read_text(encoding="utf-8")
    assert [output for output in OUTPUTS if f"`{output}`" not in manual] == []
    examples = re.findall(r"```yaml\n# dashgen.yaml\n(.*?)```", manual, re.DOTALL)
    examples += re.findall(r"```yaml\n(.*?)```", (ROOT / "docs/settings.md").read_text(encoding="utf-8"), re.DOTALL)
    assert len(examples) == 4
    for example in examples:
        assert built(default_documents(), **yaml.safe_load(example)).files
